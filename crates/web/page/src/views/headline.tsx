// The answer itself: the value, its bounds, and its fraction on request.

import type { JSX } from "preact";
import type { Answer } from "../api";
import type { Job } from "../job";
import { advice, bounded, capitalised, counted, duration } from "../words";
import { Explanation, Fraction } from "./further";
import type { Asked } from "./further";
import { Sentence, Status } from "./status";

interface Props extends Asked {
  job: Job<Answer>;
  /** A position that was open until the game changed. */
  closed?: string;
  onOpen: (at?: string) => void;
  /** Brings a view of the details into sight. */
  onShow: (view: "Moves" | "Play") => void;
  onRetry: () => void;
  hasSecrets: boolean;
}

export function Headline(props: Props): JSX.Element {
  const { game, at, job, closed, hasSecrets, onOpen, onShow, onRetry } = props;
  const answer = job.result;
  return (
    <section class="headline card" aria-label="Answer" aria-busy={job.phase === "running"}>
      {/* The line is always there, so that opening a position moves nothing under the pointer. */}
      {!at && !closed && <p class="visiting hint roomy">At the start</p>}
      {!at && closed && (
        <p class="visiting hint">
          At the start, as the game has changed.{" "}
          <button type="button" class="link" title={closed} onClick={() => onOpen(closed)}>
            Reopen the position
          </button>
        </p>
      )}
      {at && (
        <p class="visiting">
          At <code title={at}>{at}</code>{" "}
          <button type="button" class="link" onClick={() => onOpen()}>
            Back to the start
          </button>
        </p>
      )}
      {answer ? (
        <>
          <h2>{answer.title}</h2>
          <output class="value" aria-label="Value">
            {answer.text}
          </output>
          {answer.holds !== undefined && (
            <p>The property {answer.holds ? "holds" : "does not hold"}.</p>
          )}
          {answer.measure === "chance" && (
            <div class="meter" aria-hidden="true">
              <div style={{ width: `${Number(answer.value) * 100}%` }} />
            </div>
          )}
          <p class="shortcuts">
            <button type="button" class="link" onClick={() => onShow("Moves")}>
              <span>
                {answer.moves.length > 0 ? (
                  <>
                    {capitalised(answer.chooser ?? "best")}: {advice(answer.moves)}
                  </>
                ) : (
                  "See the moves"
                )}
              </span>
            </button>
            <button type="button" class="link" onClick={() => onShow("Play")}>
              Play a game
            </button>
          </p>
          <div class="facts">
            <span>
              {answer.note ? `That is because ${answer.note}.` : capitalised(bounded(answer.range))}
            </span>
            <span class="roomy">
              {counted(answer.positions, "position")} in {duration(answer.seconds)}
            </span>
            {!answer.note && !answer.cut_off && <Fraction game={game} at={at} />}
            {!hasSecrets && <Explanation game={game} at={at} />}
          </div>
          {answer.cut_off && (
            <p role="note">
              <Sentence text={answer.cut_off} />
            </p>
          )}
        </>
      ) : (
        job.phase === "running" && <h2>Solving…</h2>
      )}
      <Status job={job} onRetry={onRetry} />
    </section>
  );
}
