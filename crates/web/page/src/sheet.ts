// A sheet is one game with all that the user has entered for it.

import type { Entry, Game, Parameter, Seating, Values } from "./api";
import { isRecord, part } from "./datum";

export interface Named extends Game {
  name: string;
}

/** A game in Play, as `/api/play` takes it. It has its own rules, so it outlasts an edit. */
export interface Match extends Game, Seating {
  at?: string;
  seed: number;
  entries: Entry[];
  /** Whether it is for `/api/deal`. */
  has_secrets?: boolean;
}

export function newSeed(): number {
  return crypto.getRandomValues(new Uint32Array(1))[0] ?? 0;
}

export interface Sheet extends Named {
  /** Its key among the drafts. Without one, it is the user's setup of the built-in game `name`. */
  draft?: string;
  /** Values that are not in force, as the rules lack their parameter or have changed its default. */
  aside?: Values;
  /** For each value, the `signature` of the default that it was set in place of. */
  defaults?: Record<string, string>;
  match?: Match;
  /** The texts in the views' boxes, by the names of the boxes. */
  boxes?: Record<string, string>;
  /** When it was last changed, in milliseconds since 1970. */
  changed?: number;
}

/** What the user did to a sheet. */
export interface Step {
  /** Completes "Before …", as in "resetting red". */
  name: string;
  /** The notice that offers to undo it. A step without one is small, like a keystroke. */
  notice?: string;
}

/** Changes the open sheet. Only what overwrites nothing of value may come without a step. */
export type Change = (update: (sheet: Sheet) => Sheet, step?: Step) => void;

function isGame(value: unknown): value is Game & Record<string, unknown> {
  return isRecord(value) && typeof value.rules === "string" && isRecord(value.parameters);
}

export function isSheet(value: unknown): value is Sheet {
  if (!isGame(value) || typeof value.name !== "string") return false;
  const { match } = value;
  return match === undefined || (isGame(match) && Array.isArray(match.entries));
}

export function isEqual(a: unknown, b: unknown): boolean {
  if (Array.isArray(a) && Array.isArray(b)) {
    return a.length === b.length && a.every((item, place) => isEqual(item, b[place]));
  }
  if (!isRecord(a) || !isRecord(b)) return a === b;
  return Object.keys({ ...a, ...b }).every((name) => isEqual(part(a, name), part(b, name)));
}

/** Every value that the user has set, in force or not. */
export function allValues({ parameters, aside }: Sheet): Values {
  return { ...aside, ...parameters };
}

export function hasValues(sheet: Sheet): boolean {
  return Object.keys(allValues(sheet)).length > 0;
}

export function isSameSetup(a: Sheet, b: Sheet): boolean {
  return a.rules === b.rules && isEqual(allValues(a), allValues(b));
}

/** What a sheet holds and its successor lacks. */
export interface Loss {
  /** How many characters of the rules. */
  characters: number;
  values: boolean;
  match: boolean;
}

export function loss(old: Sheet, next: Sheet): Loss {
  const [before, after] = [old.rules, next.rules];
  const most = Math.min(before.length, after.length);
  let [head, tail] = [0, 0];
  while (head < most && before[head] === after[head]) head++;
  while (head + tail < most && before.at(-1 - tail) === after.at(-1 - tail)) tail++;

  const values = allValues(next);
  const entries = old.match?.entries ?? [];
  const goesOn = isEqual(old.match, {
    ...next.match,
    entries: next.match?.entries.slice(0, entries.length),
  });
  return {
    characters: before.length - head - tail,
    values: Object.entries(allValues(old)).some(([name, it]) => !isEqual(it, part(values, name))),
    match: entries.length > 0 && !goesOn,
  };
}

/** Tells one default of a parameter from another. */
function signature(defaults: Parameter[] | undefined, name: string): string | undefined {
  const own = defaults?.find((it) => it.name === name);
  return own && JSON.stringify([own.type?.kind, own.value]);
}

function without<T>(record: Record<string, T> | undefined, name: string): Record<string, T> {
  return Object.fromEntries(Object.entries(record ?? {}).filter(([other]) => other !== name));
}

export function withoutValue(sheet: Sheet, name: string): Sheet {
  const [aside, defaults] = [without(sheet.aside, name), without(sheet.defaults, name)];
  return { ...sheet, parameters: without(sheet.parameters, name), aside, defaults };
}

/** `sheet` with a value in force, in place of its parameter's default among `defaults`. */
export function withValue(
  sheet: Sheet,
  [name, value]: [string, Values[string]],
  defaults?: Parameter[],
): Sheet {
  const [rest, own] = [withoutValue(sheet, name), signature(defaults, name)];
  const parameters = { ...sheet.parameters, [name]: value };
  return { ...rest, parameters, defaults: own ? { ...rest.defaults, [name]: own } : rest.defaults };
}

/**
 * `sheet` under rules with these `defaults`. A value is in force while its parameter has the default
 * that the value replaced. So an edit of the rules wins, and undoing the edit brings the value back.
 */
export function reconciled(sheet: Sheet, defaults: Parameter[]): Sheet {
  const each = Object.entries(allValues(sheet)).map(([name, value]) => {
    const now = signature(defaults, name);
    const replaced = part(sheet.defaults ?? {}, name) ?? now;
    return { name, value, replaced, isInForce: now !== undefined && now === replaced };
  });
  const values = (isInForce: boolean): Values =>
    Object.fromEntries(
      each.filter((it) => it.isInForce === isInForce).map(({ name, value }) => [name, value]),
    );
  const next = {
    ...sheet,
    parameters: values(true),
    aside: values(false),
    defaults: Object.fromEntries(
      each.flatMap((it) => (it.replaced ? [[it.name, it.replaced]] : [])),
    ),
  };
  return each.length === 0 || isEqual(next, sheet) ? sheet : next;
}
