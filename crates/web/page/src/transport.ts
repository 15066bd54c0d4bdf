// The one interface between the page and whatever solves for it: a server, or workers in this browser.

import type { Failure, Results } from "./api";

export interface Transport {
  /** The reply to `GET /api/games`. */
  games(): Promise<string>;
  /**
   * Asks for work, hands on each line of the reply, and ends after the last. Aborting `signal` ends
   * the work too. It never throws: what goes wrong is a line with a failure.
   */
  ask(
    route: keyof Results,
    body: string,
    signal: AbortSignal,
    onLine: (line: string) => void,
  ): Promise<void>;
}

export function failureLine(status: Failure["status"], error: Failure["error"]): string {
  return JSON.stringify({ status, error } satisfies Failure);
}
