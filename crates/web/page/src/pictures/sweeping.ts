// Asks for a sweep a few columns at a time, so that its finished games show while the others run.

import { useLayoutEffect, useState } from "preact/hooks";
import type { Axes, Cell, Game, Table } from "../api";
import { useJob } from "../job";
import type { Job } from "../job";

/** A batch that takes less is followed by one of twice the size, and any other by one of half. */
const BATCH_SECONDS = 0.5;

/** A parameter, and its values as the user has typed them. */
export interface Range {
  name: string;
  text: string;
}

export interface Ranges {
  x: Range;
  y?: Range;
}

interface Done {
  axes?: Axes;
  /** For each of the first values of `x`, a cell for each value of `y`. */
  columns: Cell[][];
  batch: number;
}

const NONE: Done = { columns: [], batch: 1 };

function spelled({ name, text }: Range): string {
  return `${name}=${text}`;
}

/** The result is the part that is finished. It stays if the rest is cancelled. */
export function useSweep(game: Game, ranges?: Ranges): Job<Table> {
  const asked = ranges ? { x: spelled(ranges.x), y: ranges.y && spelled(ranges.y) } : null;
  const reading = useJob("axes", game, asked);
  const axes = reading.phase === "done" ? reading.result : undefined;
  const [done, setDone] = useState(NONE);
  const { columns, batch } = done.axes === axes ? done : NONE;
  const next = axes?.across.slice(columns.length, columns.length + batch) ?? [];
  const question = ranges && { ...asked, x: spelled({ ...ranges.x, text: next.join(", ") }) };
  const job = useJob("sweep", game, question && next.length > 0 ? question : null);

  const rows = axes?.up ?? [""];
  // A batch fails as a whole if each of its games has a mistake. Alone, each gives its own reason.
  const error = job.failure?.status === "error" ? job.failure.error : undefined;
  useLayoutEffect(() => {
    const table = job.phase === "done" ? job.result : undefined;
    if (error && next.length > 1) setDone({ axes, columns, batch: 1 });
    else if (error) setDone({ axes, columns: [...columns, rows.map(() => ({ error }))], batch: 1 });
    if (!table) return;
    const fresh = next.map((_, own) => table.cells.filter((_, it) => it % next.length === own));
    const size = (table.seconds ?? 0) < BATCH_SECONDS ? 2 * batch : Math.ceil(batch / 2);
    setDone({ axes, columns: [...columns, ...fresh], batch: size });
  }, [job.phase, job.result, job.failure, columns.length]);

  if (!axes || !ranges) return { ...reading, result: undefined };
  const result: Table = {
    ...axes,
    x: { name: ranges.x.name, values: axes.across.slice(0, columns.length) },
    y: ranges.y ? { name: ranges.y.name, values: rows } : null,
    cells: rows.flatMap((_, row) => columns.flatMap((column) => column[row] ?? [])),
  };
  const solved = result.cells.length + (job.progress?.cells?.[0] ?? 0);
  const cells: [number, number] = [solved, axes.across.length * rows.length];
  const isGoingOn = next.length > 0 && (job.phase === "done" || error !== undefined);
  return {
    ...job,
    phase: next.length === 0 ? "done" : isGoingOn ? "running" : job.phase,
    result: columns.length > 0 ? result : undefined,
    failure: error ? undefined : job.failure,
    progress: job.progress && { ...job.progress, cells },
  };
}
