// A slice of a game: one kind of position, with one or two of its numbers varied and the rest fixed.

import type { Field, Place, PositionKind, Table } from "../api";
import { isEqual } from "../sheet";

/** The most values on an axis. A longer range is sampled in even steps. */
const MOST_VALUES = 128;
/** A longer list is typed whole. */
const MOST_ITEMS = 16;
/** How far a field without a range is shown, at least. */
const OPEN_RANGE = 20;

/** One thing about a position that can be set: a field, one or all of its items, or a roll that was seen. */
export interface Knob {
  /** As it is shown, such as `theirs[0]`. */
  name: string;
  /** The field or the roll that it belongs to. */
  owner: string;
  role: "field" | "item" | "items" | "seen";
  initial: string;
  /** Its least and greatest number, or place among `words`. Without these it is typed. */
  range?: [number, number];
  words?: string[];
}

/** A knob on an axis, with its values. The server knows those of a roll. */
export interface Varied {
  knob: Knob;
  values?: string[];
}

export interface Slice {
  kind: string;
  knobs: Knob[];
  /** The value of each knob, by its name. */
  settings: Map<string, string>;
  x: Varied;
  y?: Varied;
}

function rangeOf({ range, words }: Field, initial: string): [number, number] | undefined {
  if (words) return [0, words.length - 1];
  const size = Math.max(OPEN_RANGE, 2 * Math.abs(Number(initial)));
  const [low, high] = range
    ? [Number(range[0]), Number(range[1])]
    : [Number(initial) < 0 ? -size : 0, size];
  return [low, high, high - low].every(Number.isSafeInteger) && low <= high
    ? [low, high]
    : undefined;
}

/** The items of the field of `origin` that is declared just as `field` is. */
function itemsLike(field: Field, origin: Place, kinds: PositionKind[]): string[] | undefined {
  const fields = kinds.find(({ name }) => name === origin.name)?.fields ?? [];
  return origin.fields[fields.findIndex((it) => isEqual(it, field))];
}

/** The knobs of `kind`, which is one of `kinds`. They start as in `origin`, and else at their least. */
export function knobsOf(kind: PositionKind, kinds: PositionKind[], origin?: Place | null): Knob[] {
  const own = origin?.name === kind.name ? origin : undefined;
  const fields = kind.fields.flatMap((field): Knob[] => {
    const { name, sequence, length, words } = field;
    const least = words?.[0] ?? field.range?.[0] ?? "0";
    const items =
      (origin && itemsLike(field, origin, kinds)) ??
      Array<string>(sequence ? (length ?? 0) : 1).fill(least);
    if (sequence && (!length || length > MOST_ITEMS)) {
      return [{ name, owner: name, role: "items", initial: `[${items.join(", ")}]` }];
    }
    return items.map((initial, index) => ({
      name: sequence ? `${name}[${index}]` : name,
      owner: name,
      role: sequence ? "item" : "field",
      initial,
      range: rangeOf(field, initial),
      words: words ?? undefined,
    }));
  });
  const seen = (own?.seen ?? []).map(({ name, value }): Knob => ({
    name,
    owner: name,
    role: "seen",
    initial: value,
  }));
  return [...fields, ...seen];
}

export function canVary(knob: Knob): boolean {
  return knob.range !== undefined || knob.role === "seen";
}

export function valueAt({ words }: Knob, place: number): string {
  return words?.[place] ?? String(place);
}

export function varied(knob: Knob): Varied {
  if (!knob.range) return { knob };
  const [low, high] = knob.range;
  const step = Math.ceil((high - low + 1) / MOST_VALUES);
  const length = Math.floor((high - low) / step) + 1;
  return { knob, values: Array.from({ length }, (_, place) => valueAt(knob, low + place * step)) };
}

/** The text of the field or roll `owner`, with the axes at these values. */
function spelled(
  { knobs, settings, x, y }: Slice,
  owner: string,
  across?: string,
  up?: string,
): string {
  const own = knobs.filter((knob) => knob.owner === owner);
  const items = own.map((knob) => {
    const onAxis = knob === x.knob ? across : knob === y?.knob ? up : undefined;
    return onAxis ?? settings.get(knob.name) ?? knob.initial;
  });
  const [role, text] = [own[0]?.role, items.join(", ")];
  const isBare = role === "items" && !/^\s*[[{]/.test(text) && !text.includes(" to ");
  return role === "item" || isBare ? `[${text}]` : text;
}

/** The position with the axes at these values, as `at` takes it. */
export function placeAt(slice: Slice, across?: string, up?: string): string {
  const named = (isSeen: boolean): string[] => {
    const owners = slice.knobs
      .filter(({ role }) => (role === "seen") === isSeen)
      .map(({ owner }) => owner);
    return [...new Set(owners)].map((owner) => `${owner}=${spelled(slice, owner, across, up)}`);
  };
  return [`${slice.kind}(${named(false).join(", ")})`, ...named(true)].join(" ");
}

/** The request for `slice`. Two items of one field make a single axis, with a row after a row. */
export function question(slice: Slice): { at: string; x: string; y?: string } {
  const { x, y } = slice;
  const at = placeAt(slice);
  const axis = ({ knob: { owner }, values }: Varied, text: (value: string) => string): string =>
    values ? `${owner}=${values.map(text).join()}` : owner;
  const row = (up?: string) => (across: string) => spelled(slice, x.knob.owner, across, up);
  if (y?.knob.owner === x.knob.owner) {
    return { at, x: axis(y, (up) => (x.values ?? []).map(row(up)).join()) };
  }
  return {
    at,
    x: axis(x, row()),
    y: y && axis(y, (up) => spelled(slice, y.knob.owner, undefined, up)),
  };
}

/** The reply to `question(slice)`, with the knobs as its axes. */
export function reshaped(table: Table, { x, y }: Slice): Table {
  return {
    ...table,
    x: { name: x.knob.name, values: x.values ?? table.x.values },
    y: y ? { name: y.knob.name, values: y.values ?? table.y?.values ?? [] } : null,
  };
}
