// The title of the open game, and the means to rename a draft.

import type { JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Change, Sheet } from "../sheet";
import { fileStem, heading, MOST_IN_TITLE, retitled } from "../words";

export function Title({ sheet, onChange }: { sheet: Sheet; onChange: Change }): JSX.Element {
  const [title, about] = heading(sheet);
  const [typed, setTyped] = useState<string>();
  const top = useRef<HTMLDivElement>(null);
  const hasRenamed = useRef(false);
  const isRenaming = typed !== undefined;
  useLayoutEffect(() => {
    if (hasRenamed.current) top.current?.querySelector<HTMLElement>("input, button")?.focus();
    hasRenamed.current = true;
  }, [isRenaming]);

  const rename = (event: Event): void => {
    event.preventDefault();
    const next = typed?.replaceAll(":", " ").trim();
    setTyped(undefined);
    if (!next || next === title) return;
    onChange((sheet) => ({ ...sheet, name: fileStem(next), rules: retitled(sheet.rules, next) }), {
      name: "renaming",
    });
  };
  return (
    <div class="about" ref={top}>
      {isRenaming ? (
        <form class="controls" onSubmit={rename}>
          <input
            type="text"
            class="grow"
            aria-label="Title"
            maxLength={MOST_IN_TITLE}
            value={typed}
            onInput={(event) => setTyped(event.currentTarget.value)}
            onKeyDown={({ key }) => key === "Escape" && setTyped(undefined)}
          />
          <button type="submit">Rename</button>
        </form>
      ) : (
        <div class="title">
          <h1>{title}</h1>
          {sheet.draft && (
            <button type="button" class="link" onClick={() => setTyped(title)}>
              Rename
            </button>
          )}
        </div>
      )}
      {about && <p>{about}</p>}
    </div>
  );
}
