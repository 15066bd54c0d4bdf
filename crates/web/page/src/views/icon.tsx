import type { JSX } from "preact";

const PATHS = {
  games: "M4 4h6v6H4zM14 4h6v6h-6zM4 14h6v6H4zM14 14h6v6h-6z",
  dice: "M7 4h10a3 3 0 0 1 3 3v10a3 3 0 0 1-3 3H7a3 3 0 0 1-3-3V7a3 3 0 0 1 3-3zM8.5 15.5h0M12 12h0M15.5 8.5h0",
  open: "M3 19V5h6l2 3h8v3M3 19l3-8h16l-3 8z",
  save: "M12 4v11M7 10l5 5 5-5M4 20h16",
  link: "M10 14l4-4M11 6l1-1a4.9 4.9 0 0 1 7 7l-1 1M13 18l-1 1a4.9 4.9 0 0 1-7-7l1-1",
  history: "M4 12a8 8 0 1 0 2.5-5.8L4 8.5M4 4v4.5h4.5M12 8v4.5l3 1.5",
  theme: "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18zv18M12 8h6M12 12h8M12 16h6",
  plus: "M12 6v12M6 12h12",
  minus: "M6 12h12",
  cross: "M7 7l10 10M17 7L7 17",
};

/** A decoration: its button carries the name. */
export function Icon({ name }: { name: keyof typeof PATHS }): JSX.Element {
  return (
    <svg class="icon" viewBox="0 0 24 24" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}

interface ButtonProps {
  icon: keyof typeof PATHS;
  label: string;
  onClick: () => void;
}

export function IconButton({ icon, label, onClick }: ButtonProps): JSX.Element {
  return (
    <button type="button" class="bare" aria-label={label} title={label} onClick={onClick}>
      <Icon name={icon} />
    </button>
  );
}
