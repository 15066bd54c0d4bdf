// The transport to `bestchance serve`.

import { failureLine } from "./transport";
import type { Transport } from "./transport";

const GONE = failureLine("refused", {
  message: "the server does not answer",
  help: "start it again with `bestchance serve`",
});

async function* lines(response: Response): AsyncGenerator<string> {
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (let chunk; (chunk = (await reader?.read())?.value) !== undefined;) {
    const pieces = chunk.split("\n");
    pieces[0] = unfinished + (pieces[0] ?? "");
    unfinished = pieces.pop() ?? "";
    yield* pieces;
  }
}

export const server: Transport = {
  games: async () => (await fetch("/api/games")).text(),

  async ask(route, body, signal, onLine) {
    try {
      const headers = { "Content-Type": "application/json" };
      const response = await fetch(`/api/${route}`, { method: "POST", headers, body, signal });
      for await (const line of lines(response)) onLine(line);
    } catch {
      // The connection broke, or the caller has aborted and ignores the reply.
      onLine(GONE);
    }
  },
};
