// Short strategies with their losses, laid out to be printed.

import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Cards, StrategyCard } from "../api";
import { useBoxes } from "../boxes";
import { useJob } from "../job";
import { capitalised, counted } from "../words";
import { Status } from "./status";
import { Frame, Hint, Select, TextBox, Tiles } from "./view";
import type { View } from "./view";

const SIZES = [1, 2, 3, 4, 5, 6, 8, 12, 16, 24, 32];

function Lookup({ name, key, entries }: StrategyCard["tables"][number]): JSX.Element {
  return (
    <div class="table">
      <table aria-label={name}>
        <tbody>
          {[key, name].map((heading, row) => (
            <tr>
              <th scope="row">
                <code>{heading}</code>
              </th>
              {entries.map((entry) => (
                <td>{entry[row]}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

function Printed({ found }: { found: Cards }): JSX.Element {
  return (
    <div class="printed">
      {found.cards.map(({ strategy, numbers, tables, value, loss }) => (
        <article key={strategy}>
          <h3>A card with {counted(numbers, "number")}</h3>
          <pre>{strategy}</pre>
          {tables.map((table) => Lookup(table))}
          <Tiles
            figures={[
              [found.title, value.text],
              ["Best possible", found.optimum.text],
              ["Loss", loss.text],
            ]}
          />
        </article>
      ))}
      {!found.choices_matter && (
        <p role="note">Choices do not matter in this game: every way to play it has this value.</p>
      )}
      {found.choices_matter && found.left_to_best.length > 0 && (
        <p role="note">Left to the best strategy: {found.left_to_best.join(", ")}.</p>
      )}
      {found.cut_short && (
        <p role="note">{capitalised(found.cut_short)}, so a better card may have been missed.</p>
      )}
    </div>
  );
}

function items(text: string | undefined, separator: string): string[] {
  return (text ?? "")
    .split(separator)
    .map((item) => item.trim())
    .filter(Boolean);
}

export function CardView({ game, at, checked, isReady }: View): JSX.Element {
  const boxes = useBoxes();
  const [size, setSize] = useState("");
  const [side, setSide] = useState("first");
  // A search is long, so it starts only on request, and for the game as it then was.
  const subject = JSON.stringify([game, at]);
  const [asked, setAsked] = useState<{ subject: string; question: object }>();
  const question = asked?.subject === subject ? asked.question : null;
  const job = useJob("card", game, question);
  if (!checked) return <Hint>A card can be sought once the rules can be read.</Hint>;
  const [first = "", second] = checked.players;
  const seek = (event: Event): void => {
    event.preventDefault();
    const use = items(boxes.text("card use"), ";");
    const best = items(boxes.text("card best"), ",");
    const whose = second ? side : undefined;
    setAsked({
      subject,
      question: { at, side: whose, size: Number(size) || undefined, use, best },
    });
    if (job.phase !== "done") job.retry();
  };
  return (
    <Frame job={job}>
      <form class="controls" onSubmit={seek}>
        <Select
          label="Numbers on the card"
          value={size}
          options={[
            ["", "A few sizes"],
            ...SIZES.map((it): [string, string] => [`${it}`, `${it}`]),
          ]}
          onChange={setSize}
        />
        {second && (
          <Select
            label="Card for"
            value={side}
            options={[
              ["first", capitalised(first)],
              ["second", capitalised(second)],
            ]}
            onChange={setSide}
          />
        )}
        <TextBox name="card use" label="It may also use" placeholder="expression; expression" />
        <TextBox name="card best" label="Left to the best strategy" placeholder="move, move" />
        <button type="submit" disabled={!isReady}>
          Find a card
        </button>
        {job.phase === "done" && (
          <button type="button" onClick={() => print()}>
            Print
          </button>
        )}
      </form>
      <Status job={job} />
      {job.phase === "done" && job.result && <Printed found={job.result} />}
      {job.phase === "idle" && (
        <p class="hint">
          A card is a strategy of a few lines, with what it loses. Finding one takes far longer than
          the answer did.
        </p>
      )}
    </Frame>
  );
}
