// A worker of the site. It runs one task at a time, on crates/site.

import { failureLine } from "../transport";
import { Host } from "./host";
import type { Exports } from "./host";
import type { Report, Task } from "./messages";

interface Solver extends Exports {
  answer(milliseconds: number, mebibytes: number): number;
}

/** Memory never shrinks, so a worker that has had more than this, and keeps nothing, is replaced. */
const MOST_IDLE_BYTES = 256 << 20;

const report = (message: Report): void => postMessage(message);

/** The last line after a trap. One without a panic comes from a full stack or memory, and an overflow from a 32-bit size. */
function lastLine(error: unknown, panic?: string): string {
  if (panic === undefined || panic.includes("overflow")) {
    const message = "this game is too large for the browser";
    return failureLine("limit", {
      message,
      notes: [`it stopped with "${panic ?? String(error)}"`],
    });
  }
  const message = "bestchance has met a bug of its own";
  return failureLine("error", { message, notes: [panic], help: "report it, with these rules" });
}

let host: Host<Solver> | undefined;

addEventListener("message", ({ data: task }: MessageEvent<Task>) => {
  try {
    host ??= new Host<Solver>(task.solver, (line) => report({ line }));
    host.message = new TextEncoder().encode(`${task.route}\n${task.body}`);
    const isKept = host.exports.answer(task.seconds * 1000, task.mebibytes) !== 0;
    report({ isKept, isFit: isKept || host.exports.memory.buffer.byteLength <= MOST_IDLE_BYTES });
  } catch (error) {
    report({ line: lastLine(error, host?.panic) });
    report({ isKept: false, isFit: false });
  }
});
