export const count = (value: number | bigint) => value.toLocaleString("en-US");

export const plural = (value: number, noun: string) => `${count(value)} ${noun}${value === 1 ? "" : "s"}`;

export const compact = new Intl.NumberFormat("en-US", { notation: "compact", maximumSignificantDigits: 4 }).format;

export function bytes(size: number): string {
  const units = ["B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"];
  const power = size < 1024 ? 0 : Math.floor(Math.log2(size) / 10);
  const scaled = size / 1024 ** power;
  return `${scaled.toFixed(power === 0 || scaled >= 100 ? 0 : 1)} ${units[power]}`;
}

export function duration(millis: number): string {
  if (millis < 1000) return `${millis} ms`;
  if (millis < 60_000) return `${(millis / 1000).toFixed(1)} s`;
  return `${Math.floor(millis / 60_000)} min ${Math.floor(millis / 1000) % 60} s`;
}

// Swedish is the locale that writes ISO dates.
export const time = new Intl.DateTimeFormat("sv-SE", { dateStyle: "short", timeStyle: "medium" }).format;

export const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);

export const messageOf = (error: unknown) => (error instanceof Error ? error.message : String(error));

export const sqlName = (name: string) => `\`${name.replaceAll("`", "``")}\``;
