// Files of rules and of values on the user's own machine. The browser reads and writes them, and
// the solver sees only their text.

import type { Values } from "./api";
import { ask } from "./client";
import { isModel } from "./model";
import type { Named } from "./sheet";
import { fileStem, heading, UNNAMED } from "./words";

/** The most that a rules file may hold, as in the language. */
export const MOST_BYTES = 1 << 20;

interface Read<T> {
  name: string;
  content: T;
  /** A sentence for the user, if some of the file was not text. */
  warning?: string;
}

/** Decodes as the command line does: by the byte-order mark, or else as UTF-8. */
async function readText(file: File): Promise<Read<string>> {
  const { name } = file;
  if (file.size > MOST_BYTES) throw new Error(`${name} is larger than the limit of 1 MiB.`);
  const bytes = new Uint8Array(await file.arrayBuffer());
  const mark = bytes.subarray(0, 2).join();
  const encoding = mark === "255,254" ? "utf-16le" : mark === "254,255" ? "utf-16be" : "utf-8";
  const content = new TextDecoder(encoding).decode(bytes);
  if (content.includes("\0")) throw new Error(`${name} is not a text file.`);
  const warning = `Some bytes of ${name} cannot be read, and show as \ufffd. Save it as UTF-8.`;
  return { name, content, warning: content.includes("\ufffd") ? warning : undefined };
}

/** What a file holds: by the ending of its name, or else by its text. */
function kindOf({ name, content }: Read<string>): "rules" | "values" | "properties" {
  if (/\.(json|toml)$/i.test(name)) return "values";
  if (/\.(props|pctl|csl)$/i.test(name)) return "properties";
  if (/\.game$/i.test(name) || /^[ \t]*position[ \t]+\w/m.test(content) || isModel(content)) {
    return "rules";
  }
  const start = content.slice(0, 1 << 14);
  if (/^\s*\{|^([ \t]*(#.*)?\r?\n)*[ \t]*(\[+[a-zA-Z_][\w.]*\]|\w+[ \t]*=(?!\s*\?))/.test(start)) {
    return "values";
  }
  return /=\s*\?\s*\[/.test(start) ? "properties" : "rules";
}

/** The values in a parameter file, as the command reads them. */
async function readValues({ name, content }: Read<string>): Promise<Read<Values>> {
  const { result, failure } = await ask("values", JSON.stringify({ rules: content, name }));
  if (result) return { name, content: result.values };
  const { message, line } = failure.error;
  throw new Error(`${name} is not a file of values: ${message}${line ? `, on line ${line}` : ""}.`);
}

export interface Opened {
  rules?: Read<string>;
  values?: Read<Values>;
  properties?: Read<string>;
}

/** Reads up to one file of each kind. A PRISM model counts as rules. Throws a sentence for the user. */
export async function readFiles(files: File[]): Promise<Opened> {
  const texts = await Promise.all(files.map(readText));
  const [rules, values, properties] = ["rules", "values", "properties"].map((kind) => {
    const [first, second] = texts.filter((it) => kindOf(it) === kind);
    if (second) throw new Error("Open one file of rules, one of values, or one of each.");
    return first;
  });
  if (values?.warning) throw new Error(values.warning);
  return { rules, values: values && (await readValues(values)), properties };
}

function download(name: string, text: string): string {
  const anchor = document.createElement("a");
  anchor.href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  anchor.download = name;
  anchor.click();
  URL.revokeObjectURL(anchor.href);
  return name;
}

function stem(game: Named): string {
  return game.name === UNNAMED ? fileStem(heading(game)[0]) : game.name;
}

export function rulesFile(game: Named): string {
  return `${stem(game)}.${isModel(game.rules) ? "prism" : "game"}`;
}

export function valuesFile(game: Named): string {
  return `${stem(game)}.json`;
}

/** Gives the name of the file. */
export function saveRules(game: Named): string {
  return download(rulesFile(game), game.rules);
}

/** Writes a file that `--params` reads too, and gives its name. */
export function saveValues(game: Named): string {
  return download(valuesFile(game), `${JSON.stringify(game.parameters, null, 2)}\n`);
}
