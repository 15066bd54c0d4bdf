// One open game: its parameters and rules on one side, and all that is known of it on the other.

import type { ComponentChildren, JSX } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { BuiltIn, Game, Parameter } from "./api";
import { BoxesContext, boxesOf } from "./boxes";
import { CommandContext, commandFor } from "./command";
import { Editor } from "./editor/editor";
import { useJob } from "./job";
import { isModel } from "./model";
import { ExpressionMap } from "./pictures/expressions";
import { MapView } from "./pictures/map";
import { Outcomes } from "./pictures/outcomes";
import { SweepView } from "./pictures/sweep";
import { reconciled } from "./sheet";
import type { Change, Sheet } from "./sheet";
import { recall, store } from "./storage";
import { Deal } from "./views/deal";
import { Headline } from "./views/headline";
import { Moves } from "./views/moves";
import { Overrides } from "./views/overrides";
import { Parameters } from "./views/parameters";
import { Play } from "./views/play";
import { CardView } from "./views/strategy-card";
import { Panel, Tabs } from "./views/tabs";
import { Title } from "./views/title";
import { Hint } from "./views/view";
import type { View } from "./views/view";

const SETUP = ["Parameters", "Rules"] as const;
const DETAILS = ["Moves", "Map", "Sweep", "Outcomes", "Card", "Play"] as const;
/** Typing must pause this long before the rules are read. A parameter counts at once. */
const PAUSE_MILLISECONDS = 250;

interface Props {
  sheet: Sheet;
  /** The built-in game that has its rules. */
  builtIn?: BuiltIn;
  onChange: Change;
}

function usePaused(text: string): string {
  const [paused, setPaused] = useState(text);
  useEffect(() => {
    const timer = setTimeout(() => setPaused(text), PAUSE_MILLISECONDS);
    return () => clearTimeout(timer);
  }, [text]);
  return paused;
}

export function Workspace({ sheet, builtIn, onChange }: Props): JSX.Element {
  const [setup, setSetup] = useState<(typeof SETUP)[number]>(
    !builtIn && !isModel(sheet.rules) && recall("sessionStorage", "setup") !== "Parameters"
      ? "Rules"
      : "Parameters",
  );
  const [details, setDetails] = useState<(typeof DETAILS)[number]>(
    sheet.match?.entries.length ? "Play" : "Moves",
  );
  const boxes = boxesOf(sheet, onChange);
  const rules = usePaused(sheet.rules);
  const game: Game = { rules, parameters: sheet.parameters };

  // A position that was opened may not exist under other rules or parameters.
  const subject = JSON.stringify(game);
  const [visit, setVisit] = useState<{ subject: string; at?: string }>();
  const at = visit?.subject === subject ? visit.at : undefined;
  const open = (at?: string): void => {
    setVisit({ subject, at });
    if (at) boxes.type("at", at);
  };

  const check = useJob("check", game, {});
  const solve = useJob("solve", game, { at });

  // The form stays as it was while the rules are broken, or being checked.
  const form = useRef<Parameter[] | undefined>(undefined);
  const described = check.phase === "running" ? undefined : (check.result ?? check.failure);
  form.current = described?.parameters ?? form.current;
  const isRefused = useRef(false);
  if (described) isRefused.current = check.failure !== undefined;
  const defaults = useRef<Parameter[] | undefined>(undefined);
  defaults.current = described?.defaults ?? defaults.current;
  useLayoutEffect(() => {
    const known = described?.defaults;
    if (known) onChange((sheet) => (sheet.rules === rules ? reconciled(sheet, known) : sheet));
  }, [described, sheet]);

  const view = (name: typeof details): View => ({
    game,
    at,
    checked: check.result,
    isReady: details === name && check.phase === "done",
  });
  const hasSecrets = check.result?.has_secrets ?? false;
  // A game in Play outlasts an edit that adds or removes the secrets.
  const isDealt = sheet.match?.entries.length ? sheet.match.has_secrets : hasSecrets;
  const Table = isDealt ? Deal : Play;
  const byPosition = (name: typeof details, views: ComponentChildren): JSX.Element => (
    <Panel name={name} chosen={details}>
      {hasSecrets ? (
        <Hint>
          {name} does not apply to a game with secrets, where a value belongs to what a side knows,
          and not to a position.
        </Hint>
      ) : (
        views
      )}
    </Panel>
  );
  const mistake = (check.failure ?? solve.failure)?.error;
  const blamed = check.failure?.blamed;
  const show = (name: typeof details): void => {
    setDetails(name);
    document.getElementById(`tab-${name}`)?.focus({ preventScroll: true });
    // The view must be drawn first, or the page may be too short to scroll to it.
    requestAnimationFrame(() => document.querySelector(".details")?.scrollIntoView());
  };
  return (
    <main class={setup === "Rules" ? "writing" : undefined}>
      <div class="side">
        <Title sheet={sheet} onChange={onChange} />
        <section class="setup" aria-label="Game">
          <Tabs
            label="Game"
            names={SETUP}
            chosen={setup}
            onChoose={(name) => {
              store("sessionStorage", "setup", name);
              setSetup(name);
            }}
          />
          <Panel name="Parameters" chosen={setup}>
            <Parameters
              form={form.current}
              defaults={defaults.current}
              sheet={sheet}
              failure={check.failure}
              isRefused={isRefused.current}
              onChange={onChange}
            />
          </Panel>
          <Panel name="Rules" chosen={setup}>
            <Editor
              rules={sheet.rules}
              checked={rules}
              mistake={mistake}
              onChange={(rules) =>
                onChange((sheet) => (sheet.rules === rules ? sheet : { ...sheet, rules }), {
                  name: "editing the rules",
                })
              }
            />
          </Panel>
          <Overrides
            sheet={sheet}
            defaults={defaults.current}
            isWriting={setup === "Rules"}
            onChange={onChange}
          />
        </section>
      </div>
      <div class="side results">
        <CommandContext.Provider value={commandFor(sheet, builtIn, at)}>
          <Headline
            game={game}
            job={{ ...solve, failure: solve.failure && { ...solve.failure, blamed } }}
            at={at}
            closed={visit?.at}
            hasSecrets={hasSecrets}
            onOpen={open}
            onShow={show}
            onRetry={() => {
              check.retry();
              solve.retry();
            }}
          />
          <section class="details card" aria-label="Details">
            <Tabs label="Details" names={DETAILS} chosen={details} onChoose={setDetails} />
            <BoxesContext.Provider value={boxes}>
              <Panel name="Moves" chosen={details}>
                <Moves
                  game={game}
                  at={at}
                  job={solve}
                  isShown={details === "Moves"}
                  hasSecrets={hasSecrets}
                  onOpen={open}
                />
              </Panel>
              {byPosition(
                "Map",
                <>
                  <MapView {...view("Map")} opened={solve} onOpen={open} />
                  <ExpressionMap {...view("Map")} />
                </>,
              )}
              <Panel name="Sweep" chosen={details}>
                <SweepView {...view("Sweep")} />
              </Panel>
              {byPosition("Outcomes", <Outcomes {...view("Outcomes")} />)}
              {byPosition("Card", <CardView {...view("Card")} />)}
              <Panel name="Play" chosen={details}>
                <Table {...view("Play")} kept={sheet.match} onChange={onChange} />
              </Panel>
            </BoxesContext.Provider>
          </section>
        </CommandContext.Provider>
      </div>
    </main>
  );
}
