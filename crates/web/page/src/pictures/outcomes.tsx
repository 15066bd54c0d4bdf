// How a game ends under best play: its results, its length, and the spread of a score or a field.

import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Checked, Distribution, Stats } from "../api";
import { useBoxes } from "../boxes";
import { useJob } from "../job";
import { Sentence, Status } from "../views/status";
import { Frame, Hint, Tiles } from "../views/view";
import type { View } from "../views/view";
import { capitalised } from "../words";
import { Bars } from "./bars";
import { Chances } from "./chances";

function Figures({ stats, players }: { stats: Stats; players: string[] }): JSX.Element {
  const { results, endless, distribution } = stats;
  const early = distribution?.note ? `, ${distribution.when}` : "";
  const [first = "", second] = players;
  return (
    <Tiles
      figures={[
        [second ? `${capitalised(first)} wins` : "Win", results?.win.text],
        ["Draw", results?.draw.upper !== 0 && results?.draw.text],
        [second ? `${capitalised(second)} wins` : "Loss", results?.loss.text],
        ["Never ends", endless.upper !== 0 && endless.text],
        [`Mean of ${distribution?.of ?? ""}${early}`, distribution?.mean?.text],
        ["Deviation", distribution?.deviation?.text],
        ["Median", distribution?.median?.text],
      ]}
    />
  );
}

/** The rows may be thousands, so they are made only when they are looked at. */
function Numbers({ outcomes }: Distribution): JSX.Element {
  const [isOpen, setOpen] = useState(false);
  return (
    <details onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>The numbers</summary>
      {isOpen && <Chances outcomes={outcomes} />}
    </details>
  );
}

function Visits({ visits }: Pick<Stats, "visits">): JSX.Element {
  const hasEnds = visits.some(({ only_to_end }) => only_to_end.upper !== 0);
  return (
    <div class="table">
      <table aria-label="Expected visits">
        <thead>
          <tr>
            <th scope="col">Position</th>
            <th scope="col">Expected visits</th>
            {hasEnds && <th scope="col">Of which only to end the game</th>}
          </tr>
        </thead>
        <tbody>
          {visits.map(({ position, count, only_to_end }) => (
            <tr key={position}>
              <th scope="row">
                <code>{position}</code>
              </th>
              <td>{count.text}</td>
              {hasEnds && <td>{only_to_end.text}</td>}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

/** Expressions that any end of the game has a value for: its fields, if all positions have them. */
function suggestions({ positions }: Checked): string[] {
  const kinds = positions.filter(({ fields }) => fields.length > 0);
  const shared = kinds[0]?.fields.filter(({ name }) =>
    kinds.every(({ fields }) => fields.some((field) => field.name === name)),
  );
  return (shared ?? []).map(({ name, sequence, length, words }) =>
    sequence ? `${length === null || words ? "len" : "sum"}(${name})` : name,
  );
}

export function Outcomes({ game, at, checked, isReady }: View): JSX.Element {
  const isScored = checked?.measure === "score";
  const boxes = useBoxes();
  const suggested = checked ? suggestions(checked) : [];
  const of = boxes.text("of") ?? (isScored ? "" : (suggested[0] ?? ""));
  const job = useJob("stats", game, isReady ? { at, of: of || undefined } : null, {
    patient: true,
  });
  if (!checked) return <Hint>The outcomes appear once the rules can be read.</Hint>;
  const stats = job.result;
  return (
    <Frame job={job}>
      <form
        class="controls"
        onSubmit={(event) => {
          event.preventDefault();
          boxes.type("of", (new FormData(event.currentTarget).get("of") as string).trim());
        }}
      >
        <label class="grow">
          At the end of the game, show
          <input
            key={of}
            name="of"
            type="text"
            class="code"
            list="finals"
            defaultValue={of}
            placeholder={isScored ? "the score, or type an expression" : "a field or an expression"}
            autocomplete="off"
            autocapitalize="off"
            spellcheck={false}
          />
        </label>
        <datalist id="finals">
          {suggested.map((text) => (
            <option value={text} />
          ))}
        </datalist>
        <button type="submit">Show</button>
      </form>
      <Status job={job} />
      {stats && <Figures stats={stats} players={checked.players} />}
      {stats?.distribution?.outcomes[0] && <Bars {...stats.distribution} />}
      {stats?.distribution?.outcomes[0] && <Numbers {...stats.distribution} />}
      {stats?.distribution?.note && (
        <p role="note">
          <Sentence text={stats.distribution.note} />
        </p>
      )}
      {stats?.visits[0] && <Visits visits={stats.visits} />}
      {stats && (
        <p class="hint">
          With best play from <code>{stats.place}</code>.
        </p>
      )}
    </Frame>
  );
}
