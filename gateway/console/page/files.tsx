import { Fragment } from "preact";
import { useRef, useState } from "preact/hooks";
import { type Entry, type Folder, get, type Query, type User } from "./api.ts";
import { reportFailure } from "./dialogs.tsx";
import {
  childOf,
  downloadFile,
  makeFolder,
  makeTable,
  originOf,
  parentOf,
  remove,
  rename,
  restore,
  uploadFile,
} from "./file_actions.ts";
import { FileView } from "./file_view.tsx";
import { bytes, messageOf, plural, sum, time } from "./format.ts";
import { useLoad } from "./hooks.ts";
import { fileHref, partsOf, pathOf } from "./route.ts";
import { Await, Button, Card, Empty, Grid, Header, Icon, Meter } from "./widgets.tsx";

function Crumbs({ path }: { path: string }) {
  const parts = partsOf(path);
  return (
    <span class="crumbs">
      <a href={fileHref("/")}>Files</a>
      {parts.map((part, index) => {
        const upTo = pathOf(parts.slice(0, index + 1));
        return (
          <Fragment key={upTo}>
            <span class="muted"> / </span>
            <a href={fileHref(upTo)}>{part}</a>
          </Fragment>
        );
      })}
    </span>
  );
}

interface ActionsProps {
  user: User;
  path: string;
  entry: Entry;
  reload: () => void;
  // Told where to look, once the entry has left `path`.
  onMoved: (to: string) => void;
}

function Actions({ user, path, entry, reload, onMoved }: ActionsProps) {
  const origin = originOf(user, path);
  const onDelete = async () => (await remove(user, path, reload)) && onMoved(parentOf(path));
  return (
    <span class="actions">
      {origin && (
        <Button label="Restore" onClick={() => reportFailure(restore(path, origin).then(() => onMoved(origin)))}>
          <Icon name="restore" />
        </Button>
      )}
      {!entry.folder && (
        <Button label="Download" onClick={() => reportFailure(downloadFile(path))}>
          <Icon name="download" />
        </Button>
      )}
      <Button label="Rename" onClick={() => reportFailure(rename(path).then(onMoved))}>
        <Icon name="rename" />
      </Button>
      <Button label="Delete" onClick={() => reportFailure(onDelete())}>
        <Icon name="trash" />
      </Button>
    </span>
  );
}

const Listing = ({
  user,
  path,
  entries,
  reload,
}: {
  user: User;
  path: string;
  entries: Entry[];
  reload: () => void;
}) => (
  <Grid head={["Name", "Size ", "Modified", "Owner", "Permissions", ""]}>
    {entries.map((entry) => (
      <tr key={entry.name}>
        <td class="name">
          <a href={fileHref(childOf(path, entry.name))}>
            <Icon name={entry.folder ? "files" : "file"} />
            {entry.name}
          </a>
          {entry.link && <span class="muted"> → {entry.link}</span>}
        </td>
        <td class="number">{entry.size === undefined ? "" : bytes(entry.size)}</td>
        <td class="muted">{time(entry.modified)}</td>
        <td>
          {entry.owner}
          <span class="muted">:{entry.group}</span>
        </td>
        <td class="code muted">{entry.mode}</td>
        <td class="number">
          <Actions user={user} path={childOf(path, entry.name)} entry={entry} reload={reload} onMoved={reload} />
        </td>
      </tr>
    ))}
  </Grid>
);

function useUploads(folder: string, onUploaded: () => void) {
  const [progress, setProgress] = useState<{ name: string; fraction: number }>();
  async function send(files: File[]) {
    const total = sum(files.map(({ size }) => size));
    let done = 0;
    for (const file of files) {
      await reportFailure(
        uploadFile(folder, file, (sent) => setProgress({ name: file.name, fraction: (done + sent) / total })),
      );
      done += file.size;
      onUploaded();
    }
    setProgress(undefined);
  }
  return { progress, send };
}

// A home and its trash are made when they are first written to.
async function loadFolder(user: User, path: string, query: Query): Promise<Partial<Folder>> {
  return get<Folder>("folder", { path, ...query }).catch((error) => {
    if ((path === user.home || path === user.trash) && messageOf(error).endsWith("does not exist")) return {};
    throw error;
  });
}

export function FilesPage({ user, path }: { user: User; path: string }) {
  const [prefix, setPrefix] = useState("");
  // Where each page after the first starts.
  const [cursors, setCursors] = useState<string[]>([]);
  const [version, setVersion] = useState(0);
  const reload = () => setVersion((old) => old + 1);
  const loaded = useLoad(
    () => loadFolder(user, path, { prefix, after: cursors.at(-1) ?? "" }),
    [prefix, cursors, version],
  );
  const uploads = useUploads(path, reload);
  const picker = useRef<HTMLInputElement>(null);
  const self = loaded.value?.self;

  if (self && !self.folder) {
    return (
      <>
        <Header title={<Crumbs path={path} />}>
          <Actions
            user={user}
            path={path}
            entry={self}
            reload={reload}
            onMoved={(to) => location.assign(fileHref(to))}
          />
          <Button primary onClick={() => reportFailure(makeTable(path))}>
            Make a table
          </Button>
        </Header>
        <FileView path={path} entry={self} />
      </>
    );
  }
  const onDrop = (event: DragEvent) => {
    event.preventDefault();
    void uploads.send([...(event.dataTransfer?.files ?? [])]);
  };
  return (
    <section class="stack" aria-label="Folder" onDragOver={(event) => event.preventDefault()} onDrop={onDrop}>
      <Header title={<Crumbs path={path} />}>
        <a class="button" href={fileHref(user.home)}>
          Home
        </a>
        <a class="button" href={fileHref(user.trash)}>
          Trash
        </a>
        <Button onClick={() => reportFailure(makeFolder(path).then(reload))}>New folder</Button>
        <Button primary onClick={() => picker.current?.click()}>
          Upload
        </Button>
        <input
          type="file"
          multiple
          hidden
          ref={picker}
          onChange={({ currentTarget: input }) => {
            void uploads.send([...(input.files ?? [])]);
            input.value = "";
          }}
        />
      </Header>
      {uploads.progress && (
        <p class="notice">
          Uploading {uploads.progress.name} <Meter fraction={uploads.progress.fraction} />
        </p>
      )}
      <Await loaded={loaded}>
        {({ entries = [], next, totals }) => (
          <Card>
            <div class="bar">
              <input
                type="search"
                placeholder="Names that start with…"
                aria-label="Names that start with"
                value={prefix}
                onInput={(event) => {
                  setPrefix(event.currentTarget.value);
                  setCursors([]);
                }}
              />
              {totals && (
                <span class="muted">
                  {plural(totals.files, "file")} and {plural(totals.folders, "folder")} below, {bytes(totals.bytes)}
                </span>
              )}
            </div>
            {entries.length > 0 ? (
              <Listing user={user} path={path} entries={entries} reload={reload} />
            ) : (
              <Empty>{prefix ? "No name starts that way." : "Nothing here. Drop files to upload them."}</Empty>
            )}
            {(next || cursors.length > 0) && (
              <div class="bar pager">
                <Button
                  label="Previous page"
                  disabled={cursors.length === 0}
                  onClick={() => setCursors(cursors.slice(0, -1))}
                >
                  ‹
                </Button>
                <span class="muted">Page {cursors.length + 1}</span>
                <Button
                  label="Next page"
                  disabled={!next || cursors.includes(next)}
                  onClick={() => next && setCursors([...cursors, next])}
                >
                  ›
                </Button>
              </div>
            )}
          </Card>
        )}
      </Await>
    </section>
  );
}
