// What a user can do to a file or a folder. Each throws if it fails, and does nothing if the user declines.
import {
  download,
  type Folder,
  get,
  post,
  type Query,
  type Run,
  type User,
  upload,
  webhdfs,
  webhdfsPath,
} from "./api.ts";
import { ask, reportFailure, toast } from "./dialogs.tsx";
import { Desk } from "./hooks.ts";
import { href, partsOf, pathOf } from "./route.ts";

export const nameOf = (path: string) => partsOf(path).at(-1) ?? "";
export const parentOf = (path: string) => pathOf(partsOf(path).slice(0, -1));
export const childOf = (folder: string, name: string) => pathOf([...partsOf(folder), name]);

export const isInTrash = (user: User, path: string) => `${path}/`.startsWith(`${user.trash}/`);

// Where an entry of the trash was before. The first name below the trash is the checkpoint's.
export function originOf(user: User, path: string): string | undefined {
  const parts = partsOf(path).slice(partsOf(user.trash).length + 1);
  return isInTrash(user, path) && parts.length > 0 ? pathOf(parts) : undefined;
}

async function exists(path: string): Promise<boolean> {
  const folder = await get<Folder>("folder", { path: parentOf(path), prefix: nameOf(path) }).catch(() => undefined);
  return folder?.entries[0]?.name === nameOf(path);
}

// With `renameoptions`, a failure has its reason and nothing is replaced.
const move = (from: string, to: string) =>
  webhdfs("PUT", from, { op: "RENAME", destination: to, renameoptions: "NONE" });

export const downloadFile = (path: string) => download(webhdfsPath(path), { op: "OPEN", data: true }, nameOf(path));

export async function makeFolder(folder: string) {
  const name = await ask({ title: "New folder", action: "Create", field: { label: "Name", value: "" } });
  if (name) await webhdfs("PUT", childOf(folder, name), { op: "MKDIRS" });
}

export async function rename(path: string): Promise<string> {
  const name = await ask({
    title: "Rename",
    detail: "A path that starts with / moves it.",
    action: "Rename",
    field: { label: "Name", value: nameOf(path) },
  });
  const to = name?.startsWith("/") ? name : childOf(parentOf(path), name ?? nameOf(path));
  if (to !== path) await move(path, to);
  return to;
}

export async function restore(path: string, origin: string) {
  if (await exists(origin))
    throw new Error(`${origin} exists. Rename it first, or restore what is inside this folder.`);
  await webhdfs("PUT", parentOf(origin), { op: "MKDIRS" });
  await move(path, origin);
  toast(`Restored ${origin}`, { seconds: 6 });
}

// Returns whether it is gone.
export async function remove(user: User, path: string, onUndo: () => void): Promise<boolean> {
  if (isInTrash(user, path)) {
    const confirmed = await ask({
      title: "Delete for ever?",
      detail: `${path} cannot be restored afterwards.`,
      action: "Delete",
    });
    if (confirmed !== undefined) await webhdfs("DELETE", path, { op: "DELETE", recursive: true });
    return confirmed !== undefined;
  }
  const place = await post<{ path: string }>("trash", { path });
  toast(`Moved ${nameOf(path)} to the trash`, {
    seconds: 10,
    action: ["Undo", () => reportFailure(restore(place.path, path).then(onUndo))],
  });
  return true;
}

export async function uploadFile(folder: string, file: File, onProgress: (bytes: number) => void) {
  const path = childOf(folder, file.name);
  const taken = await exists(path);
  if (taken && (await ask({ title: "Replace the file?", detail: `${path} exists.`, action: "Replace" })) === undefined)
    return;
  await upload(path, file, taken, onProgress);
}

// Where the file can be read in two ways, the import names the option that settles it, and the user is asked.
async function runImport(path: string, options: Query): Promise<Run | undefined> {
  const desk = new Desk();
  const dismiss = toast(`Importing ${nameOf(path)}…`, { action: ["Cancel", () => reportFailure(desk.cancel())] });
  const run = await desk.run("import", { path, ...options }).finally(dismiss);
  if (run.state === "succeeded") return run;
  const option = /--(date-order|decimal|encoding|skip-footer)/.exec(run.error)?.[1];
  if (!option) throw new Error(run.error);
  const field = { label: `--${option}`, value: "" };
  const value = await ask({ title: "One more thing", detail: run.error, action: "Make table", field });
  return value ? runImport(path, { ...options, [option]: value }) : undefined;
}

export async function makeTable(path: string) {
  const suggestion = nameOf(path)
    .replace(/(?<=.)\..*/, "")
    .replace(/\W+/g, "_")
    .replace(/^_+|_+$/g, "")
    .toLowerCase();
  const table = await ask({
    title: "Make a table",
    detail:
      "The format, the columns and their types are found from the content. The rows are copied, and the original stays.",
    action: "Make table",
    field: { label: "Name, or database.name", value: suggestion },
  });
  if (!table) return;
  const run = await runImport(path, { table });
  if (!run) return;
  if (run.log.length > 0) toast(run.log.join("\n"), { seconds: 20 });
  location.hash = href("tables", ...["default", ...table.toLowerCase().split(".")].slice(-2));
}
