// For the side that does not move first: its best move after each move of the other.

import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Answer, Reply } from "../api";
import { useJob } from "../job";
import { advice } from "../words";
import type { Asked } from "./further";
import { Status } from "./status";

/** They take a second solve, so those of a slower game wait to be asked for. */
const QUICK_SECONDS = 1;

interface Props extends Asked {
  answer: Answer;
  /** Whether `answer` is that of `game`, and is on show. */
  isReady: boolean;
  onOpen: (at: string) => void;
}

function After({ replies, onOpen }: { replies: Reply[] } & Pick<Props, "onOpen">): JSX.Element {
  const best = [...new Set(replies.map(({ moves }) => advice(moves)))];
  return (
    <details>
      <summary>
        After {replies[0]?.after}:{" "}
        {best.map((move, place) => (
          <>
            {place > 0 && " or "}
            <b>{move}</b>
          </>
        ))}
        {best.length > 1 && ", by what comes of it"}
      </summary>
      <ul>
        {replies.map(({ place, label, chance, moves }) => (
          <li key={place}>
            <button type="button" class="link" onClick={() => onOpen(place)}>
              {label ?? <code>{place}</code>}
            </button>{" "}
            {advice(moves)} <span class="hint">({chance.text} of the time)</span>
          </li>
        ))}
      </ul>
    </details>
  );
}

export function Replies({ game, at, answer, isReady, onOpen }: Props): JSX.Element | null {
  const subject = JSON.stringify([game, at]);
  const [wanted, setWanted] = useState<string>();
  const isWanted = answer.seconds < QUICK_SECONDS || wanted === subject;
  const job = useJob("replies", game, isReady && isWanted ? { at } : null);
  if (!isWanted) {
    return (
      <button type="button" class="link" onClick={() => setWanted(subject)}>
        Show the best replies to these moves
      </button>
    );
  }
  const replies = job.result?.replies ?? [];
  if (replies.length === 0) return <Status job={job} />;
  const moves = [...new Set(replies.map(({ after }) => after))];
  return (
    <section class="replies" aria-label="Replies" aria-busy={job.phase !== "done"}>
      <h3>{replies[0]?.chooser}’s best reply</h3>
      {moves.map((move) => (
        <After key={move} replies={replies.filter(({ after }) => after === move)} onOpen={onOpen} />
      ))}
      {!job.result?.is_all && <p class="hint">There are others. Play advises on any of them.</p>}
    </section>
  );
}
