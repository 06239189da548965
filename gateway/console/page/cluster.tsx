import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { type Cluster, get } from "./api.ts";
import { bytes, count, plural, time } from "./format.ts";
import { useLoad } from "./hooks.ts";
import { Plot } from "./plot.tsx";
import { Await, Badge, Card, Choice, Empty, Grid, Header, Meter, Stat } from "./widgets.tsx";

const spans = { "5 min": 300_000, "1 hour": 3_600_000 };
type Span = keyof typeof spans;

function Health({ cluster }: { cluster: Cluster }) {
  const live = cluster.datanodes.filter((node) => node.state !== "dead" && node.state !== "stale").length;
  return (
    <div class="stats">
      <Stat label="Stored" value={bytes(cluster.used)}>
        <Meter fraction={cluster.used / (cluster.used + cluster.remaining)} />
        <span class="muted">
          {bytes(cluster.remaining)} free of {bytes(cluster.capacity)}
        </span>
      </Stat>
      <Stat
        label="Live datanodes"
        value={`${live} of ${cluster.datanodes.length}`}
        tone={live < cluster.datanodes.length ? "warn" : ""}
      >
        <span class="muted">{plural(cluster.replicas, "replica")}</span>
      </Stat>
      <Stat label="Missing blocks" value={count(cluster.missing)} tone={cluster.missing > 0 ? "bad" : ""}>
        <span class="muted">{count(cluster.corrupt)} with a damaged replica</span>
      </Stat>
      <Stat
        label="Under-replicated blocks"
        value={count(cluster.underReplicated)}
        tone={cluster.underReplicated > 0 ? "warn" : ""}
      />
    </div>
  );
}

function Throughput({ traffic }: Cluster) {
  if (traffic.length < 2) return <Empty>The gateway has only just begun to measure.</Empty>;
  const series = [
    { name: "Read", values: traffic.map(({ read }) => read) },
    { name: "Written", values: traffic.map(({ written }) => written) },
  ];
  const x = traffic.map((sample) => sample.time / 1000);
  return (
    <Plot kind="lines" time x={x} xLabel="Time" series={series} format={(rate) => `${bytes(rate)}/s`} height={210} />
  );
}

const Server = (props: { kind: string; address: string; state: string; children?: ComponentChildren }) => (
  <tr>
    <td>{props.kind}</td>
    <td class="code">{props.address}</td>
    <td>
      <Badge state={props.state} />
    </td>
    {props.children ?? <td colSpan={4} />}
  </tr>
);

const Servers = ({ namenodes, datanodes, workers }: Cluster) => (
  <Grid head={["Role", "Address", "State", "Use", "Replicas ", "Rack", "Last heard"]}>
    {namenodes.map((node) => (
      <Server key={node.address} kind="Namenode" {...node} />
    ))}
    {datanodes.map((node) => (
      <Server key={node.address} kind="Datanode" {...node}>
        <td>
          <Meter fraction={node.used / (node.used + node.remaining)} /> {bytes(node.used)}{" "}
          <span class="muted">of {bytes(node.capacity)}</span>
          {node.failedDisks > 0 && <span class="badge failed">{plural(node.failedDisks, "failed disk")}</span>}
        </td>
        <td class="number">{count(node.replicas)}</td>
        <td>{node.rack}</td>
        <td class="muted">{node.lastContact > 0 ? time(node.lastContact) : "never"}</td>
      </Server>
    ))}
    {workers.map((worker) => (
      <Server key={worker.address} kind="Worker" address={worker.address} state="live">
        <td colSpan={4}>{plural(worker.slots, "slot")}</td>
      </Server>
    ))}
  </Grid>
);

export function ClusterPage() {
  const [span, setSpan] = useState<Span>("5 min");
  const loaded = useLoad(
    () => get<Cluster>("cluster", { span: spans[span] }),
    [span],
    () => 2000,
  );
  return (
    <>
      <Header title="Cluster" />
      <Await loaded={loaded}>
        {(cluster) => (
          <>
            {cluster.safeMode && <p class="notice warn">The cluster is in safe mode, so nothing can be changed.</p>}
            <Health cluster={cluster} />
            <Card
              title="Throughput"
              aside={<Choice options={Object.keys(spans) as Span[]} value={span} onChange={setSpan} />}
            >
              <Throughput {...cluster} />
            </Card>
            <Card title="Servers">
              <Servers {...cluster} />
            </Card>
            <Card title="Connect">
              <Grid head={["Protocol", "URL"]}>
                {Object.entries(cluster.urls).map(([name, url]) => (
                  <tr key={name}>
                    <td>{name}</td>
                    <td class="code">{url}</td>
                  </tr>
                ))}
              </Grid>
            </Card>
          </>
        )}
      </Await>
    </>
  );
}
