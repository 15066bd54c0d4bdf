// The sheets in the browser's storage: a setup for each built-in game, and any number of drafts.
//
// Every write goes through `put`, which first moves to the history whatever the write would lose.

import type { BuiltIn } from "./api";
import { isRecord } from "./datum";
import { archive } from "./history";
import { isEqual, isSameSetup, isSheet, loss } from "./sheet";
import type { Sheet, Step } from "./sheet";
import { keys, newKey, recall, store } from "./storage";

const DRAFT = "draft.";
const SETUP = "setup.";
/** A setup in its first format, which is the values alone. It is moved when it is next written. */
const BARE_SETUP = "parameters.";
const CURRENT = "current";
/** To remove more of the rules than this at once is no small step. */
const MOST_CHARACTERS_TYPED_OVER = 80;

/** A sheet as it is after a write, and whether the browser has stored everything. */
export interface Written {
  sheet: Sheet;
  isStored: boolean;
}

/** The sheet and the small step that last left a version. More of that step leave no other. */
let run: string | undefined;

export function keyOf({ draft, name }: Sheet): string {
  return draft ?? SETUP + name;
}

export function asNewDraft(sheet: Sheet): Sheet {
  return { ...sheet, draft: newKey(DRAFT) };
}

/** What the storage holds in the place of `sheet`. A setup has the rules that `sheet` has. */
export function stored(sheet: Sheet): Sheet | undefined {
  const [{ name, rules, draft }, own] = [sheet, recall("localStorage", keyOf(sheet))];
  if (draft) return isSheet(own) ? own : undefined;
  // An edit of the rules makes a draft, so another text is another release's, with its own defaults.
  if (isSheet(own)) return own.rules === rules ? own : { ...own, rules, defaults: undefined };
  const bare = recall("localStorage", BARE_SETUP + name);
  return isRecord(bare) ? { name, rules, parameters: bare as Sheet["parameters"] } : undefined;
}

/** Newest first. */
export function drafts(): Sheet[] {
  return keys(DRAFT)
    .map((key) => recall("localStorage", key))
    .filter(isSheet);
}

/** A built-in game, as the user last set it up. */
export function setupOf({ name, rules }: BuiltIn): Sheet {
  const blank = { name, rules, parameters: {} };
  return stored(blank) ?? blank;
}

/** The sheet that this tab last had open, or else any tab. */
export function lastOpen(): Sheet | undefined {
  return [recall("sessionStorage", CURRENT), recall("localStorage", CURRENT)].find(isSheet);
}

function put(sheet: Sheet, step?: Step): boolean {
  const old = stored(sheet);
  const lost = old && loss(old, sheet);
  const own = step && !step.notice ? `${keyOf(sheet)} ${step.name}` : undefined;
  if (step && own !== run) run = undefined;
  let isArchived = true;
  if (lost && (lost.characters > 0 || lost.values || lost.match)) {
    const isSmall = own !== undefined && lost.characters <= MOST_CHARACTERS_TYPED_OVER;
    const isMinor = isSmall || (lost.characters === 0 && !lost.values);
    if (!isSmall || run !== own) isArchived = archive(old, step?.name ?? "a change", isMinor);
    run = own;
  }
  if (!store("localStorage", keyOf(sheet), sheet)) return false;
  if (!sheet.draft) store("localStorage", BARE_SETUP + sheet.name, null);
  return isArchived;
}

function markOpen(sheet: Sheet): void {
  store("sessionStorage", CURRENT, sheet);
  store("localStorage", CURRENT, sheet);
}

/** Makes `sheet` the open one, and stores it in place of any other version of it. */
export function open(sheet: Sheet, step: Step = { name: "opening another version" }): Written {
  run = undefined;
  const isStored = put(sheet, step);
  markOpen(sheet);
  return { sheet, isStored };
}

/**
 * Stores the change of the open sheet from `before` to `after`. It becomes a new draft if it edits
 * the rules of a built-in game, or if it and another tab have both changed the rules or the values.
 * A draft that is edited back into the setup of its built-in game is that setup again.
 */
export function change(before: Sheet, after: Sheet, step?: Step): Written {
  const theirs = stored(before) ?? before;
  const isMine = !isSameSetup(before, after);
  const isTheirs = !isSameSetup(before, theirs);
  let sheet: Sheet = { ...after, changed: Date.now() };
  let merged: Sheet;
  if (isMine && (isTheirs || (!before.draft && before.rules !== after.rules))) {
    merged = sheet = asNewDraft(sheet);
  } else {
    const match = isEqual(before.match, after.match) ? theirs.match : after.match;
    const boxes = { ...theirs.boxes, ...after.boxes };
    merged = { ...(isTheirs ? theirs : sheet), match, boxes, changed: sheet.changed };
  }
  let isStored = put(merged, step);
  const setup = recall("localStorage", SETUP + sheet.name);
  if (before.draft && before.rules !== after.rules && isSheet(setup) && isSameSetup(setup, sheet)) {
    store("localStorage", keyOf(sheet), null);
    sheet = { ...sheet, draft: undefined };
    isStored = put(sheet, step) && isStored;
  }
  markOpen(sheet);
  return { sheet, isStored };
}

/** Moves a draft to the history. It is removed first, as a full storage has no room for both. */
export function discard(sheet: Sheet): void {
  const newest = stored(sheet) ?? sheet;
  store("localStorage", keyOf(sheet), null);
  archive(newest, "deleting the draft", false);
}
