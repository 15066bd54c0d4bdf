// A distribution as a bar for each value.

import * as Plot from "@observablehq/plot";
import type { JSX } from "preact";
import type { Distribution } from "../api";
import { Chart, drawable, tick } from "./chart";

/** A long thin tail would squeeze the rest of a picture. This much of it may be cut at each end. */
const TAIL = 1e-5;
const MOST_UNCUT = 40;

type Outcome = Distribution["outcomes"][number];

function withoutTails(outcomes: Outcome[]): Outcome[] {
  if (outcomes.length <= MOST_UNCUT) return outcomes;
  const thin = (ordered: Outcome[]): number => {
    let sum = 0;
    return Math.max(
      0,
      ordered.findIndex(({ chance }) => (sum += drawable(chance)) > TAIL),
    );
  };
  return outcomes.slice(thin(outcomes), outcomes.length - thin(outcomes.toReversed()));
}

export function Bars({ of, when, outcomes }: Distribution): JSX.Element {
  const isNumeric = outcomes.every(({ number }) => number !== null);
  const shown = isNumeric ? withoutTails(outcomes) : outcomes;
  const bars = shown.map(({ name, number, chance, at_least, at_most }) => ({
    x: isNumeric ? number : name,
    y: drawable(chance),
    tip:
      `${of} = ${name}\n${chance.text}` +
      (at_least && at_most ? `\nAt least: ${at_least.text}\nAt most: ${at_most.text}` : ""),
  }));
  const numbers = shown.map(({ number }) => number ?? 0);
  const gaps = numbers.slice(1).map((number, place) => number - (numbers[place] ?? 0));
  const gap = gaps.length > 0 ? Math.min(...gaps) : 1;
  const [low = 0, high = 0] = [numbers[0], numbers.at(-1)];
  const isWhole = numbers.every(Number.isInteger);

  const draw = (width: number): Plot.PlotOptions => {
    // A bar is at least a pixel wide, however close its neighbour.
    const half = Math.max(gap * 0.42, (high - low) / width / 2);
    const fill = "var(--accent)";
    const ends = { x1: numbers.map((it) => it - half), x2: numbers.map((it) => it + half) };
    return {
      height: Math.min(320, width * 0.7),
      x: isNumeric
        ? {
            label: of,
            domain: [low - gap, high + gap],
            tickSize: 0,
            tickFormat: (it: number) => (isWhole && it % 1 ? "" : String(it)),
          }
        : {
            label: of,
            type: "band",
            domain: shown.map(({ name }) => name),
            tickSize: 0,
            axis: shown.length * 60 > width ? null : "bottom",
          },
      y: {
        label: "Chance",
        grid: true,
        nice: true,
        tickSize: 0,
        tickFormat: (it: number) => tick("chance", it),
      },
      marks: [
        isNumeric
          ? Plot.rect(bars, { ...ends, y1: 0, y2: "y", fill })
          : Plot.barY(bars, { x: "x", y: "y", fill }),
        Plot.tip(bars, Plot.pointerX({ x: "x", y: "y", title: "tip" })),
      ],
    };
  };
  const timing = when && ` ${when}`;
  return (
    <figure>
      <Chart label={`The chance of each ${of}${timing}`} draw={draw} inputs={[outcomes]} />
      <figcaption class="hint">
        <code>{of}</code>
        {timing}.
        {shown.length < outcomes.length &&
          ` Tails of at most ${tick("chance", TAIL)} are not drawn.`}
      </figcaption>
    </figure>
  );
}
