// A position of a game at the table.

import type { JSX } from "preact";
import type { Scene } from "../api";

/** A label of the rules. Its indented lines are rows of a grid, so their columns must line up. */
export function Lines({ text }: { text: string }): JSX.Element {
  return (
    <>
      {text.split("\n").map((line) => (
        <span class={line.startsWith("  ") ? "line row" : "line"}>{line}</span>
      ))}
    </>
  );
}

/** In the words of the rules, or else by its fields. */
export function Position({ place, label, is_theirs }: Scene): JSX.Element {
  if (label) return <Lines text={label} />;
  return (
    <>
      <code>{place}</code>
      {is_theirs && ", as the opponent sees it"}
    </>
  );
}
