// The values of a table as curves: one along `x` for each value of `y`.

import * as Plot from "@observablehq/plot";
import type { JSX } from "preact";
import type { Table } from "../api";
import { Chart, COLOURS, drawable, Legend, MARGIN, tick } from "./chart";

const MOST_DOTS = 60;
const LETTER_PIXELS = 8;

/** A decimal or a fraction as a number, or else NaN. */
function numeric(text: string): number {
  const [above, below = 1] = text.split("/");
  return Number(above) / Number(below);
}

/** More curves than there are colours get shades in their order, from blue through green to red. */
function colourOf(place: number, count: number): string {
  if (count <= COLOURS.length) return COLOURS[place] ?? "";
  const share = place / (count - 1);
  return `hsl(${(260 * (1 - share)).toFixed(2)}, 65%, ${place % 2 ? 58 : 40}%)`;
}

export function Curves({ table }: { table: Table }): JSX.Element {
  const { x, y, cells, measure, title } = table;
  const isNumeric = x.values.every((text) => Number.isFinite(numeric(text)));
  const series = (y?.values ?? [""]).map((value, row): [string, string] => [
    y ? `${y.name} = ${value}` : title,
    colourOf(row, y?.values.length ?? 1),
  ]);
  const points = cells.map((cell, place) => {
    const [own = "", row] = [
      x.values[place % x.values.length],
      Math.floor(place / x.values.length),
    ];
    const [name, colour] = series[row] ?? [];
    const lines = [`${x.name} = ${own}`, y && name, cell.error ? null : cell.text];
    const value = cell.error ? NaN : drawable(cell);
    return {
      x: isNumeric ? numeric(own) : own,
      value,
      row,
      colour,
      tip: lines.filter(Boolean).join("\n"),
    };
  });
  if (isNumeric) points.sort((a, b) => Number(a.x) - Number(b.x));
  const isWhole = x.values.every((text) => /^-?\d+$/.test(text));
  const longest = x.values.reduce((most, text) => Math.max(most, text.length), 0) * LETTER_PIXELS;
  const room = (width: number): number => width - MARGIN.marginLeft - MARGIN.marginRight;
  // Words that would run into each other stand upright, and the rest are left out.
  const rise = (width: number): number =>
    !isNumeric && longest * x.values.length > room(width) ? Math.min(longest, 140) : 0;
  const step = (width: number): number =>
    Math.ceil((x.values.length * 2 * LETTER_PIXELS) / room(width));
  const draw = (width: number): Plot.PlotOptions => ({
    height: Math.min(360, width * 0.75) + rise(width),
    marginBottom: MARGIN.marginBottom + rise(width),
    x: isNumeric
      ? {
          label: x.name,
          tickFormat: (it: number) => (isWhole && it % 1 ? "" : String(it)),
          tickSize: 0,
        }
      : {
          label: x.name,
          type: "point",
          domain: x.values,
          tickSize: 0,
          tickRotate: rise(width) ? -90 : 0,
          ticks: x.values.filter((_, place) => place % step(width) === 0),
        },
    y: {
      label: title,
      grid: true,
      nice: true,
      zero: measure === "chance",
      tickSize: 0,
      tickFormat: (value: number) => tick(measure, value),
    },
    color: { type: "identity" },
    marks: [
      Plot.line(points, { x: "x", y: "value", z: "row", stroke: "colour", strokeWidth: 2.25 }),
      x.values.length <= MOST_DOTS
        ? Plot.dot(points, { x: "x", y: "value", fill: "colour", r: 3.25 })
        : null,
      Plot.tip(points, Plot.pointer({ x: "x", y: "value", title: "tip" })),
    ],
  });
  return (
    <figure>
      <Chart label={`${title} by ${x.name}`} draw={draw} inputs={[table]} />
      {y && <Legend entries={series} />}
    </figure>
  );
}
