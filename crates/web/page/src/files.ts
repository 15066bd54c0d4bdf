// Files of rules and of values on the user's own machine. The browser reads and writes them, never
// the server.

import type { Values } from "./api";
import { parseValues } from "./datum";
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

/** What the command reads and the page does not: by the ending of its name, or else by its text. */
const FOREIGN: [ending: RegExp, text: RegExp, sentence: string][] = [
  [
    /\.(prism|nm|pm|sm|smg|csg|props|pctl|csl)$/i,
    /^[ \t]*(dtmc|ctmc|mdp|smg|csg|endmodule)[ \t]*(\/\/.*)?\r?$/m,
    "is for PRISM, which the page does not read. Use the command: bestchance solve.",
  ],
  [
    /\.toml$/i,
    /^([ \t]*(#.*)?\r?\n)*[ \t]*(\[+[a-zA-Z_][\w.]*\]|\w+[ \t]*=)/,
    "is TOML, and the page reads values only as JSON. The command reads both, with --params.",
  ],
];

function refuseForeign({ name, content }: Read<string>): void {
  const hasRules = /\.game$/i.test(name) || /^[ \t]*position[ \t]+\w/m.test(content);
  const start = content.slice(0, 1 << 14);
  const found = FOREIGN.find(
    ([ending, text]) => !hasRules && (ending.test(name) || text.test(start)),
  );
  if (found) throw new Error(`${name} ${found[2]}`);
}

/** Reads rules, a parameter file in JSON, or one of each. Throws a sentence for the user. */
export async function readFiles(
  files: File[],
): Promise<{ rules?: Read<string>; values?: Read<Values> }> {
  const texts = await Promise.all(files.map(readText));
  texts.forEach(refuseForeign);
  const isJson = ({ name, content }: Read<string>): boolean =>
    /\.json$/i.test(name) || /^\s*\{/.test(content);
  const [rules, ...moreRules] = texts.filter((it) => !isJson(it));
  const [values, ...moreValues] = texts.filter(isJson);
  if (moreRules.length + moreValues.length > 0) {
    throw new Error("Open one file of rules, one of values, or one of each.");
  }
  if (values?.warning) throw new Error(values.warning);
  try {
    return { rules, values: values && { ...values, content: parseValues(values.content) } };
  } catch (error) {
    const message = `${values?.name ?? ""} is not a file of values: ${(error as Error).message}.`;
    throw new Error(message, { cause: error });
  }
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

/** Gives the name of the file. */
export function saveRules(game: Named): string {
  return download(`${stem(game)}.game`, game.rules);
}

/** Writes a file that `--params` reads too, and gives its name. */
export function saveValues(game: Named): string {
  return download(`${stem(game)}.json`, `${JSON.stringify(game.parameters, null, 2)}\n`);
}
