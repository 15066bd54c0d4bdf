// Links that hold a game. All of it is after the `#`, so nothing of it is sent anywhere unasked.
//
// A link has `game=NAME` for a built-in game, or else `name=NAME&rules=PACKED`, where the rules are
// in UTF-8, raw deflate and URL-safe base 64. `parameters=JSON` may follow.

import type { BuiltIn } from "./api";
import { parseValues } from "./datum";
import { MOST_BYTES } from "./files";
import type { Named } from "./sheet";

async function pack(text: string): Promise<string> {
  const packed = new Blob([text]).stream().pipeThrough(new CompressionStream("deflate-raw"));
  const bytes = new Uint8Array(await new Response(packed).arrayBuffer());
  const digits = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  return digits.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

async function unpack(digits: string): Promise<string> {
  const binary = atob(digits.replaceAll("-", "+").replaceAll("_", "/"));
  const bytes = Uint8Array.from(binary, (character) => character.charCodeAt(0));
  let size = 0;
  const limit = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, output) {
      size += chunk.length;
      if (size > MOST_BYTES) output.error();
      else output.enqueue(chunk);
    },
  });
  const text = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate-raw"));
  return new Response(text.pipeThrough(limit)).text();
}

export async function linkTo(
  { name, rules, parameters }: Named,
  games: BuiltIn[],
): Promise<string> {
  const builtIn = games.find((game) => game.rules === rules);
  const keys = new URLSearchParams(
    builtIn ? { game: builtIn.name } : { name, rules: await pack(rules) },
  );
  if (Object.keys(parameters).length > 0) keys.set("parameters", JSON.stringify(parameters));
  return `${location.origin}${location.pathname}#${keys.toString()}`;
}

/** The game in the address, if there is one. Throws if it cannot be read. */
export async function linked(games: BuiltIn[]): Promise<Named | undefined> {
  const keys = new URLSearchParams(location.hash.slice(1));
  const [game, packed] = [keys.get("game"), keys.get("rules")];
  if (game === null && packed === null) return undefined;
  const rules =
    packed === null ? games.find((it) => it.name === game)?.rules : await unpack(packed);
  const parameters = parseValues(keys.get("parameters") ?? "{}");
  if (rules === undefined) throw new Error("not a game");
  const name = game ?? keys.get("name") ?? "shared";
  return { name, rules, parameters };
}

/** Takes the link out of the address, once it no longer says what the page shows. */
export function dropLink(): void {
  if (location.hash) history.replaceState(null, "", location.pathname);
}
