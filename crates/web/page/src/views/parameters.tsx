// The form that is made from the types of the rules' parameters.

import type { JSX } from "preact";
import type { Datum, Failure, Parameter, Type } from "../api";
import { blank, fits, nextItem, part } from "../datum";
import { saveValues } from "../files";
import { withoutValue, withValue } from "../sheet";
import type { Change, Sheet, Step } from "../sheet";
import { label, spelled, spoken } from "../words";
import { Icon, IconButton } from "./icon";
import { Sentence } from "./status";

interface InputProps {
  /** Its place, as `-p` and the server's messages spell it: `red.moves[0].power`. */
  path: string;
  type: Type;
  value: Datum;
  /** The paths of the values that the server refuses. */
  blamed: string[];
  /** `step` is for a change that is more than typing. */
  onChange: (value: Datum, step?: Step) => void;
}

function isCompound(type: Type): boolean {
  return ["sequence", "tuple", "record"].includes(type.kind);
}

function Input(props: InputProps): JSX.Element {
  const { path, type, value, blamed, onChange } = props;
  const isBlamed = blamed.includes(path);
  const common = { id: `set-${path}`, "aria-label": spoken(path), "aria-invalid": isBlamed };
  switch (type.kind) {
    case "bool":
      return (
        <input
          {...common}
          type="checkbox"
          role="switch"
          checked={value === true}
          onChange={(event) => onChange(event.currentTarget.checked)}
        />
      );
    case "word":
      return (
        <select
          {...common}
          value={value as string}
          onChange={(event) => onChange(event.currentTarget.value)}
        >
          {type.words.map((word) => (
            <option value={word}>{word.replaceAll("_", " ")}</option>
          ))}
        </select>
      );
    case "sequence":
      return <Items {...props} typeOf={() => type.item} canResize />;
    case "tuple":
      return <Items {...props} typeOf={(place) => type.items[place] ?? type} canResize={false} />;
    case "record":
      return <Parts {...props} parts={type.parts} />;
    default: {
      const box = {
        ...common,
        class: type.kind,
        value: value as string,
        onInput: (event: { currentTarget: { value: string } }) =>
          onChange(event.currentTarget.value),
      };
      if (type.kind === "suggested") {
        return (
          <>
            <input
              {...box}
              type="text"
              list={`texts-${path}`}
              autocomplete="off"
              spellcheck={false}
            />
            <datalist id={`texts-${path}`}>
              {type.texts.map((text) => (
                <option value={text} />
              ))}
            </datalist>
          </>
        );
      }
      if (type.kind === "lines") return <textarea {...box} rows={6} spellcheck={false} />;
      if (type.kind === "integer") return <input {...box} type="number" />;
      return <input {...box} type="text" autocomplete="off" spellcheck={false} />;
    }
  }
}

function Parts(props: InputProps & { parts: { name: string; type: Type }[] }): JSX.Element {
  const { path, parts, blamed, onChange } = props;
  const record = props.value as Record<string, Datum>;
  return (
    <div class="parts" role="group" aria-label={spoken(path)}>
      {parts.map(({ name, type }) => (
        <div class={`part part-${type.kind}`}>
          <label for={isCompound(type) ? undefined : `set-${path}.${name}`}>{label(name)}</label>
          <Input
            path={`${path}.${name}`}
            type={type}
            value={part(record, name) ?? blank(type)}
            blamed={blamed}
            onChange={(value, step) => onChange({ ...record, [name]: value }, step)}
          />
        </div>
      ))}
    </div>
  );
}

function Items(
  props: InputProps & { typeOf: (place: number) => Type; canResize: boolean },
): JSX.Element {
  const { path, typeOf, canResize, blamed, onChange } = props;
  const items = props.value as Datum[];
  const addition = `add-${path}`;
  const remove = (place: number): void => {
    const item = spoken(`${path}[${place}]`);
    onChange(items.toSpliced(place, 1), { name: `removing ${item}`, notice: `Removed ${item}.` });
    if (place === items.length - 1) document.getElementById(addition)?.focus();
  };
  return (
    <div class="items" role="group" aria-label={spoken(path)}>
      {items.map((item, place) => (
        <div key={place} class={isCompound(typeOf(place)) ? "item compound" : "item"}>
          <Input
            path={`${path}[${place}]`}
            type={typeOf(place)}
            value={item}
            blamed={blamed}
            onChange={(value, step) => onChange(items.with(place, value), step)}
          />
          {canResize && (
            <IconButton
              icon="cross"
              label={`Remove ${spoken(`${path}[${place}]`)}`}
              onClick={() => remove(place)}
            />
          )}
        </div>
      ))}
      {canResize && (
        <button
          key="add"
          type="button"
          class="add"
          id={addition}
          aria-label={`Add to ${spoken(path)}`}
          onClick={() => onChange([...items, nextItem(typeOf(0), items)])}
        >
          <Icon name="plus" /> Add
        </button>
      )}
    </div>
  );
}

