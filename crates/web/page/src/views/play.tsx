// A game at the table, with advice at every move.

import type { JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Delegation, Entry, Reckoning, Seating, Session } from "../api";
import { useJob } from "../job";
import { isEqual, newSeed } from "../sheet";
import type { Change, Match, Step } from "../sheet";
import { capitalised } from "../words";
import { Log } from "./log";
import { MoveTable } from "./moves";
import { Lines, Position } from "./scene";
import { Problem, Sentence, Status } from "./status";
import { Frame, Hint, Select, Tiles } from "./view";
import type { View } from "./view";

const USUAL: Seating = { side: "first", plays_opponent: true, rolls: false };

const AUTOMATIC = {
  move: "Play the best move",
  roll: "Roll for me",
  paused: "Go on",
  over: "Play again",
};

function Ending({ session, reckoning }: { session: Session; reckoning: Reckoning }): JSX.Element {
  const { result, expected, mistakes, opponent_mistakes: gifts, luck } = reckoning;
  const verdict = { "1": "You win.", "0": "You lose." }[result] ?? `A draw, worth ${result}.`;
  return (
    <>
      <h3>{session.measure === "chance" ? verdict : `Your score is ${result}.`}</h3>
      <Tiles
        figures={[
          ["At the start", expected.text],
          ["Your mistakes cost", mistakes.text],
          ["Their mistakes cost", gifts.value !== 0 && gifts.text],
          ["Luck", luck.text],
        ]}
      />
    </>
  );
}

interface NowProps {
  session: Session;
  isDuel: boolean;
  onEnter: (entry: Entry) => void;
}

function Now({ session, isDuel, onEnter }: NowProps): JSX.Element {
  const { prompt } = session;
  switch (prompt.kind) {
    case "over":
      return <Ending session={session} reckoning={prompt} />;
    case "paused":
      return <h3>Many turns have passed with nothing to choose. Play may be endless.</h3>;
    case "roll":
      return (
        <>
          <p class="scene">
            <Position {...session} />
          </p>
          <h3>
            {prompt.whose && `${capitalised(prompt.whose)}. `}
            Enter {prompt.label ?? <code>{prompt.roll}</code>}
          </h3>
          {prompt.detail && (
            <p class="scene">
              <Lines text={prompt.detail} />
            </p>
          )}
          <p class="hint">
            <Sentence text={capitalised(prompt.expected)} />
            {!prompt.label && prompt.line !== prompt.roll && (
              <>
                , for <code>{prompt.line}</code>
              </>
            )}
          </p>
          {prompt.choices.length > 0 && (
            <div class="choices" role="group" aria-label="Results">
              {prompt.choices.map((result) => (
                <button key={result} type="button" onClick={() => onEnter(result)}>
                  {result}
                </button>
              ))}
            </div>
          )}
        </>
      );
    case "move":
      return (
        <>
          <p class="scene">
            <Position {...session} />
          </p>
          <h3>
            {capitalised(prompt.whose)}
            {prompt.seen.length > 0 && `, with ${prompt.seen.join("; ")}`}
          </h3>
          <MoveTable
            moves={prompt.moves}
            goal={isDuel ? { ...session, heading: `Your ${session.measure}` } : session}
            isHidden={prompt.hidden}
            onPick={(move) => onEnter(move.name)}
          />
        </>
      );
  }
}

interface Props extends View {
  /** The game in the sheet. Until it has an entry, only its seating counts. */
  kept?: Match;
  onChange: Change;
}

