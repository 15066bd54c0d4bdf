// The transport to workers in this browser.
//
// Without shared memory, which needs special headers, a worker that is at work hears nothing. So a
// job is ended by ending its worker. Each worker keeps its last whole solution, and further
// questions about that game go to it.

import type { Game } from "../api";
import { failureLine } from "../transport";
import type { Transport } from "../transport";
import type { Ended, Report, Task } from "./messages";
import type { Site } from "./settings";

/** These have a worker of their own, so that typing never waits for a solve. */
const CHECKS = ["games", "check", "axes", "values"];
const SOLVES_AT_ONCE = 3;
/** How long a job that is no longer wanted may go on, if its worker is worth keeping. */
const GRACE_MILLISECONDS = 1000;
/** How long a request waits for the worker that has its game's solution. */
const PATIENCE_MILLISECONDS = 2000;
/** The solver reports its own time limit. This is for work that cannot look at the clock. */
const OVERDUE_SECONDS = 10;

const OVERDUE = failureLine("limit", { message: "the time limit was reached" });
const UNSTARTED = failureLine("refused", {
  message: "the browser could not start the solver",
  help: "the site may have been updated: load the page again",
});
/** Work that has not reported by this time is shown as running all the same, so that it can be cancelled. */
const SILENT_SECONDS = 1;
const SILENT = JSON.stringify({
  status: "running",
  phase: "starting",
  positions: 0,
  total: null,
  bytes: 0,
  seconds: SILENT_SECONDS,
  seconds_left: null,
});
const UNFIT: Ended = { isKept: false, isFit: false };

interface Slot {
  worker: Worker;
  isBusy: boolean;
  /** The game whose solution it has. */
  kept?: string;
}

/** Up to `size` workers, which are started when they are needed. */
class Lane {
  /** The longest unused first. */
  private slots: Slot[] = [];
  private readonly waiting = new Set<() => void>();

  constructor(
    private readonly size: number,
    private readonly script: URL,
  ) {}

  /**
   * Prefers the worker that has the solution, then one with none, then the longest unused. A worker is
   * started only if all are busy, so that old solutions do not fill the memory.
   */
  private choose(game: string, isPatient: boolean): Slot | undefined {
    const idle = this.slots.filter((it) => !it.isBusy);
    const warm = idle.find((it) => it.kept === game);
    if (warm || (isPatient && this.slots.some((it) => it.kept === game))) return warm;
    const empty = idle.find((it) => it.kept === undefined);
    if (idle.length > 0 || this.slots.length >= this.size) return empty ?? idle[0];
    return { worker: new Worker(this.script), isBusy: false };
  }

  /** A worker for a job on `game`, once one is free, unless the job is aborted first. */
  async take(game: string, signal: AbortSignal): Promise<Slot | undefined> {
    const asked = performance.now();
    while (!signal.aborted) {
      const slot = this.choose(game, performance.now() - asked < PATIENCE_MILLISECONDS);
      if (slot) {
        slot.isBusy = true;
        this.slots = [...this.slots.filter((it) => it !== slot), slot];
        return slot;
      }
      await new Promise<void>((wake) => {
        this.waiting.add(wake);
        setTimeout(wake, PATIENCE_MILLISECONDS);
      });
    }
    return undefined;
  }

  free(slot: Slot, game: string, { isKept, isFit }: Ended): void {
    [slot.isBusy, slot.kept] = [false, isKept ? game : undefined];
    if (!isFit) {
      slot.worker.terminate();
      this.slots = this.slots.filter((it) => it !== slot);
    }
    this.waiting.forEach((wake) => wake());
    this.waiting.clear();
  }
}

async function compile(address: URL): Promise<WebAssembly.Module> {
  const response = await fetch(address);
  if (!response.ok) throw new Error(`${address.pathname} is missing`);
  // A plain file server may give any type.
  const headers = { "Content-Type": "application/wasm" };
  return WebAssembly.compileStreaming(new Response(response.body, { headers }));
}

/** Runs `task` to its end, or until `grace` milliseconds after it is aborted. */
function run(
  worker: Worker,
  task: Task,
  [signal, grace]: [AbortSignal, number],
  onLine: (line: string) => void,
): Promise<Ended> {
  return new Promise((resolve) => {
    const timers: ReturnType<typeof setTimeout>[] = [];
    const end = (ended: Ended, line?: string): void => {
      if (line) onLine(line);
      timers.forEach(clearTimeout);
      signal.removeEventListener("abort", abandon);
      worker.onmessage = worker.onerror = null;
      resolve(ended);
    };
    const abandon = (): void => void timers.push(setTimeout(() => end(UNFIT), grace));
    signal.addEventListener("abort", abandon);
    timers.push(setTimeout(() => end(UNFIT, OVERDUE), (task.seconds + OVERDUE_SECONDS) * 1000));
    const silence = setTimeout(() => signal.aborted || onLine(SILENT), SILENT_SECONDS * 1000);
    timers.push(silence);
    worker.onmessage = ({ data }: MessageEvent<Report>) => {
      clearTimeout(silence);
      if (!("line" in data)) end(data);
      else if (!signal.aborted) onLine(data.line);
    };
    worker.onerror = (event) => {
      event.preventDefault();
      end(UNFIT, UNSTARTED);
    };
    worker.postMessage(task);
    if (signal.aborted) abandon();
  });
}

export class Pool implements Transport {
  private readonly checks: Lane;
  private readonly solves: Lane;
  private solver?: Promise<WebAssembly.Module>;

  constructor(private readonly site: Site) {
    const script = new URL("worker.js", site.folder);
    [this.checks, this.solves] = [new Lane(1, script), new Lane(SOLVES_AT_ONCE, script)];
  }

  /** The first request. If the solver cannot be had, it throws, and the page does not start. */
  async games(): Promise<string> {
    let reply = "";
    await this.ask("games", "{}", new AbortController().signal, (line) => (reply = line));
    return reply;
  }

  async ask(
    route: string,
    body: string,
    signal: AbortSignal,
    onLine: (line: string) => void,
  ): Promise<void> {
    const { folder, seconds, mebibytes } = this.site;
    const solver = await (this.solver ??= compile(new URL("solver.wasm", folder)));
    const { rules, parameters } = JSON.parse(body) as Partial<Game>;
    const [game, isCheck] = [JSON.stringify([rules, parameters]), CHECKS.includes(route)];
    const lane = isCheck ? this.checks : this.solves;
    const slot = await lane.take(game, signal);
    if (!slot) return;
    const grace = isCheck || slot.kept === game ? GRACE_MILLISECONDS : 0;
    const task = { solver, route, body, seconds, mebibytes };
    lane.free(slot, game, await run(slot.worker, task, [signal, grace], onLine));
  }
}
