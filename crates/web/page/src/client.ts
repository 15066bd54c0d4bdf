// Requests for work, by whichever transport this copy of the page has.

import type { BuiltIn, Failure, Progress, Results } from "./api";
import { server } from "./server";
import { Pool } from "./site/pool";
import { SITE } from "./site/settings";
import type { Transport } from "./transport";

export type Reply<T> = { result: T; failure?: never } | { failure: Failure; result?: never };

const CUT_SHORT: Failure = { status: "refused", error: { message: "the reply was cut short" } };

const transport: Transport = SITE ? new Pool(SITE) : server;

export async function builtInGames(): Promise<BuiltIn[]> {
  const reply = JSON.parse(await transport.games()) as { games: BuiltIn[] } | Failure;
  if ("error" in reply) throw new Error(reply.error.message);
  return reply.games;
}

/** Asks for work, and never throws. Aborting `signal` ends the work too. */
export async function ask<R extends keyof Results>(
  route: R,
  body: string,
  signal: AbortSignal = new AbortController().signal,
  onProgress?: (progress: Progress) => void,
): Promise<Reply<Results[R]>> {
  let reply: Reply<Results[R]> | undefined;
  await transport.ask(route, body, signal, (line) => {
    const report = JSON.parse(line) as Progress | Failure | { status: "solved" | "ok" };
    if (report.status === "running") onProgress?.(report);
    else
      reply ??=
        "error" in report ? { failure: report } : { result: report as unknown as Results[R] };
  });
  return reply ?? { failure: CUT_SHORT };
}
