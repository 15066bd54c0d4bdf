// Names and numbers, as the page shows them.

import type { Datum, Move } from "./api";
import { isModel, PROPERTIES_FILE, PROPERTY } from "./model";

const MOST_LETTERS = 36;
export const MOST_IN_TITLE = 50;
/** The name of a new game, until it gets a title of its own. */
export const UNNAMED = "eleven";

const OWN_LABELS = new Map([
  [PROPERTY, "property"],
  [PROPERTIES_FILE, "file of properties"],
]);

export function capitalised(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** An author's name as a label: `special_attack` is "Special attack", and `hp` is "HP". */
export function label(name: string): string {
  return /^[^aeiouy\W\d]{2,3}$/.test(name)
    ? name.toUpperCase()
    : capitalised(OWN_LABELS.get(name) ?? name.replaceAll("_", " "));
}

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

export function duration(seconds: number): string {
  if (seconds < 1) return `${Math.max(1, Math.round(seconds * 1000))} ms`;
  return seconds < 100 ? `${seconds.toPrecision(2)} s` : `${Math.round(seconds / 60)} min`;
}

/** A game's title and what it is about, from a first line such as "# Pig: roll to build a pot." */
export function heading({ name, rules }: { name: string; rules: string }): [string, string] {
  const summary = /^(?:#+|\/\/)[ \t]*(.{0,300})/.exec(rules)?.[1] ?? "";
  const [, title, rest] = /^([^:]{1,50}): (.*)/.exec(summary) ?? [];
  return [title ?? label(name), capitalised(rest ?? summary)];
}

/** `rules` with `title` in their first line. */
export function retitled(rules: string, title: string): string {
  const [first, summary] = /^(?:#+|\/\/)[ \t]*(?:[^:\n]{1,50}: )?(.*)/.exec(rules) ?? [];
  return `${isModel(rules) ? "//" : "#"} ${title}: ${summary ?? "\n"}${rules.slice(first?.length)}`;
}

/** A title as the name of a file, without its ending. */
export function fileStem(title: string): string {
  const words = title.toLowerCase().match(/[\p{L}\p{N}]+/gu);
  return words?.join("_") ?? "game";
}

export function share(weight: number): string {
  const rounded = Number((weight * 100).toPrecision(4));
  return rounded === 100 && weight < 1 ? "almost 100 %" : `${rounded} %`;
}

/** The move to play, or the mix of them. */
export function advice(moves: Move[], form: "name" | "words" = "words"): string {
  const played = moves.filter((move) => move.weight > 0);
  const each = played.map((it) => (it.weight < 1 ? `${it[form]} ${share(it.weight)}` : it[form]));
  return each.join(", ");
}

/** The bounds of a value, such as "between 0.1 and 0.2", unless they are one number. */
export function bounded(range: string): string {
  return range.replace(/^between (\S+) and \1$/, "exactly $1");
}

/** `red.moves[0].power` as "red moves 1 power". */
export function spoken(path: string): string {
  const numbered = path.replace(/\[(\d+)\]/g, (_, place: string) => ` ${Number(place) + 1}`);
  return OWN_LABELS.get(path) ?? numbered.replace(/[._]/g, " ");
}

export function moment(time: number): string {
  return new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
}

/** A value as `-p` takes it. */
export function spelled(value: Datum): string {
  return typeof value === "string" ? value : JSON.stringify(value);
}

/** A parameter and the start of its value, as in `level = 60`. */
export function setting([name, value]: [string, Datum]): string {
  const text = spelled(value).replaceAll('"', "").replace(/[,:]/g, "$& ");
  const letters = Array.from(text.slice(0, 4 * MOST_LETTERS));
  return `${name} = ${letters.length > MOST_LETTERS ? `${letters.slice(0, MOST_LETTERS).join("")}…` : text}`;
}
