// The dialog that lists the built-in games and the user's drafts.

import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { BuiltIn } from "../api";
import { sheetFor, STARTER } from "../opening";
import type { Opening } from "../opening";
import type { Sheet } from "../sheet";
import { discard, drafts, keyOf, setupOf, stored } from "../sheets";
import { heading } from "../words";
import { Card } from "./card";
import { Dialog } from "./dialog";

interface Props {
  games: BuiltIn[];
  current: Sheet;
  onOpen: (opening: Opening) => void;
  onClose: () => void;
}

/** What tells a draft of a built-in game from the others: its first line that the game lacks. */
function edit({ name, rules }: Sheet, games: BuiltIn[]): string | undefined {
  const original = games.find((game) => game.name === name)?.rules;
  if (original === undefined || original === rules) return undefined;
  if (heading({ name, rules })[0] !== heading({ name, rules: original })[0]) return undefined;
  const [own, usual] = [rules.split("\n"), original.split("\n")];
  const known = new Set(usual);
  const added = own.findIndex((line) => !known.has(line));
  if (added >= 0) return `Line ${added + 1}: ${own[added]?.trim().slice(0, 80) ?? ""}`;
  return `Changed from line ${usual.findIndex((line, place) => line !== own[place]) + 1 || own.length}`;
}

export function Gallery({ games, current, onOpen, onClose }: Props): JSX.Element {
  const [own, setOwn] = useState(drafts);
  const remove = (sheet: Sheet): void => {
    if (!confirm(`Delete your draft of ${heading(sheet)[0]}?`)) return;
    discard(sheet);
    setOwn(drafts());
  };
  const card = (sheet: Sheet, close: () => void): JSX.Element => {
    const isOpen = keyOf(sheet) === keyOf(current);
    return (
      <Card
        key={keyOf(sheet)}
        sheet={sheet}
        caption={edit(sheet, games)}
        time={sheet.draft ? sheet.changed : undefined}
        isOpen={isOpen}
        onOpen={() => {
          close();
          // Another tab may have changed it since this list was made.
          const newest = stored(sheet) ?? sheet;
          const isBehind = (newest.changed ?? 0) < (current.changed ?? 0);
          if (!isOpen || !isBehind) onOpen({ sheet: newest });
        }}
        onDelete={sheet.draft && !isOpen ? () => remove(sheet) : undefined}
      />
    );
  };
  const writeNew = (close: () => void): JSX.Element => (
    <button
      type="button"
      class="primary"
      onClick={() => {
        close();
        onOpen(sheetFor(STARTER, games));
      }}
    >
      Write your own
    </button>
  );
  return (
    <Dialog title="Games" action={writeNew} onClose={onClose}>
      {(close) => (
        <>
          {own.length > 0 && (
            <>
              <h3>Your drafts, kept in this browser</h3>
              <ul aria-label="Drafts">{own.map((sheet) => card(sheet, close))}</ul>
            </>
          )}
          <h3>Built in</h3>
          <ul aria-label="Built in">{games.map((game) => card(setupOf(game), close))}</ul>
          <a href="licences.txt" target="_blank">
            Licences
          </a>
        </>
      )}
    </Dialog>
  );
}
