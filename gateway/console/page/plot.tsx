import { useEffect, useRef } from "preact/hooks";
import uPlot from "uplot";
import "uplot/dist/uPlot.min.css";

export interface PlotProps {
  kind: "bars" | "lines";
  // Labels, or ascending numbers.
  x: string[] | number[];
  xLabel: string;
  // The numbers are seconds since the epoch.
  time?: boolean;
  series: { name: string; values: (number | null)[] }[];
  format: (value: number) => string;
  height: number;
}

const colors = ["#eba417", "#3b86d1", "#35a372", "#d9604c", "#8f6ad1", "#3aa9b5", "#c9629d", "#8a8f3a"];

function barsOf(index: number, of: number, points: number) {
  const width = 0.76 / of;
  const starts = () => Array.from({ length: points }, (_, x) => x - 0.38 + index * width);
  return uPlot.paths.bars?.({
    radius: [0.08, 0],
    disp: { x0: { unit: 1, values: starts }, size: { unit: 1, values: () => [width] } },
  });
}

function optionsOf({ kind, x, xLabel, time, series, format, height }: PlotProps, holder: HTMLElement): uPlot.Options {
  const color = (name: string) => () => getComputedStyle(holder).getPropertyValue(name);
  const axis = { stroke: color("--muted"), grid: { stroke: color("--line"), width: 1 }, ticks: { show: false } };
  const labelled = typeof x[0] === "string";
  const label = (at: number) => String(x[at] ?? "");
  const longest = Math.min(Math.max(...x.map((_, at) => label(at).length)), 16);
  const labels: uPlot.Axis = {
    space: 12 + 6.5 * longest,
    incrs: [1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000],
    values: (_, ticks) =>
      ticks.map((at) => (label(at).length > longest ? `${label(at).slice(0, longest - 1)}…` : label(at))),
  };
  return {
    width: holder.clientWidth,
    height,
    cursor: { y: false, drag: { x: false }, points: { show: kind === "lines" ? undefined : false } },
    scales: {
      x: { time: time ?? false, ...(labelled && { range: [-0.5, x.length - 0.5] }) },
      y: { range: (_, min, max) => [Math.min(min, 0) * 1.05, max > 0 ? max * 1.05 : min < 0 ? 0 : 1] },
    },
    axes: [
      { ...axis, size: time ? 44 : 30, grid: { show: false }, ...(labelled && labels) },
      { ...axis, size: time ? 84 : 60, values: (_, ticks) => ticks.map(format) },
    ],
    series: [
      { label: xLabel, ...(labelled && { value: (_: uPlot, at: number | null) => (at === null ? "" : label(at)) }) },
      ...series.map(({ name }, index): uPlot.Series => {
        const stroke = colors[index % colors.length];
        const common = {
          label: name,
          stroke,
          value: (_: uPlot, value: number | null) => (value === null ? "" : format(value)),
        };
        if (kind === "lines")
          return { ...common, width: 2, fill: `${stroke}18`, ...(time && { points: { show: false } }) };
        return {
          ...common,
          width: 0,
          fill: stroke,
          points: { show: false },
          paths: barsOf(index, series.length, x.length),
        };
      }),
    ],
  };
}

export function Plot(props: PlotProps) {
  const holder = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const element = holder.current;
    if (!element) return;
    const x = props.x.map((value, at) => (typeof value === "string" ? at : value));
    const plot = new uPlot(optionsOf(props, element), [x, ...props.series.map(({ values }) => values)], element);
    const observer = new ResizeObserver(() => plot.setSize({ width: element.clientWidth, height: props.height }));
    observer.observe(element);
    return () => {
      observer.disconnect();
      plot.destroy();
    };
  }, [props]);
  return (
    <div
      class="plot"
      ref={holder}
      role="img"
      aria-label={`${props.series.map(({ name }) => name).join(", ")} by ${props.xLabel}`}
    />
  );
}
