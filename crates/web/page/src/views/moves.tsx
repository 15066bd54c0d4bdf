// The moves at a position, with what each one costs.

import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Answer, Decision, Goal, Move } from "../api";
import { useBoxes } from "../boxes";
import type { Job } from "../job";
import { advice, counted, share } from "../words";
import type { Asked } from "./further";
import { Replies } from "./replies";

const FIRST_ROWS = 12;

interface TableProps {
  moves: Move[];
  goal: Goal;
  caption?: JSX.Element;
  /** Whether something is hidden, so that a strategy may mix its moves. */
  isHidden: boolean;
  /** Makes each move a button. */
  onPick?: (move: Move) => void;
}

export function MoveTable({ moves, goal, caption, isHidden, onPick }: TableProps): JSX.Element {
  const [showsAll, setShowsAll] = useState(false);
  const shown = showsAll ? moves : moves.slice(0, FIRST_ROWS);
  const row = (move: Move): JSX.Element => (
    <tr key={move.name} class={move.cost === "best" ? "best" : undefined}>
      <th scope="row">
        {onPick ? (
          <button type="button" onClick={() => onPick(move)}>
            {move.words}
          </button>
        ) : (
          <code>{move.name.split(/(?<=[(=])/).flatMap((piece) => [piece, <wbr />])}</code>
        )}
      </th>
      {goal.measure === "chance" && (
        <td class="bar roomy" aria-hidden="true">
          <div class="meter">
            <div style={{ width: `${Number(move.value) * 100}%` }} />
          </div>
        </td>
      )}
      <td>{move.text}</td>
      <td>
        <span class="cost">{move.cost}</span>
      </td>
      {isHidden && <td>{share(move.weight)}</td>}
    </tr>
  );
  return (
    <div class="table">
      <table>
        {caption && <caption>{caption}</caption>}
        <thead>
          <tr>
            <th>Move</th>
            {goal.measure === "chance" && <th class="roomy" aria-hidden="true" />}
            <th>{goal.heading}</th>
            <th>Cost</th>
            {isHidden && <th>Play</th>}
          </tr>
        </thead>
        <tbody>{shown.map(row)}</tbody>
      </table>
      {shown.length < moves.length && (
        <button type="button" class="link" onClick={() => setShowsAll(true)}>
          Show {counted(moves.length - shown.length, "more move")}
        </button>
      )}
      {moves.some((move) => move.cost === "tie") && (
        <p class="hint">A tie costs nothing once, but may go nowhere if it is played every time.</p>
      )}
    </div>
  );
}

/** What the side should believe, in a game with secrets. */
export function Beliefs({ decision }: { decision: Decision }): JSX.Element {
  const { beliefs = [], caveat } = decision.knowledge ?? {};
  return (
    <>
      {beliefs.length > 0 && (
        <div class="table">
          <table>
            <thead>
              <tr>
                <th>Hidden</th>
                <th>Chance</th>
              </tr>
            </thead>
            <tbody>
              {beliefs.slice(0, FIRST_ROWS).map(({ state, text }) => (
                <tr key={state}>
                  <th scope="row">
                    <code>{state}</code>
                  </th>
                  <td>{text}</td>
                </tr>
              ))}
            </tbody>
          </table>
        </div>
      )}
      {beliefs.length > FIRST_ROWS && <p class="hint">There are others, and none is likelier.</p>}
      {caveat && <p class="hint">{caveat}</p>}
    </>
  );
}

function Choice({ decision, goal }: { decision: Decision; goal: Goal }): JSX.Element {
  const { place, chooser, hidden, moves, opponent, opponent_moves, moves_left_out } = decision;
  const table = (moves: Move[], place?: string, chooser?: string | null): JSX.Element => {
    const who = chooser && `, ${chooser} chooses${hidden ? " unseen" : ""}`;
    const caption = (
      <>
        At <code>{place}</code>
        {who}
      </>
    );
    return <MoveTable moves={moves} goal={goal} caption={caption} isHidden={hidden} />;
  };
  return (
    <>
      {table(moves, place, chooser)}
      <Beliefs decision={decision} />
      {opponent_moves && table(opponent_moves, decision.opponent_place, opponent)}
      {opponent_moves && (
        <p class="hint">Both tables give the values for {chooser ?? "the same side"}.</p>
      )}
      {!!moves_left_out && <p class="hint">Left out: {counted(moves_left_out, "further move")}.</p>}
    </>
  );
}

interface AnswerProps {
  answer: Answer;
  onOpen: (at: string) => void;
}

function AfterRolling({ answer, onOpen }: AnswerProps): JSX.Element {
  return (
    <div class="table">
      <table>
        <caption>A roll comes first. After it:</caption>
        <thead>
          <tr>
            <th>At</th>
            <th class="words">Best move</th>
            <th>{answer.heading}</th>
          </tr>
        </thead>
        <tbody>
          {answer.after_rolling.map(({ place, chooser, moves }) => (
            <tr>
              <th scope="row">
                <button type="button" class="link" onClick={() => onOpen(place)}>
                  <code>{place}</code>
                </button>
              </th>
              <td class="words">
                {chooser && `${chooser}: `}
                <code>{advice(moves, "name")}</code>
              </td>
              <td>{moves.find((move) => move.weight > 0)?.text}</td>
            </tr>
          ))}
        </tbody>
      </table>
      {answer.more_after_rolling && (
        <p class="hint">
          There are others.{!answer.after_rolling[0]?.knowledge && " Play lets you enter any roll."}
        </p>
      )}
    </div>
  );
}

interface Props extends Asked {
  job: Job<Answer>;
  isShown: boolean;
  hasSecrets: boolean;
  onOpen: (at?: string) => void;
}

/** What there is to decide at the position of `answer`. */
export function Choices({ answer, onOpen }: AnswerProps): JSX.Element {
  if (answer.moves.length > 0) return <Choice decision={answer} goal={answer} />;
  if (answer.after_rolling.length > 0) return <AfterRolling answer={answer} onOpen={onOpen} />;
  return <p class="hint">There is nothing to choose here.</p>;
}

export function Moves({ game, at, job, isShown, hasSecrets, onOpen }: Props): JSX.Element {
  const boxes = useBoxes();
  const typed = boxes.text("at") ?? "";
  const answer = job.result;
  return (
    <div class="view" aria-busy={job.phase === "running"}>
      {answer ? (
        <Choices answer={answer} onOpen={onOpen} />
      ) : (
        <p class="hint">The moves appear here once the game is solved.</p>
      )}
      {answer?.has_replies && (
        <Replies
          game={game}
          at={at}
          answer={answer}
          isReady={isShown && job.phase === "done"}
          onOpen={onOpen}
        />
      )}
      <form
        class="controls ask"
        onSubmit={(event) => {
          event.preventDefault();
          onOpen(typed.trim() || undefined);
        }}
      >
        <label class="grow">
          Another {hasSecrets ? "history" : "position"}
          <input
            type="text"
            class="code"
            value={typed}
            onInput={(event) => boxes.type("at", event.currentTarget.value)}
            placeholder={answer?.after_rolling[0]?.place ?? answer?.place}
            autocomplete="off"
            autocapitalize="off"
            spellcheck={false}
          />
        </label>
        <button type="submit">Show</button>
      </form>
    </div>
  );
}
