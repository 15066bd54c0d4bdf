// What has happened in a game at the table.

import type { JSX } from "preact";
import type { Happening } from "../api";
import { capitalised, counted } from "../words";
import { Position } from "./scene";

function Line({ event }: { event: Happening }): JSX.Element {
  switch (event.kind) {
    case "turn":
      return (
        <li class="log-turn">
          <Position {...event} />
        </li>
      );
    case "gap":
      return <li class="log-turn">… {counted(event.events, "line")} without a mistake …</li>;
    case "roll":
      return (
        <li>
          {event.whose && `${event.whose}, `}
          {event.label ? (
            event.whose ? (
              event.label
            ) : (
              capitalised(event.label)
            )
          ) : (
            <code>{event.roll}</code>
          )}
          : <b>{event.result}</b>
        </li>
      );
    case "score":
      return (
        <li>
          You score <b>{event.gain}</b>, which makes {event.total}
        </li>
      );
    case "move":
      return (
        <li>
          {`${capitalised(event.subject)} ${event.is_users ? "play" : "plays"} `}
          <b>{event.words}</b>
          {event.cost && (
            <span class="log-mistake">
              , {event.cost.text} worse than {event.better}
            </span>
          )}
        </li>
      );
  }
}

/** Scores are the user's. The mistakes are listed again by themselves, as a log can be long. */
export function Log({ events }: { events: Happening[] }): JSX.Element {
  let turn: Happening | undefined;
  const mistakes = events.flatMap((event) => {
    if (event.kind === "turn") turn = event;
    return event.kind === "move" && event.cost ? [turn ? [turn, event] : [event]] : [];
  });
  const list = (name: string, lines: Happening[]): JSX.Element => (
    <div class="log" tabIndex={0} role="group" aria-label={name}>
      <ol>
        {lines.map((event) => (
          <Line event={event} />
        ))}
      </ol>
    </div>
  );
  return (
    <>
      {list("The game so far", events)}
      {mistakes.length > 0 && (
        <details>
          <summary>{counted(mistakes.length, "mistake")}</summary>
          {list("Mistakes", mistakes.flat())}
        </details>
      )}
    </>
  );
}
