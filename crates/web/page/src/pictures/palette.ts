// A colour for every move of a map.

import { COLOURS } from "./chart";

/** Fewer numbers of one move are coloured like other moves. */
const FEWEST_NUMBERS = 3;
const GOLDEN_ANGLE = 137;

/** The largest family of `moves` that differ by one number, as `roll(n=5)` does, in order. */
function numbered(moves: string[]): string[] {
  const families = new Map<string, [number, string][]>();
  for (const move of moves) {
    const [, family, number] = /^([^=]*)=(-?\d+)\)$/.exec(move) ?? [];
    if (family) families.set(family, [...(families.get(family) ?? []), [Number(number), move]]);
  }
  const [largest = []] = [...families.values()].sort((a, b) => b.length - a.length);
  if (largest.length < FEWEST_NUMBERS) return [];
  return largest.sort((a, b) => a[0] - b[0]).map(([, move]) => move);
}

/**
 * Numbered moves lie along a scale from dark blue to light green. Each of the others keeps the colour
 * that it had `before`, as sliders move.
 */
export function recoloured(moves: string[], before: Map<string, string>): Map<string, string> {
  const scaled = numbered(moves);
  const along = scaled.map((move, rank): [string, string] => {
    const share = rank / (scaled.length - 1);
    return [move, `hsl(${250 - 160 * share}, 50%, ${25 + 50 * share}%)`];
  });
  const others = moves.filter((move) => !scaled.includes(move));
  const further = others.map((_, place) => `hsl(${(place * GOLDEN_ANGLE) % 360}, 60%, 60%)`);
  // The first and third colour are too like those of the scale.
  const usual = COLOURS.filter((_, place) => scaled.length === 0 || ![0, 2].includes(place));
  const kept = (move: string): string | undefined => usual.find((it) => it === before.get(move));
  const wasUsed = (colour: string): number => Number([...before.values()].includes(colour));
  const free = usual
    .filter((colour) => !others.some((move) => kept(move) === colour))
    .sort((a, b) => wasUsed(a) - wasUsed(b));
  const now = others.map((move): [string, string] => [
    move,
    kept(move) ?? free.shift() ?? further.shift() ?? "",
  ]);
  const absent = [...before].filter(([move, it]) => free.includes(it) && !moves.includes(move));
  return new Map([...now, ...along, ...absent]);
}
