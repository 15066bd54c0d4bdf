// The command that solves the open game, for when it is too large for the browser.

import { createContext } from "preact";
import type { BuiltIn } from "./api";
import { rulesFile, valuesFile } from "./files";
import { PROPERTIES_FILE, PROPERTY } from "./model";
import type { Named } from "./sheet";
import { spelled } from "./words";

/** With longer values than this, the command names their file. */
const MOST_LETTERS = 300;

export interface Command {
  line: string;
  /** Whether it names a file that Save writes. */
  needsFiles: boolean;
}

export const CommandContext = createContext<Command | undefined>(undefined);

/** `word` as one argument of a POSIX shell. */
export function quoted(word: string): string {
  return /^[\w.,=/+-]+$/.test(word) ? word : `'${word.replaceAll("'", String.raw`'\''`)}'`;
}

export function commandFor(game: Named, builtIn?: BuiltIn, at?: string): Command {
  const values = Object.entries(game.parameters).flatMap(([name, value]) =>
    name === PROPERTY ? [name, spelled(value)] : ["-p", `${name}=${spelled(value)}`],
  );
  const isLong = values.join().length > MOST_LETTERS || PROPERTIES_FILE in game.parameters;
  const words = [
    builtIn?.name ?? rulesFile(game).replace(/^-/, "./-"),
    ...(isLong ? [`--params=${valuesFile(game)}`] : values),
    ...(at ? ["--at", at] : []),
  ];
  return {
    line: `bestchance solve ${words.map(quoted).join(" ")}`,
    needsFiles: isLong || !builtIn,
  };
}
