// Finds the sheet for a link, a file or a new page. None of them overwrites another sheet's work.

import type { BuiltIn } from "./api";
import { archive } from "./history";
import { linked } from "./link";
import { allValues, hasValues, isEqual, isSameSetup } from "./sheet";
import type { Named, Sheet } from "./sheet";
import { asNewDraft, drafts, lastOpen, open, setupOf, stored } from "./sheets";
import { UNNAMED } from "./words";

export interface Opening {
  sheet: Sheet;
  /** Something to tell the user. */
  notice?: string;
}

export const STARTER: Named = {
  name: UNNAMED,
  parameters: {},
  rules: `# Eleven: roll as often as you dare without passing the limit. Then beat two dice.
param limit = 11

position turn(total: 0 to limit) {
    choose {
        roll {
            let next = total + d6
            if next > limit { lose }
            goto turn(next)
        }
        stand { if total > 2d6 { win } else { lose } }
    }
}

start turn(0)
`,
};

/** As the editor has them. */
function withPlainLineEnds(rules: string): string {
  return rules.replace(/\r\n?/g, "\n");
}

/** The sheets that have these rules: `current`, and then the others from the latest change back. */
function sheetsWith(rules: string, games: BuiltIn[], current?: Sheet): Sheet[] {
  const all = [...games.map(setupOf), ...drafts()];
  all.sort((a, b) => (b.changed ?? 0) - (a.changed ?? 0));
  const own = current ? [stored(current) ?? current] : [];
  return [...own, ...all].filter((sheet) => sheet.rules === rules);
}

/** The sheet that has just these rules and values, or a setup that has none yet, or a new draft. */
export function sheetFor(game: Named, games: BuiltIn[], current?: Sheet): Opening {
  const [rules, { name, parameters }] = [withPlainLineEnds(game.rules), game];
  const alike = sheetsWith(rules, games, current);
  const same = alike.find((it) =>
    [it.parameters, allValues(it)].some((own) => isEqual(own, parameters)),
  );
  if (same) return { sheet: same };
  const unused = alike.find((it) => !it.draft && !hasValues(it));
  if (unused) return { sheet: { ...unused, parameters, changed: Date.now() } };
  const notice = "This has opened as a new draft. Your own values for these rules are under Games.";
  const sheet = asNewDraft({ name, rules, parameters, changed: Date.now() });
  return { sheet, notice: alike.some(hasValues) ? notice : undefined };
}

/** The sheet for rules that say nothing of values: one that has these rules, with its values. */
export function sheetForRules(
  name: string,
  text: string,
  games: BuiltIn[],
  current: Sheet,
): Opening {
  const [sheet] = sheetsWith(withPlainLineEnds(text), games, current);
  if (!sheet) return sheetFor({ name, rules: text, parameters: {} }, games);
  const notice = "You have had these rules open before. The form has the values that you set then.";
  return { sheet, notice: hasValues(sheet) ? notice : undefined };
}

/** The game in the address, if there is one. `otherwise` stays if the link is damaged. */
export async function linkedSheet(games: BuiltIn[], otherwise: Opening): Promise<Opening> {
  try {
    const game = await linked(games);
    return game ? sheetFor(game, games, otherwise.sheet) : otherwise;
  } catch {
    const notice = "This link is damaged, too large, or names no built-in game. It was not opened.";
    return { sheet: otherwise.sheet, notice };
  }
}

/** A stored sheet in this release: a setup has today's rules, or is a draft if its game is gone. */
export function upToDate(sheet: Sheet, games: BuiltIn[]): Sheet {
  if (sheet.draft) return sheet;
  const rules = games.find((game) => game.name === sheet.name)?.rules;
  if (rules === undefined) return asNewDraft(sheet);
  return rules === sheet.rules ? sheet : { ...sheet, rules, defaults: undefined };
}

/** The newest version of `last`, which a tab had open. The other version goes to the history. */
function resumed(last: Sheet, games: BuiltIn[]): Opening {
  const newest = stored(last);
  // The tab's own is the newer if the storage was full.
  if (!newest || (last.changed ?? 0) > (newest.changed ?? 0)) return { sheet: last };
  if (isSameSetup(last, newest)) return { sheet: newest };
  // The first format kept a link's values only here, beside the setup of its built-in game.
  if (!last.draft && !last.changed && !newest.changed)
    return { sheet: sheetFor(last, games).sheet };
  if (!last.draft && !hasValues(last)) return { sheet: newest };
  archive(last, "a change in another tab", false);
  return {
    sheet: newest,
    notice: "Another tab has changed this game. This tab's version is in History.",
  };
}

/** What the page opens with: a link, or this tab's last game, or any tab's, or an example. */
export async function firstSheet(games: BuiltIn[]): Promise<Opening> {
  const [last, example] = [lastOpen(), games.find((game) => game.name === "conquest")];
  const usual = last
    ? resumed(upToDate(last, games), games)
    : { sheet: example ? setupOf(example) : sheetFor(STARTER, games).sheet };
  if (last) open(usual.sheet);
  return linkedSheet(games, usual);
}
