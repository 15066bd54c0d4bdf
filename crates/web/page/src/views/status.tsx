// What every view shows in place of a result: progress, a failure, or that it was cancelled.

import type { JSX } from "preact";
import { useContext } from "preact/hooks";
import type { Failure, Progress } from "../api";
import { CommandContext } from "../command";
import type { Job } from "../job";
import { SITE } from "../site/settings";
import { bounded, capitalised, counted, duration, spoken } from "../words";

const MOST_BLAMED = 4;
/** Follows a remedy that names an option, as the page has no place for one. */
const OPTIONS = ". That is an option of `bestchance serve`.";

/** `help` without the remedies that take an option which neither the page nor its server has. */
function usable(help = ""): string {
  const remedies = help.split(", or ");
  const lacking = SITE ? /`--/ : /`--(?!timeout|max-memory|threads)/;
  return remedies.filter((it) => !lacking.test(it)).join(", or ");
}

/** A message, with what it has between backticks set as code. */
export function Sentence({ text }: { text: string }): JSX.Element {
  const pieces = text.split("`");
  return <>{pieces.map((piece, place) => (place % 2 === 1 ? <code>{piece}</code> : piece))}</>;
}

/** Where to turn when the browser has reached a limit. */
function Elsewhere(): JSX.Element {
  const command = useContext(CommandContext);
  const saving = command?.needsFiles ? " Save writes the files that it names." : "";
  return (
    <>
      <p>
        The <code>bestchance</code> command has all of a computer's memory and cores, and no time
        limit.{saving}
      </p>
      {command && (
        <p>
          <code class="command">{command.line}</code>
        </p>
      )}
    </>
  );
}

export function Problem({ failure }: { failure: Failure }): JSX.Element {
  const { blamed = [], error } = failure;
  const [isOfValues, help] = [blamed.length > 0, usable(error.help)];
  // The form counts items from 1, and has no use for the text that it is sent as.
  const message = error.message.replace(/`(\S+\[\d+\]\S*)`/g, (whole, path: string) =>
    isOfValues ? spoken(path) : whole,
  );
  const notes = error.notes?.filter((note) => !isOfValues || !note.includes(" = ")) ?? [];
  const line = isOfValues ? undefined : error.line;
  return (
    <div class={`problem ${failure.status}`} role="alert">
      <p class="problem-message">
        <Sentence text={capitalised(message)} />
        {line && <small> line {line}</small>}
      </p>
      {isOfValues && <p>See {blamed.slice(0, MOST_BLAMED).map(spoken).join(", ")}.</p>}
      {failure.range && <p>So far, the value is {bounded(failure.range)}.</p>}
      {notes.map((note) => (
        <p>
          <Sentence text={note} />
        </p>
      ))}
      {help && (
        <p>
          <Sentence text={capitalised(help)} />
          {failure.status === "limit" && help.includes("`--") && <Sentence text={OPTIONS} />}
        </p>
      )}
      {SITE && failure.status === "limit" && <Elsewhere />}
    </div>
  );
}

function Running({
  progress,
  onCancel,
}: {
  progress: Progress;
  onCancel: () => void;
}): JSX.Element {
  const { phase, positions, total, bytes, seconds, seconds_left: left, cells } = progress;
  const done = total === null ? "" : `${positions.toLocaleString("en")} of `;
  const facts = [
    cells
      ? `${cells[0]} of ${counted(cells[1], "game")}`
      : (total ?? positions) === 0
        ? phase
        : `${phase}: ${done}${counted(total ?? positions, "position")}`,
    `${Math.round(bytes / 2 ** 20)} MiB`,
    left === null || cells ? duration(seconds) : `about ${duration(left)} left`,
  ];
  const share = cells ? cells[0] / cells[1] : total && positions / total;
  return (
    <div class="running">
      {share ? (
        <progress aria-label="Solving" value={share} />
      ) : (
        <progress key="unsure" aria-label="Solving" />
      )}
      <span>{facts.join(" · ")}</span>
      <button type="button" onClick={onCancel}>
        Cancel
      </button>
    </div>
  );
}

interface Props {
  job: Job<unknown>;
  onRetry?: () => void;
}

export function Status({ job, onRetry = job.retry }: Props): JSX.Element | null {
  if (job.progress) return <Running progress={job.progress} onCancel={job.cancel} />;
  if (job.phase !== "cancelled" && !job.failure) return null;
  return (
    <div class="stopped">
      {job.failure ? <Problem failure={job.failure} /> : <p>Cancelled.</p>}
      {job.failure?.status !== "error" && (
        <button type="button" onClick={onRetry}>
          Try again
        </button>
      )}
    </div>
  );
}
