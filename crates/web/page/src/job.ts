// Keeps a piece of the solver's work in step with what the page wants to know.

import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Failure, Game, Progress, Results } from "./api";
import { ask } from "./client";
import type { Reply } from "./client";

export interface Job<T, Tag = unknown> {
  phase: "idle" | "running" | "done" | "failed" | "cancelled";
  /**
   * While running or idle, this is the previous result, so that the page does not flicker. There is none
   * beside progress, or after a failure or a cancel.
   */
  result?: T;
  /** The tag of the request that `result` answers. */
  tag?: Tag;
  failure?: Failure;
  progress?: Progress;
  cancel: () => void;
  retry: () => void;
}

interface Options<Tag> {
  /** Comes back with the result. */
  tag?: Tag;
  /**
   * Lets a request finish when only the question has changed, and not the game. The server then
   * keeps its solution. Of the questions that came meanwhile, only the last is sent.
   */
  patient?: boolean;
}

/** What became of one request. It has no reply if it was cancelled. */
interface Ended<T, Tag> {
  body: string;
  tag?: Tag;
  reply?: Reply<T>;
}

/** Asks `question` about `game`, and again whenever either changes. Null asks nothing. */
export function useJob<R extends keyof Results, Tag = undefined>(
  route: R,
  game: Game,
  question: object | null,
  { patient = false, tag }: Options<Tag> = {},
): Job<Results[R], Tag> {
  const subject = JSON.stringify(game);
  const body = question && JSON.stringify({ ...game, ...question });
  const [ended, setEnded] = useState<Ended<Results[R], Tag>>();
  const [progress, setProgress] = useState<Progress>();
  const flight = useRef<{ body: string; subject: string; controller: AbortController } | null>(
    null,
  );
  const [stops, setStops] = useState(0);

  const abort = (): void => {
    flight.current?.controller.abort();
    flight.current = null;
    setProgress(undefined);
  };

  useLayoutEffect(() => {
    const running = flight.current;
    if (running?.body === body || (body && patient && running?.subject === subject)) return;
    abort();
    if (!body || ended?.body === body) return;
    const controller = new AbortController();
    flight.current = { body, subject, controller };
    void ask(route, body, controller.signal, setProgress).then((reply) => {
      if (controller.signal.aborted) return;
      flight.current = null;
      setProgress(undefined);
      setEnded({ body, tag, reply });
    });
  }, [body, ended, stops]);

  useLayoutEffect(() => {
    // A page that is left may be frozen in the browser's history, with its connections open.
    const resume = (): void => setStops((count) => count + 1);
    addEventListener("pagehide", abort);
    addEventListener("pageshow", resume);
    return () => {
      removeEventListener("pagehide", abort);
      removeEventListener("pageshow", resume);
      flight.current?.controller.abort();
    };
  }, []);

  const controls = {
    cancel: () => {
      abort();
      if (body) setEnded({ body });
    },
    retry: () => setEnded(undefined),
  };
  if (!body) return { phase: "idle", result: ended?.reply?.result, tag: ended?.tag, ...controls };
  if (ended?.body !== body) {
    const result = progress ? undefined : ended?.reply?.result;
    return { phase: "running", result, tag: ended?.tag, progress, ...controls };
  }
  const phase = !ended.reply ? "cancelled" : ended.reply.failure ? "failed" : "done";
  return { phase, ...ended.reply, tag: ended.tag, ...controls };
}