/** A whole number with buttons beside it, which are easier than a keyboard on a phone. */
function Stepper(props: InputProps): JSX.Element {
  const text = props.value as string;
  const step = (by: bigint): void =>
    props.onChange(String((/^-?\d+$/.test(text) ? BigInt(text) : 0n) + by));
  return (
    <div class="stepper" data-repeats>
      <IconButton icon="minus" label={`Lower ${spoken(props.path)}`} onClick={() => step(-1n)} />
      <Input {...props} />
      <IconButton icon="plus" label={`Raise ${spoken(props.path)}`} onClick={() => step(1n)} />
    </div>
  );
}

interface Props {
  form?: Parameter[];
  /** The parameters as the rules alone give them. */
  defaults?: Parameter[];
  sheet: Sheet;
  failure?: Failure;
  /** Whether the latest finished check failed. */
  isRefused: boolean;
  onChange: Change;
}

export function Parameters({
  form,
  defaults,
  sheet,
  failure,
  isRefused,
  onChange,
}: Props): JSX.Element {
  if (!form) return <p class="hint">{failure && "The form appears once the rules can be read."}</p>;
  if (form.length === 0) {
    const text = "These rules have no parameters. A line such as `param lives = 3` adds one.";
    return (
      <p class="hint">
        <Sentence text={text} />
      </p>
    );
  }
  const blamed = failure?.blamed ?? [];
  const entry = ({ name, comment, ...described }: Parameter): JSX.Element => {
    const own = part(sheet.parameters, name);
    const isTooLarge = !described.type || defaults?.find((it) => it.name === name)?.type === null;
    // The box for a value that is refused must show that value, whatever its type.
    const isMisfit = isRefused && own !== undefined && described.type && !fits(described.type, own);
    const isPlainText = isMisfit || (isTooLarge && typeof own === "string");
    const type: Type = isPlainText || !described.type ? { kind: "text" } : described.type;
    const given = isPlainText ? spelled(own) : own;
    const Control = type.kind === "integer" ? Stepper : Input;
    const reset = ({ currentTarget }: { currentTarget: HTMLElement }): void => {
      // The button goes, and a box would bring up a phone's keyboard.
      currentTarget.closest<HTMLElement>(".parameter")?.focus({ preventScroll: true });
      onChange((sheet) => withoutValue(sheet, name), {
        name: `resetting ${spoken(name)}`,
        notice: `${label(name)} is back at its default.`,
      });
    };
    return (
      <div
        key={name}
        tabIndex={-1}
        class={isCompound(type) || name.startsWith("--") ? "parameter compound" : "parameter"}
        data-blamed={isCompound(type) && blamed.includes(name) ? "" : undefined}
      >
        <div class="parameter-name">
          <label for={isCompound(type) ? undefined : `set-${name}`}>{label(name)}</label>
          {own !== undefined && (
            <button type="button" class="link" aria-label={`Reset ${spoken(name)}`} onClick={reset}>
              Reset
            </button>
          )}
          {comment && (
            <p>
              <Sentence text={comment} />
            </p>
          )}
          {isTooLarge && <p>Too large to show. Type a whole new value to replace it.</p>}
        </div>
        <Control
          path={name}
          type={type}
          value={fits(type, given) ? given : (described.value ?? "")}
          blamed={blamed}
          onChange={(value, step = { name: "changing values" }) =>
            onChange((sheet) => withValue(sheet, [name, value], defaults), step)
          }
        />
      </div>
    );
  };
  return (
    <div class="parameters">
      {form.map(entry)}
      {Object.keys(sheet.parameters).length > 0 && (
        <button type="button" class="link" onClick={() => saveValues(sheet)}>
          Save these values as a file
        </button>
      )}
    </div>
  );
}