export function Play({ game, at, checked, isReady, kept, onChange }: Props): JSX.Element {
  const [seed] = useState(newSeed);
  const [typed, setTyped] = useState("");
  const match: Match = kept?.entries.length
    ? kept
    : { ...USUAL, seed, entries: [], ...(!kept?.has_secrets && kept), ...game, at };
  // A typed entry is on trial: it leaves its box and joins the game only once it is accepted.
  const [trial, setTrial] = useState<{ from: Match; to: Match }>();
  const tried = trial && isEqual(trial.from, match) ? trial.to : undefined;
  const { rules, parameters, ...question } = tried ?? match;
  const job = useJob("play", { rules, parameters }, isReady ? question : null, { patient: true });
  const session = job.result;

  // A step may remove or disable the control that took it. The focus then goes to what comes next.
  const now = useRef<HTMLElement>(null);
  const hasStepped = useRef(false);
  useLayoutEffect(() => {
    if (!hasStepped.current || job.phase !== "done") return;
    hasStepped.current = false;
    const focused = document.activeElement;
    const isLost = !focused || focused.matches("body, :disabled, [hidden]");
    if (isLost) now.current?.focus({ preventScroll: true });
    now.current?.firstElementChild?.scrollIntoView({ block: "nearest" });
  }, [job.phase, session]);

  const keep = (match: Match, step: Step): void => {
    hasStepped.current = true;
    setTrial(undefined);
    onChange((sheet) => ({ ...sheet, match }), step);
  };
  useLayoutEffect(() => {
    if (!tried || job.phase !== "done" || session?.rejected) return;
    keep(tried, { name: "playing on" });
    setTyped((text) => (text === tried.entries.at(-1) ? "" : text));
  }, [tried, job.phase, session]);
  if (!checked) return <Hint>Play begins once the rules can be read.</Hint>;

  const made = job.phase === "done" ? match.entries.slice(0, session?.accepted) : match.entries;
  const after = (entry: Entry): Match => ({ ...match, entries: [...made, entry] });
  const { plays_opponent, rolls } =
    made.findLast((it) => it !== null && typeof it === "object") ?? match;
  const seating = { side: match.side, plays_opponent, rolls };
  const restart = (side = match.side): void => {
    const notice = made.length > 0 ? "A new game has begun." : undefined;
    keep(
      { ...game, at, ...seating, side, seed: newSeed(), entries: [] },
      { name: "a new game in Play", notice },
    );
  };
  const delegate = (change: Partial<Delegation>): void => {
    const next = { plays_opponent, rolls, ...change };
    keep(made.length > 0 ? after(next) : { ...match, ...next }, { name: "playing on" });
  };
  // An entry answers the prompt that is shown, so none is taken while the next is on its way.
  const enter = (entry: Entry): void => {
    if (job.phase !== "done") return;
    keep(after(entry), { name: "playing on" });
    setTyped("");
  };
  // After a refusal, it is the refused entry that the user means to take back.
  const undo = (): void => {
    if (tried) setTrial(undefined);
    else keep({ ...match, entries: made.slice(0, -1) }, { name: "taking back a step in Play" });
  };
  const [first = "", second] = session?.players ?? checked.players;
  const isDuel = second !== undefined;
  const isSameGame = match.rules === game.rules && isEqual(match.parameters, game.parameters);
  const kind = session?.prompt.kind;
  return (
    <Frame job={job}>
      <div class="controls seating">
        <Select
          label="Dice"
          value={seating.rolls ? "rolled" : "real"}
          options={[
            ["real", "Ask me each time"],
            ["rolled", "Roll them all for me"],
          ]}
          onChange={(dice) => delegate({ rolls: dice === "rolled" })}
        />
        {isDuel && (
          <>
            <Select
              label="You are"
              value={seating.side}
              options={[
                ["first", capitalised(first)],
                ["second", capitalised(second)],
              ]}
              onChange={restart}
            />
            <Select
              label="Opponent"
              value={seating.plays_opponent ? "best" : "real"}
              options={[
                ["best", "Best play"],
                ["real", "I enter the moves"],
              ]}
              onChange={(opponent) => delegate({ plays_opponent: opponent === "best" })}
            />
          </>
        )}
        <span class="grow spacer" />
        <button type="button" onClick={() => restart()}>
          Restart
        </button>
      </div>
      {(!isSameGame || match.at !== at) && (
        <p class="hint elsewhere">
          {isSameGame ? (
            <>This game began at {match.at ? <code>{match.at}</code> : "the start"}.</>
          ) : (
            "This game goes on under the rules and values that it began with."
          )}{" "}
          <button type="button" class="link" onClick={() => restart()}>
            {at ? "Play from the open position" : "Play from the start"}
          </button>
        </p>
      )}
      <Status job={job} />
      {!session && job.phase !== "running" && made.length > 0 && (
        <button type="button" class="link" onClick={undo}>
          Take back the last step
        </button>
      )}
      {session && kind && (
        <>
          <section ref={now} tabIndex={-1} class="now" aria-label="Now" aria-live="polite">
            <Now session={session} isDuel={isDuel} onEnter={enter} />
          </section>
          {session.rejected && <Problem failure={{ status: "error", error: session.rejected }} />}
          <form
            class="controls"
            onSubmit={(event) => {
              event.preventDefault();
              if (typed.trim() && job.phase === "done") setTrial({ from: match, to: after(typed) });
            }}
          >
            <input
              type="text"
              class="grow"
              aria-label="Move or roll"
              placeholder={kind === "roll" ? "The result" : "Pick a move, or type it"}
              hidden={kind === "over" || kind === "paused"}
              autocomplete="off"
              autocapitalize="off"
              value={typed}
              onInput={(event) => setTyped(event.currentTarget.value)}
            />
            <button type="submit" hidden={kind === "over" || kind === "paused"}>
              Enter
            </button>
            <button
              type="button"
              class="primary"
              onClick={() => (kind === "over" ? restart() : enter(null))}
            >
              {AUTOMATIC[kind]}
            </button>
            <button
              type="button"
              data-repeats
              onClick={undo}
              disabled={made.length === 0 && !tried}
            >
              Undo
            </button>
          </form>
          <Log events={session.events} />
        </>
      )}
    </Frame>
  );
}
