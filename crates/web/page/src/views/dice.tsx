// The distribution of any roll, as it is typed.

import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { CommandContext, quoted } from "../command";
import { useJob } from "../job";
import { Bars } from "../pictures/bars";
import { Chances } from "../pictures/chances";
import { recall, store } from "../storage";
import { Dialog } from "./dialog";
import { Sentence, Status } from "./status";
import { Frame, Tiles } from "./view";

const EXAMPLES = ["4d6kh3", "2d20kl1", "2d6+1", "d6!", "4dF", "count(x >= 5 for x in dice(8, 6))"];
const MOST_ROWS = 500;

function Roll(): JSX.Element {
  const [text, setText] = useState(() => {
    const kept = recall("localStorage", "roll");
    return typeof kept === "string" ? kept : "4d6kh3";
  });
  const type = (typed: string): void => {
    setText(typed);
    store("localStorage", "roll", typed);
  };
  const job = useJob("dice", { rules: text, parameters: {} }, text.trim() ? {} : null);
  const rolled = job.phase === "idle" ? undefined : job.result;
  return (
    <Frame job={{ ...job, result: rolled }}>
      <div class="controls">
        <label class="grow">
          Roll
          <input
            type="text"
            class="code"
            value={text}
            onInput={(event) => type(event.currentTarget.value)}
            autofocus
            autocomplete="off"
            autocapitalize="off"
            spellcheck={false}
          />
        </label>
      </div>
      <div class="controls" role="group" aria-label="Examples">
        {EXAMPLES.map((example) => (
          <button type="button" class="bare" onClick={() => type(example)}>
            <code>{example}</code>
          </button>
        ))}
      </div>
      <CommandContext.Provider
        value={{ line: `bestchance dice -- ${quoted(text)}`, needsFiles: false }}
      >
        <Status job={job} />
      </CommandContext.Provider>
      {rolled && (
        <>
          <Tiles
            figures={[
              ["Mean", rolled.mean?.text],
              ["Deviation", rolled.deviation?.text],
              ["Median", rolled.median?.text],
            ]}
          />
          <Bars {...rolled} />
          {rolled.note && (
            <p role="note">
              <Sentence text={rolled.note} />
            </p>
          )}
          {rolled.outcomes.length <= MOST_ROWS && <Chances outcomes={rolled.outcomes} />}
        </>
      )}
    </Frame>
  );
}

export function Dice({ onClose }: { onClose: () => void }): JSX.Element {
  return (
    <Dialog title="Dice" onClose={onClose}>
      {() => <Roll />}
    </Dialog>
  );
}
