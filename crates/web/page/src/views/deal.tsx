// A game with secrets against the solver, which deals and keeps what the user may not see.

import type { JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Entry } from "../api";
import { useJob } from "../job";
import { isEqual, newSeed } from "../sheet";
import type { Change, Match } from "../sheet";
import { capitalised } from "../words";
import { Beliefs, MoveTable } from "./moves";
import { Problem, Status } from "./status";
import { Frame, Hint, Select } from "./view";
import type { View } from "./view";

interface Props extends View {
  /** The game in the sheet. Until it has an entry, only its side and its seed count. */
  kept?: Match;
  onChange: Change;
}

export function Deal({ game, checked, isReady, kept, onChange }: Props): JSX.Element {
  const [firstSeed] = useState(newSeed);
  const fresh = { plays_opponent: true, rolls: true, has_secrets: true, entries: [], ...game };
  const match: Match =
    kept?.has_secrets && kept.entries.length > 0
      ? kept
      : { ...fresh, side: kept?.side ?? "first", seed: kept?.seed ?? firstSeed };
  const { rules, parameters, side, seed, entries } = match;
  const question = isReady ? { side, seed, entries } : null;
  const job = useJob("deal", { rules, parameters }, question, { patient: true });
  const dealt = job.result;

  // A move removes the button that made it, so the focus goes to what comes next.
  const now = useRef<HTMLElement>(null);
  const hasStepped = useRef(false);
  useLayoutEffect(() => {
    if (!hasStepped.current || job.phase !== "done") return;
    hasStepped.current = false;
    if (document.activeElement?.matches("body, :disabled")) now.current?.focus();
  }, [job.phase, dealt]);
  if (!checked) return <Hint>Play begins once the rules can be read.</Hint>;

  const keep = (match: Match, name: string): void => {
    hasStepped.current = true;
    onChange((sheet) => ({ ...sheet, match }), { name });
  };
  const restart = (own = side): void =>
    keep({ ...fresh, side: own, seed: newSeed() }, "a new game in Play");
  const enter = (entry: Entry): void => {
    if (job.phase !== "done") return;
    keep({ ...match, entries: [...entries.slice(0, dealt?.accepted), entry] }, "playing on");
  };
  const undo = (): void =>
    keep({ ...match, entries: entries.slice(0, -1) }, "taking back a step in Play");
  const [first = "", second] = checked.players;
  const decision = dealt?.decision;
  return (
    <Frame job={job}>
      <div class="controls seating">
        {second !== undefined && (
          <Select
            label="You are"
            value={side}
            options={[
              ["first", capitalised(first)],
              ["second", capitalised(second)],
            ]}
            onChange={restart}
          />
        )}
        <span class="grow spacer" />
        <button type="button" onClick={() => restart()}>
          Restart
        </button>
      </div>
      {(rules !== game.rules || !isEqual(parameters, game.parameters)) && (
        <p class="hint elsewhere">
          This game goes on under the rules and values that it began with.
        </p>
      )}
      <Status job={job} />
      {dealt && (
        <>
          <section ref={now} tabIndex={-1} class="now" aria-label="Now" aria-live="polite">
            <h3>
              {decision
                ? ["Your move", dealt.history].filter(Boolean).join(", ")
                : dealt.lines.at(-1)}
            </h3>
            {decision && (
              <>
                <MoveTable
                  moves={decision.moves}
                  goal={second ? { ...dealt, heading: `Your ${dealt.measure}` } : dealt}
                  isHidden={true}
                  onPick={(move) => enter(move.name)}
                />
                <Beliefs decision={decision} />
              </>
            )}
          </section>
          {dealt.rejected && <Problem failure={{ status: "error", error: dealt.rejected }} />}
          <div class="controls">
            <button
              type="button"
              class="primary"
              onClick={() => (decision ? enter(null) : restart())}
            >
              {decision ? "Play the best mix" : "Play again"}
            </button>
            <button type="button" data-repeats onClick={undo} disabled={entries.length === 0}>
              Undo
            </button>
          </div>
          <div class="log" tabIndex={0} role="group" aria-label="The game so far">
            <ol>
              {dealt.lines.map((line) => (
                <li>{line}</li>
              ))}
            </ol>
          </div>
        </>
      )}
    </Frame>
  );
}
