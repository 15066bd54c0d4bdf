// A table as a grid of coloured cells, which a pointer or the arrow keys can pick from.

import * as Plot from "@observablehq/plot";
import type { JSX } from "preact";
import { useMemo, useRef, useState } from "preact/hooks";
import type { Axis, Cell, Table } from "../api";
import { Sentence } from "../views/status";
import { share } from "../words";
import { Chart, drawable, Legend, MARGIN, tick } from "./chart";
import { recoloured } from "./palette";

export type Shown = "move" | "value";

/** What a cell shows in place of a move. No move's name has a space outside its brackets. */
const NEUTRAL = new Map([
  ["any move", "#a9b0b5"],
  ["no choice", "#88909730"],
]);
/** From low to high. Its lightness falls evenly, so it reads in grey too. */
const RAMP = ["#f6f1cf", "#a9d9b4", "#43ab9e", "#1c6f8a", "#1f3566"];
const KEYS = new Map([
  ["ArrowLeft", [-1, 0]],
  ["ArrowRight", [1, 0]],
  ["ArrowDown", [0, -1]],
  ["ArrowUp", [0, 1]],
]);

function moveOf(cell: Cell): string | null {
  if (cell.error) return null;
  return cell.tie ? "any move" : (cell.best ?? "no choice");
}

/** The moves that are best somewhere, the commonest first. */
export function bestMoves({ cells }: Table): string[] {
  const counts = new Map<string, number>();
  for (const move of cells.map(moveOf)) {
    if (move && !NEUTRAL.has(move)) counts.set(move, (counts.get(move) ?? 0) + 1);
  }
  return [...counts].sort((a, b) => b[1] - a[1]).map(([move]) => move);
}

/** A scale over the places of an axis's values, with as many labels as fit in `pixels`. */
function scale({ name, values }: Axis, pixels: number): Plot.ScaleOptions {
  const steps = [1, 2, 5, 10, 20, 25, 50, 100, 200, 500];
  const step = steps.find((step) => values.length / step <= pixels) ?? values.length;
  const round = Math.max(
    0,
    values.slice(0, step).findIndex((value) => Number(value) % step === 0),
  );
  return {
    label: name,
    domain: [-0.5, values.length - 0.5],
    ticks: values.flatMap((_, place) => (place % step === round ? place : [])),
    tickFormat: (place: number) => values[place],
    tickSize: 3,
  };
}

/** A field that a message names is that of a later position, though it may share a name with an axis. */
function whyBlank(message: string): string {
  return /^(no decision|several decisions|play reaches)/.test(message)
    ? message
    : `no answer, as play from here breaks the rules. In a later step, ${message}`;
}

function Readout({ table: { x, y, cells }, place }: { table: Table; place: number }): JSX.Element {
  const [cell, width] = [cells[place], x.values.length];
  const up = y ? `, ${y.name} = ${y.values[Math.floor(place / width)] ?? ""}` : "";
  return (
    <>
      {`${x.name} = ${x.values[place % width] ?? ""}${up}: `}
      {cell?.error ? (
        <Sentence text={whyBlank(cell.error.message)} />
      ) : (
        <>
          <b>{cell?.text}</b>
          {cell?.best && (
            <>
              {" with "}
              <b>{moveOf(cell)}</b>
              {cell.weight < 1 && `, played ${share(cell.weight)} of the time`}
              {cell.other_moves && `, and elsewhere in this cell ${cell.other_moves.join(", ")}`}
            </>
          )}
        </>
      )}
    </>
  );
}

interface Props {
  table: Table;
  shown: Shown;
  /** The place of the cell that is open. */
  picked?: number;
  /** It is left out if a cell is no single position. */
  onPick?: (place: number) => void;
}

