// The best move or the value over two fields, with a slider for each of the others.

import type { JSX } from "preact";
import { useMemo, useRef, useState } from "preact/hooks";
import type { Answer, Place } from "../api";
import { useJob } from "../job";
import type { Job } from "../job";
import { Choices } from "../views/moves";
import { Status } from "../views/status";
import { Frame, Hint, Select } from "../views/view";
import type { View } from "../views/view";
import { Curves } from "./curves";
import { bestMoves, Grid } from "./grid";
import type { Shown } from "./grid";
import { canVary, knobsOf, placeAt, question, reshaped, valueAt, varied } from "./slice";
import type { Knob, Slice } from "./slice";

const NONE = "none at all";
/** A map with more best moves is first coloured by value. */
const MOST_MOVES = 12;

interface SliderProps {
  knob: Knob;
  value: string;
  onChange: (value: string) => void;
}

function Slider({ knob, value, onChange }: SliderProps): JSX.Element {
  const { name, range, words } = knob;
  return (
    <label class="slider">
      <span>{name}</span>
      {range ? (
        <>
          <input
            type="range"
            aria-label={name}
            aria-valuetext={value}
            min={range[0]}
            max={range[1]}
            value={words ? words.indexOf(value) : value}
            onInput={(event) => onChange(valueAt(knob, event.currentTarget.valueAsNumber))}
          />
          <b>{value}</b>
        </>
      ) : (
        <input
          type="text"
          class="code"
          value={value}
          onChange={(event) => onChange(event.currentTarget.value)}
        />
      )}
    </label>
  );
}

function admits({ range, words }: Knob, value: string): boolean {
  if (words) return words.includes(value);
  return !range || (range[0] <= Number(value) && Number(value) <= range[1]);
}

interface Props extends View {
  /** The solve of the position that is open. */
  opened: Job<Answer>;
  onOpen: (at?: string) => void;
}

