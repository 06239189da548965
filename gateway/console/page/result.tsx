// A run's rows, as pages of a table or as a chart.
import { useState } from "preact/hooks";
import { type Column, get, type Row, type Run } from "./api.ts";
import { compact, count } from "./format.ts";
import { type Desk, useLoad } from "./hooks.ts";
import { Plot } from "./plot.tsx";
import { Await, Empty, Pager } from "./widgets.tsx";

interface ResultProps {
  desk: Desk;
  run: Run;
}

const pageRows = 100;
const chartRows = { bars: 200, lines: 5000 };

function useRows({ desk, run }: ResultProps, first: number, wanted: number) {
  const available = Math.min(run.rows - first, wanted);
  return useLoad(
    async () => ({ first, rows: await get<Row[]>("rows", { desk: desk.name, first, count: wanted }) }),
    [first, available],
  );
}

function Cell({ value, column }: { value: string | null | undefined; column: Column }) {
  return (
    <td
      class={`${column.numeric ? "number" : "text"} ${value === null ? "null" : ""}`}
      title={value && value.length > 60 ? value : undefined}
    >
      {value ?? "NULL"}
    </td>
  );
}

export function ResultTable(props: ResultProps) {
  const { columns, rows: total } = props.run;
  const [page, setPage] = useState(0);
  const loaded = useRows(props, page * pageRows, pageRows);
  return (
    <>
      <Await loaded={loaded}>
        {({ first, rows }) => (
          <div class="scroll result" key={first}>
            <table>
              <thead>
                <tr>
                  <th />
                  {columns.map((column, at) => (
                    <th key={at} class={column.numeric ? "number" : ""}>
                      {column.name}
                      <small>{column.type}</small>
                    </th>
                  ))}
                  <th class="filler" />
                </tr>
              </thead>
              <tbody>
                {rows.map((row, index) => (
                  <tr key={index}>
                    <th class="number">{count(first + index + 1)}</th>
                    {columns.map((column, at) => (
                      <Cell key={at} value={row[at]} column={column} />
                    ))}
                    <td />
                  </tr>
                ))}
              </tbody>
            </table>
          </div>
        )}
      </Await>
      <Pager page={page} pages={Math.ceil(total / pageRows)} onChange={setPage} />
    </>
  );
}

const numberOf = (cell: string | null | undefined) =>
  cell != null && Number.isFinite(Number(cell)) ? Number(cell) : null;

export function ResultChart(props: ResultProps & { kind: "bars" | "lines" }) {
  const { columns, rows: total } = props.run;
  const [x, setX] = useState(0);
  const loaded = useRows(props, 0, chartRows[props.kind]);
  const across = columns[x];
  const measures = columns.flatMap((column, at) =>
    column.numeric && (at !== x || columns.length === 1) ? [{ ...column, at }] : [],
  );
  const scaled = props.kind === "lines" && across?.numeric;

  function draw(all: Row[]) {
    if (measures.length === 0 || all.length === 0) return <Empty>A chart needs rows with a column of numbers.</Empty>;
    const rows = scaled
      ? all.filter((row) => numberOf(row[x]) !== null).sort((a, b) => Number(a[x]) - Number(b[x]))
      : all;
    const positions = scaled ? rows.map((row) => Number(row[x])) : rows.map((row) => row[x] ?? "NULL");
    const series = measures.map(({ name, at }) => ({ name, values: rows.map((row) => numberOf(row[at])) }));
    return (
      <Plot kind={props.kind} x={positions} xLabel={across?.name ?? ""} series={series} format={compact} height={280} />
    );
  }
  return (
    <>
      <Await loaded={loaded}>{({ rows }) => draw(rows)}</Await>
      <div class="bar pager">
        <label class="muted">
          Across{" "}
          <select value={x} onChange={(event) => setX(event.currentTarget.selectedIndex)}>
            {columns.map((column, at) => (
              <option key={at} value={at}>
                {column.name}
              </option>
            ))}
          </select>
        </label>
        {total > chartRows[props.kind] && (
          <span class="badge queued">Only the first {count(chartRows[props.kind])} rows are drawn</span>
        )}
      </div>
    </>
  );
}
