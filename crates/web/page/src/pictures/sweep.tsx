// The value as one parameter varies, with a curve for each value of another.

import type { JSX } from "preact";
import { useRef, useState } from "preact/hooks";
import type { Cell, Game, Table } from "../api";
import { useBoxes } from "../boxes";
import { leaves } from "../datum";
import type { Leaf } from "../datum";
import { isEqual } from "../sheet";
import { Sentence, Status } from "../views/status";
import { Frame, Hint, Select } from "../views/view";
import type { View } from "../views/view";
import { counted, spoken } from "../words";
import { Curves } from "./curves";
import { useSweep } from "./sweeping";
import type { Range, Ranges } from "./sweeping";

const POINTS = 25;
const CURVES = 3;
/** The most games that are named beside one reason. */
const MOST_NAMED = 6;

const FORMS = "Write values as in `1 to 20`, `0 to 1 by 0.1` or `2, 4, 8`";

/** The values that are typed for `name`, perhaps after that name, as the command takes them. */
function range(name: string, typed: string): Range {
  const [first = "", ...rest] = typed.split("=");
  return { name, text: rest.length > 0 && first.trim() === name ? rest.join("=") : typed };
}

/** About `count` values around the present one, as `bestchance sweep` takes them. */
function suggestion({ type, value }: Leaf, count: number): string {
  if (type.kind === "word") return type.words.slice(0, Math.max(count, 6)).join(", ");
  if (type.kind === "bool") return "false, true";
  const [above, below = 1] = (value as string).split("/");
  const now = Number(above) / Number(below);
  if (type.kind === "fraction") {
    const top = Math.abs(now) <= 1 ? 1 : Math.ceil(2 * Math.abs(now));
    return `${now < 0 ? -top : 0} to ${top} by ${top / (count === CURVES ? 2 : 20)}`;
  }
  if (count === CURVES) {
    const step = Math.max(1, Math.round(Math.abs(now) / 3));
    return [now - step, now, now + step].filter((it) => it > 0 || now <= 0).join(", ");
  }
  const [low, high] = now > 0 ? [1, 2 * now] : [2 * now, 10];
  const step = Math.ceil((high - low) / count);
  return step > 1 ? `${now > 0 ? step : low} to ${high} by ${step}` : `${low} to ${high}`;
}

/** Each reason for a missing answer, with the games that it is the reason for. */
function Failures({ table: { x, y, cells } }: { table: Table }): JSX.Element | null {
  const reasons = new Map<string, string[]>();
  for (const [place, { error }] of cells.entries()) {
    if (!error) continue;
    const across = `${x.name} = ${x.values[place % x.values.length] ?? ""}`;
    const up = y ? ` with ${y.name} = ${y.values[Math.floor(place / x.values.length)] ?? ""}` : "";
    const games = reasons.get(error.message) ?? [];
    games.push(across + up);
    reasons.set(error.message, games);
  }
  if (reasons.size === 0) return null;
  return (
    <ul class="failures hint" aria-label="Games without an answer">
      {[...reasons].map(([reason, games]) => (
        <li>
          No answer for {games.slice(0, MOST_NAMED).join(", ")}
          {games.length > MOST_NAMED &&
            ` and ${counted(games.length - MOST_NAMED, "other game")}`}: <Sentence text={reason} />
        </li>
      ))}
    </ul>
  );
}

function Numbers({ table: { x, y, cells, heading } }: { table: Table }): JSX.Element {
  const entry = (cell?: Cell): JSX.Element =>
    cell?.error ? (
      <td class="words hint">
        <Sentence text={cell.error.message} />
      </td>
    ) : (
      <td>{cell?.text}</td>
    );
  const columns = y?.values.map((value) => `${y.name} = ${value}`) ?? [heading];
  return (
    <details class="table">
      <summary>The numbers</summary>
      <table>
        <thead>
          <tr>
            {[x.name, ...columns].map((name) => (
              <th>{name}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {x.values.map((value, place) => (
            <tr>
              <th scope="row">{value}</th>
              {columns.map((_, row) => entry(cells[row * x.values.length + place]))}
            </tr>
          ))}
        </tbody>
      </table>
    </details>
  );
}

export function SweepView({ game, checked, isReady }: View): JSX.Element {
  const [across, setAcross] = useState("");
  const [curves, setCurves] = useState("");
  const boxes = useBoxes();
  // A sweep is many solves, so the first waits to be asked for. After that it follows the game.
  const [drawn, setDrawn] = useState<Ranges>();
  // Behind another tab it goes on, but does not begin again for another game.
  const swept = useRef<Game>(game);
  if (isReady) swept.current = game;
  const job = useSweep(game, isEqual(swept.current, game) ? drawn : undefined);
  if (!checked) return <Hint>A sweep can be drawn once the rules can be read.</Hint>;

  const all = checked.parameters
    .flatMap(({ name, type, value }) =>
      type && value !== null ? leaves({ path: name, type, value }) : [],
    )
    .filter(({ type }) => type.kind !== "text");
  const x =
    all.find(({ path }) => path === across) ??
    all.find(({ type }) => type.kind === "integer") ??
    all[0];
  if (!x) return <Hint>A sweep shows the value as a parameter varies. These rules have none.</Hint>;
  const others = all.filter((leaf) => leaf !== x);
  const y = others.find(({ path }) => path === curves);
  const [xs, ys] = [
    boxes.text(`Over ${x.path}`) ?? suggestion(x, POINTS),
    y && (boxes.text(`Among ${y.path}`) ?? suggestion(y, CURVES)),
  ];

  const typed: Ranges = { x: range(x.path, xs), y: y && range(y.path, ys ?? "") };
  const table = isEqual(typed, drawn) ? job.result : undefined;
  const failure = job.failure && {
    ...job.failure,
    error: { ...job.failure.error, line: undefined },
  };
  if (failure?.error.help?.startsWith("write values")) failure.error.help = FORMS;

  const options = (leaves: Leaf[]): [string, string][] =>
    leaves.map(({ path }) => [path, spoken(path)]);
  const values = (label: string, path: string, value: string): JSX.Element => (
    <label class="grow">
      {label}
      <input
        type="text"
        value={value}
        onInput={(event) => boxes.type(`${label} ${path}`, event.currentTarget.value)}
      />
    </label>
  );
  return (
    <Frame job={job} isPartial>
      <form
        class="controls"
        onSubmit={(event) => {
          event.preventDefault();
          setDrawn(typed);
          if (job.phase !== "done") job.retry();
        }}
      >
        <Select label="Vary" value={x.path} options={options(all)} onChange={setAcross} />
        {values("Over", x.path, xs)}
        {others.length > 0 && (
          <Select
            label="A curve for each"
            value={y?.path ?? ""}
            options={[["", "Just one curve"], ...options(others)]}
            onChange={setCurves}
          />
        )}
        {y && values("Among", y.path, ys ?? "")}
        <button type="submit" class="primary">
          Draw
        </button>
      </form>
      <Status job={{ ...job, failure }} />
      {!isEqual(typed, drawn) && (
        <p class="hint">
          <Sentence text={`Draw solves the game once for each value. ${FORMS}.`} />
        </p>
      )}
      {table && <Curves table={table} />}
      {table && <Failures table={table} />}
      {table && <Numbers table={table} />}
    </Frame>
  );
}