export function MapView({ game, at, checked, isReady, opened, onOpen }: Props): JSX.Element {
  const [chosen, setChosen] = useState<{ kind?: string; x?: string; y?: string }>({});
  const [moved, setMoved] = useState(new Map<string, string>());
  const [asked, setAsked] = useState<Shown>();
  const [clicked, setClicked] = useState<{ cell: number; at?: string }>();

  // The sliders start at the first choice of the open position, and stay when a cell is opened.
  const start = useRef<{ subject: string; at?: string; place?: Place | null } | undefined>(
    undefined,
  );
  const subject = JSON.stringify(game);
  if (opened.phase === "done") {
    const isOwn = at !== undefined && at === clicked?.at;
    const hasJumped = start.current?.at !== at && !isOwn;
    const isKept = start.current?.subject === subject && !hasJumped;
    start.current = {
      subject,
      at,
      place: isKept ? start.current?.place : opened.result?.first_choice,
    };
    if (hasJumped && at !== undefined) {
      setMoved(new Map());
      setChosen({ ...chosen, kind: undefined });
    }
  }
  const origin = start.current?.place;
  const isCurrent = isReady && start.current?.subject === subject;

  const { kinds, slice } = useMemo(() => {
    const all = (checked?.positions ?? []).map((kind) => ({
      name: kind.name,
      knobs: knobsOf(kind, checked?.positions ?? [], origin),
    }));
    const usable = all.filter(({ knobs }) => knobs.some(canVary));
    const named = (name?: string): (typeof all)[number] | undefined =>
      usable.find((it) => it.name === name);
    const kind = named(chosen.kind) ?? named(origin?.name) ?? usable[0];
    const axes = kind?.knobs.filter(canVary) ?? [];
    const x = axes.find(({ name }) => name === chosen.x) ?? axes[0];
    const kinds = usable.map(({ name }) => name);
    if (!kind || !x) return { kinds };
    const others = chosen.y === NONE ? [] : axes.filter((knob) => knob !== x);
    const y = others.find(({ name }) => name === chosen.y) ?? others[0];
    const settings = new Map(
      [...moved].filter(([name, value]) =>
        kind.knobs.some((knob) => knob.name === name && admits(knob, value)),
      ),
    );
    const slice: Slice = {
      kind: kind.name,
      knobs: kind.knobs,
      settings,
      x: varied(x),
      y: y && varied(y),
    };
    return { kinds, slice };
  }, [checked, origin, chosen, moved]);

  const request = useMemo(() => slice && question(slice), [slice]);
  const job = useJob("map", game, isCurrent && request ? request : null, {
    patient: true,
    tag: slice,
  });
  // The reply may lag behind the sliders, so it is drawn with the slice that it was asked for.
  const drawn = job.tag;
  const table = useMemo(
    () => job.result && drawn && reshaped(job.result, drawn),
    [job.result, drawn],
  );

  if (!checked || (!isCurrent && opened.phase !== "running" && opened.phase !== "done")) {
    return <Hint>The map appears once the game is solved.</Hint>;
  }
  if (!slice)
    return <Hint>A map shows positions by their fields. None here has a number to vary.</Hint>;

  const placeOf = (cell: number): string | undefined => {
    if (!table || !drawn) return undefined;
    const width = table.x.values.length;
    return placeAt(drawn, table.x.values[cell % width], table.y?.values[Math.floor(cell / width)]);
  };
  const pick = (cell: number): void => {
    setClicked({ cell, at: placeOf(cell) });
    onOpen(placeOf(cell));
  };
  // Until a slider moves, the open position lies in the slice, where its own values are on the axes.
  const isInSlice =
    drawn?.kind === origin?.name &&
    drawn?.knobs.every(({ name, initial }) => (drawn.settings.get(name) ?? initial) === initial);
  const [column = -1, row = 0] = [
    table?.x.values.indexOf(drawn?.x.knob.initial ?? ""),
    table?.y?.values.indexOf(drawn?.y?.knob.initial ?? ""),
  ];
  const own =
    isInSlice && column >= 0 && row >= 0 ? row * (table?.x.values.length ?? 0) + column : undefined;
  const isClicked = at !== undefined && at === clicked?.at;
  const picked = !at
    ? undefined
    : isClicked
      ? placeOf(clicked.cell) === at
        ? clicked.cell
        : undefined
      : own;
  const moves = table ? bestMoves(table).length : 0;
  const shown = asked ?? (moves >= 2 && moves <= MOST_MOVES ? "move" : "value");
  const axes = slice.knobs.filter(canVary).map(({ name }): [string, string] => [name, name]);
  const fixed = slice.knobs.filter((knob) => knob !== slice.x.knob && knob !== slice.y?.knob);
  const [x, y = NONE] = [slice.x.knob.name, slice.y?.knob.name];
  return (
    <Frame job={job}>
      <div class="controls">
        {kinds.length > 1 && (
          <Select
            label="Position"
            value={slice.kind}
            options={kinds.map((name) => [name, name])}
            onChange={(kind) => setChosen({ kind })}
          />
        )}
        <Select
          label="Across"
          value={x}
          options={axes}
          onChange={(next) => setChosen({ ...chosen, x: next, y: next === y ? x : y })}
        />
        <Select
          label="Up"
          value={y}
          options={[...axes.filter(([name]) => name !== x), [NONE, "Nothing"]]}
          onChange={(next) => setChosen({ ...chosen, x, y: next })}
        />
        <Select
          label="Colour by"
          value={shown}
          options={[
            ["move", "Best move"],
            ["value", "Value"],
          ]}
          onChange={(next) => setAsked(next as Shown)}
        />
        {fixed.map((knob) => (
          <Slider
            key={knob.name}
            knob={knob}
            value={slice.settings.get(knob.name) ?? knob.initial}
            onChange={(value) => {
              // What is on show keeps its kind of colours, whatever the other slices hold.
              if (drawn === slice) setAsked(shown);
              setMoved(new Map(moved).set(knob.name, value));
            }}
          />
        ))}
      </div>
      <Status job={job} />
      {table && !table.y && <Curves table={table} />}
      {table && drawn && <Grid table={table} shown={shown} picked={picked} onPick={pick} />}
      {at && opened.result && <Choices answer={opened.result} onOpen={onOpen} />}
    </Frame>
  );
}