export function Grid({ table, shown, picked, onPick }: Props): JSX.Element {
  const { x, y, cells, measure, title } = table;
  const [columns, rows] = [x.values.length, y?.values.length ?? 1];
  const [pointed, setPointed] = useState<number>();
  const cursor = pointed !== undefined && pointed < cells.length ? pointed : undefined;
  const colours = useRef(new Map<string, string>());

  const { fill, color, legend, ends } = useMemo(() => {
    if (shown === "value") {
      const fill = cells.map((cell) => (cell.error ? NaN : drawable(cell)));
      const finite = fill.filter(Number.isFinite);
      const isKnown = measure === "score" && finite.length > 0;
      const ends = isKnown ? [Math.min(...finite), Math.max(...finite)] : [0, 1];
      const color: Plot.ScaleOptions = {
        type: "linear",
        domain: ends,
        range: RAMP,
        interpolate: "lab",
      };
      return { fill, color, ends };
    }
    colours.current = recoloured(bestMoves(table), colours.current);
    const all = new Map([...colours.current, ...NEUTRAL]);
    const fill = cells.map(moveOf);
    const legend = [...all].filter(([move]) => fill.includes(move));
    const color: Plot.ScaleOptions = {
      type: "categorical",
      domain: [...all.keys()],
      range: [...all.values()],
    };
    return { fill, color, legend };
  }, [table, shown]);

  const mixed = cells.flatMap((cell, place) => (!cell.error && cell.other_moves ? place : []));
  const corner = (of: (place: number) => number, by: number) => (place: number) => of(place) + by;
  const column = (place: number): number => place % columns;
  const row = (place: number): number => Math.floor(place / columns);
  const draw = (width: number): Plot.PlotOptions => {
    const height = y ? Math.min(430, width, 110 + 44 * rows) : 110;
    const longest = Math.max(...x.values.map((value) => value.length));
    const bounds = { x1: -0.5, x2: columns - 0.5, y1: -0.5, y2: rows - 0.5 };
    return {
      height,
      color,
      x: scale(x, width / (44 + 7 * longest)),
      y: y ? scale(y, height / 34) : { axis: null, domain: [-0.5, 0.5] },
      marks: [
        Plot.raster(fill, {
          ...bounds,
          width: columns,
          height: rows,
          fill: Plot.identity,
          imageRendering: "pixelated",
        }),
        Plot.link(mixed, {
          stroke: "white",
          x1: corner(column, -0.4),
          x2: corner(column, 0.4),
          y1: corner(row, -0.4),
          y2: corner(row, 0.4),
        }),
      ],
    };
  };

  const under = (event: MouseEvent): number => {
    const box = (event.currentTarget as HTMLElement).getBoundingClientRect();
    const part = (share: number, count: number): number =>
      Math.max(0, Math.min(count - 1, Math.floor(share * count)));
    const up = part((box.bottom - event.clientY) / box.height, rows);
    return up * columns + part((event.clientX - box.left) / box.width, columns);
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    const [from, step] = [cursor ?? picked ?? 0, KEYS.get(event.key)];
    if (event.key === "Enter" || event.key === " ") onPick?.(from);
    else if (!step) return;
    event.preventDefault();
    const moved = (place: number, by = 0, count: number): number =>
      Math.max(0, Math.min(count - 1, place + by * (event.shiftKey ? 10 : 1)));
    setPointed(
      moved(Math.floor(from / columns), step?.[1], rows) * columns +
        moved(from % columns, step?.[0], columns),
    );
  };
  const marker = (name: string, place: number): JSX.Element => {
    const [left, bottom] = [
      ((place % columns) + 0.5) / columns,
      (Math.floor(place / columns) + 0.5) / rows,
    ];
    const style = {
      left: `${left * 100}%`,
      bottom: `${bottom * 100}%`,
      width: `${100 / columns}%`,
      height: `${100 / rows}%`,
    };
    return <i class={name} style={style} />;
  };
  const read = cursor ?? picked;
  const { marginTop, marginRight, marginBottom, marginLeft } = MARGIN;
  return (
    <figure>
      <figcaption class="readout" aria-live="polite">
        {read === undefined ? (
          onPick ? (
            "Click a cell to open its position."
          ) : (
            "Point at a cell to read it."
          )
        ) : (
          <Readout table={table} place={read} />
        )}
      </figcaption>
      {legend && <Legend entries={legend} />}
      {ends && (
        <div class="ramp">
          <b>{title}</b>
          {tick(measure, ends[0] ?? 0)}
          <i style={{ background: `linear-gradient(to right, ${RAMP.join()})` }} />
          {tick(measure, ends[1] ?? 0)}
        </div>
      )}
      <div class="grid">
        <Chart
          label={shown === "move" ? "The best move" : title}
          draw={draw}
          inputs={[table, shown]}
        />
        <div
          class="grid-surface"
          role="application"
          aria-label="Map. The arrow keys move, and Enter opens a position."
          tabIndex={0}
          style={{ inset: `${marginTop}px ${marginRight}px ${marginBottom}px ${marginLeft}px` }}
          onPointerMove={(event) => setPointed(under(event))}
          onPointerLeave={() => setPointed(undefined)}
          onClick={(event) => onPick?.(under(event))}
          onKeyDown={onKeyDown}
        >
          {picked !== undefined && marker("picked", picked)}
          {cursor !== undefined && marker("cursor", cursor)}
        </div>
      </div>
      {mixed.length > 0 && (
        <p class="hint">A slash marks a cell whose decisions have different best moves.</p>
      )}
    </figure>
  );
}
