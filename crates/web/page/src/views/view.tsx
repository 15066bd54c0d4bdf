// What the views beside the moves have in common.

import type { ComponentChildren, JSX } from "preact";
import type { Checked, Game } from "../api";
import { useBoxes } from "../boxes";
import type { Job } from "../job";

export interface View {
  game: Game;
  /** The position that is open, if that is not the start. */
  at?: string;
  /** What the rules hold. It is of the previous rules until the new ones are checked. */
  checked?: Checked;
  /** Whether the view is shown and `checked` is current. Only then may it ask for work. */
  isReady: boolean;
}

export function Hint({ children }: { children: ComponentChildren }): JSX.Element {
  return (
    <div class="view">
      <p class="hint">{children}</p>
    </div>
  );
}

interface FrameProps {
  job: Job<unknown>;
  /** Whether what is shown while the job runs is a part of its result. */
  isPartial?: boolean;
  children: ComponentChildren;
}

/** The frame of a view, which fades what it shows while that is out of date. */
export function Frame(props: FrameProps): JSX.Element {
  const { phase, result } = props.job;
  return (
    <div
      class={props.isPartial ? "view partial" : "view"}
      aria-busy={phase === "running" || (phase === "idle" && !!result)}
    >
      {props.children}
    </div>
  );
}

interface SelectProps {
  label: string;
  value: string;
  /** Each value, and its text. */
  options: [string, string][];
  onChange: (value: string) => void;
}

export function Select({ label, value, options, onChange }: SelectProps): JSX.Element {
  return (
    <label>
      {label}
      <select
        aria-label={label}
        value={value}
        onChange={(event) => onChange(event.currentTarget.value)}
      >
        {options.map(([own, text]) => (
          <option key={own} value={own}>
            {text}
          </option>
        ))}
      </select>
    </label>
  );
}

/** A box for code, whose text is kept with the sheet under its `name`. */
export function TextBox(props: Record<"name" | "label" | "placeholder", string>): JSX.Element {
  const boxes = useBoxes();
  return (
    <label class="grow">
      {props.label}
      <input
        type="text"
        class="code"
        value={boxes.text(props.name) ?? ""}
        placeholder={props.placeholder}
        autocomplete="off"
        autocapitalize="off"
        spellcheck={false}
        onInput={(event) => boxes.type(props.name, event.currentTarget.value)}
      />
    </label>
  );
}

/** Figures with their names. */
export function Tiles({
  figures,
}: {
  figures: [string, string | false | undefined][];
}): JSX.Element {
  const shown = figures.filter(([, text]) => text);
  return (
    <dl class="tiles">
      {shown.map(([name, text]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{text}</dd>
        </div>
      ))}
    </dl>
  );
}
