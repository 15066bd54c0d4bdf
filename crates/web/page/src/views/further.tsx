// What takes a solve of its own, and so is shown only on request: the fraction, and how it was solved.

import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Answer, Game } from "../api";
import { useJob } from "../job";
import { Status } from "./status";

export interface Asked {
  game: Game;
  at?: string;
}

interface Props extends Asked {
  /** The key of the request that asks for it, and the class of what shows it. */
  option: "exact" | "explain";
  label: string;
  show: (answer: Answer) => JSX.Element;
}

/** It can be slow or refused while the value stands. */
function OnRequest({ game, at, option, label, show }: Props): JSX.Element {
  const subject = JSON.stringify([game, at]);
  const [wanted, setWanted] = useState<string>();
  const job = useJob("solve", game, wanted === subject ? { at, [option]: true } : null);
  if (job.phase === "idle") {
    return (
      <button type="button" class="link" onClick={() => setWanted(subject)}>
        {label}
      </button>
    );
  }
  return (
    <div class={option}>
      <Status job={job} />
      {job.phase === "done" && job.result && show(job.result)}
    </div>
  );
}

export function Fraction(asked: Asked): JSX.Element {
  const show = ({ exact, text }: Answer): JSX.Element => (
    <output aria-label="Exact fraction" tabIndex={0}>
      {exact ?? text}
    </output>
  );
  return <OnRequest {...asked} option="exact" label="Show the exact fraction" show={show} />;
}

export function Explanation(asked: Asked): JSX.Element {
  const show = ({ explanation }: Answer): JSX.Element => (
    <table aria-label="How it was solved">
      <tbody>
        {explanation?.facts.map(([heading, text]) => (
          <tr key={heading}>
            <th scope="row">{heading}</th>
            <td>{text}</td>
          </tr>
        ))}
        {explanation?.lines.map(({ line, text, share }) => (
          <tr key={line}>
            <th scope="row">Line {line}</th>
            <td>
              {Math.round(100 * share)} %: <code>{text}</code>
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
  return <OnRequest {...asked} option="explain" label="Explain" show={show} />;
}
