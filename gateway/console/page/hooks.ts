import { useEffect, useState } from "preact/hooks";
import { get, post, type Query, type Run } from "./api.ts";
import { messageOf } from "./format.ts";

export interface Loaded<T> {
  value?: T;
  error?: string;
}

// Loads again whenever `key` changes, and then every `repeat(value)` milliseconds unless that is 0. The old value stays
// until the new one comes.
export function useLoad<T>(load: () => Promise<T>, key: unknown[], repeat: (value?: T) => number = () => 0): Loaded<T> {
  const [loaded, setLoaded] = useState<Loaded<T>>({});
  useEffect(() => {
    let wanted = true;
    let timer: ReturnType<typeof setTimeout>;
    async function step() {
      const next: Loaded<T> = await load().then(
        (value) => ({ value }),
        (error) => ({ error: messageOf(error) }),
      );
      if (!wanted) return;
      setLoaded(next);
      const pause = repeat(next.value);
      if (pause > 0) timer = setTimeout(step, pause);
    }
    void step();
    return () => {
      wanted = false;
      clearTimeout(timer);
    };
  }, key);
  return loaded;
}

// A SQL session in the gateway, which keeps its latest result. Each load of the page has its own.
export class Desk {
  readonly name = crypto.getRandomValues(new Uint32Array(2)).join("-");
  #latest = 0;

  // Follows the run to its end, and throws if the gateway refuses it. A later run takes over the reports.
  async run(call: "run" | "import", query: Query, body = "", report: (run: Run) => void = () => {}): Promise<Run> {
    const serial = ++this.#latest;
    let run = await post<Run>(call, { ...query, desk: this.name }, body);
    while (serial === this.#latest) {
      report(run);
      if (run.state !== "running") break;
      run = await get<Run>("run", { desk: this.name });
    }
    return run;
  }

  cancel() {
    return post("cancel", { desk: this.name });
  }
}
