import { get, type Job, type JobSummary, post } from "./api.ts";
import { reportFailure } from "./dialogs.tsx";
import { count, duration, time } from "./format.ts";
import { useLoad } from "./hooks.ts";
import { href } from "./route.ts";
import { StageGraph } from "./stage_graph.tsx";
import { Await, Badge, Button, Card, Empty, Failure, Grid, Header, Meter } from "./widgets.tsx";

const isActive = (job: JobSummary) => job.state === "running" || job.state === "queued";

const State = ({ job }: { job: JobSummary }) => (
  <>
    <Badge state={job.state} /> {isActive(job) && <Meter fraction={job.fraction} />}
  </>
);

export function JobsPage() {
  const loaded = useLoad(
    () => get<{ jobs: JobSummary[]; unheard: string[] }>("jobs"),
    [],
    () => 1000,
  );
  return (
    <>
      <Header title="Jobs" />
      <Await loaded={loaded}>
        {({ jobs, unheard }) => (
          <>
            {unheard.length > 0 && <p class="notice warn">These workers did not answer: {unheard.join(", ")}</p>}
            <Card>
              {jobs.length === 0 ? (
                <Empty>No job has run since the workers started.</Empty>
              ) : (
                <Grid head={["Job", "State", "Kind", "User", "Started", "Took "]}>
                  {jobs.map((job) => (
                    <tr key={job.id}>
                      <td class="code clip">
                        <a href={href("jobs", job.id)}>{job.text || job.id}</a>
                      </td>
                      <td>
                        <State job={job} />
                      </td>
                      <td>{job.kind}</td>
                      <td>{job.user}</td>
                      <td class="muted">{time(job.start)}</td>
                      <td class="number">{duration(job.millis)}</td>
                    </tr>
                  ))}
                </Grid>
              )}
            </Card>
          </>
        )}
      </Await>
    </>
  );
}

export function JobPage({ id }: { id: string }) {
  const loaded = useLoad(
    () => get<Job>("job", { id }),
    [],
    (job) => (!job ? 3000 : isActive(job) ? 400 : 0),
  );
  return (
    <>
      <Header
        title={
          <span class="crumbs">
            <a href={href("jobs")}>Jobs</a>
            <span class="muted"> / </span>
            {id}
          </span>
        }
      >
        {loaded.value && isActive(loaded.value) && (
          <Button onClick={() => reportFailure(post("kill", { id }))}>Kill</Button>
        )}
      </Header>
      <Await loaded={loaded}>
        {(job) => (
          <>
            <Failure message={job.error} />
            <Card>
              <div class="bar">
                <span class="outcome" role="status">
                  <State job={job} />
                  <strong>{duration(job.millis)}</strong>
                  {job.status}
                </span>
                <span class="muted">
                  {job.kind} · {job.user} · {time(job.start)} · worker {job.worker}
                </span>
              </div>
              <pre>{job.text}</pre>
            </Card>
            {job.stages.length > 0 && (
              <Card title="Stages">
                <StageGraph stages={job.stages} />
              </Card>
            )}
            {job.counters.length > 0 && (
              <Card title="Counters">
                <Grid head={["Group", "Counter", "Value "]}>
                  {job.counters.map(({ group, name, value }) => (
                    <tr key={`${group}/${name}`}>
                      <td class="muted">{group}</td>
                      <td>{name}</td>
                      <td class="number">{count(BigInt(value))}</td>
                    </tr>
                  ))}
                </Grid>
              </Card>
            )}
          </>
        )}
      </Await>
    </>
  );
}
