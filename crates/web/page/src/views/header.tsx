import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { recall, store } from "../storage";
import { Icon, IconButton } from "./icon";

interface Props {
  onGames: () => void;
  onDice: () => void;
  onHistory: () => void;
  onOpen: (files: File[]) => void;
  onSave: () => void;
  onShare: () => void;
}

/** The page follows the system, unless the user has asked for the other look. */
function applyTheme(theme: unknown): void {
  document.documentElement.style.colorScheme = theme === "light" || theme === "dark" ? theme : "";
}

function switchTheme(): void {
  const other = matchMedia("(prefers-color-scheme: dark)").matches ? "light" : "dark";
  const theme = document.documentElement.style.colorScheme === other ? null : other;
  store("localStorage", "theme", theme);
  applyTheme(theme);
}

export function Header({
  onGames,
  onDice,
  onHistory,
  onOpen,
  onSave,
  onShare,
}: Props): JSX.Element {
  const picker = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => applyTheme(recall("localStorage", "theme")), []);
  const actions = [
    ["dice", "Dice", onDice],
    ["history", "History", onHistory],
    ["open", "Open", () => picker.current?.click()],
    ["save", "Save", onSave],
    ["link", "Copy link", onShare],
  ] as const;
  return (
    <header>
      <span class="brand">
        <svg viewBox="0 0 24 24" aria-hidden="true">
          <rect width="24" height="24" rx="6" />
          <path d="M7 17h0M12 12h0M17 7h0" />
        </svg>
        <span>bestchance</span>
      </span>
      <button type="button" class="games" aria-haspopup="dialog" onClick={onGames}>
        <Icon name="games" />
        Games
      </button>
      {actions.map(([icon, name, act]) => (
        <button type="button" class="bare" aria-label={name} onClick={act}>
          <Icon name={icon} />
          <span class="roomy">{name}</span>
        </button>
      ))}
      <IconButton icon="theme" label="Switch between light and dark" onClick={switchTheme} />
      <input
        ref={picker}
        type="file"
        multiple
        hidden
        onChange={({ currentTarget }) => {
          onOpen(Array.from(currentTarget.files ?? []));
          currentTarget.value = "";
        }}
      />
    </header>
  );
}
