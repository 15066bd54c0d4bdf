// The answer itself: the value, its bounds, and its fraction on request.

import type { JSX } from "preact";
import type { Answer } from "../api";
import type { Job } from "../job";
import { capitalised, counted, duration } from "../words";
import { Explanation, Fraction } from "./further";
import type { Asked } from "./further";
import { Sentence, Status } from "./status";

interface Props extends Asked {
  job: Job<Answer>;
  onStart: () => void;
  onRetry: () => void;
}

export function Headline({ game, at, job, onStart, onRetry }: Props): JSX.Element {
  const answer = job.result;
  return (
    <section class="headline card" aria-label="Answer" aria-busy={job.phase === "running"}>
      {/* The line is always there, so that opening a position moves nothing under the pointer. */}
      {!at && <p class="visiting hint roomy">At the start</p>}
      {at && (
        <p class="visiting">
          At <code title={at}>{at}</code>{" "}
          <button type="button" class="link" onClick={onStart}>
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
          {answer.measure === "chance" && (
            <div class="meter" aria-hidden="true">
              <div style={{ width: `${Number(answer.value) * 100}%` }} />
            </div>
          )}
          <div class="facts">
            <span>
              {answer.note ? `That is because ${answer.note}.` : capitalised(answer.range)}
            </span>
            <span class="roomy">
              {counted(answer.positions, "position")} in {duration(answer.seconds)}
            </span>
            {!answer.note && !answer.cut_off && <Fraction game={game} at={at} />}
            <Explanation game={game} at={at} />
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
