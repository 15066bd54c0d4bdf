// The shapes of what the server's routes take and give. See docs/web.md.

/** A parameter's value. Numbers are strings, so that nothing rounds them. */
export type Datum = string | boolean | Datum[] | { [part: string]: Datum };

export type Type =
  | { kind: "integer" | "fraction" | "bool" | "text" | "lines" }
  | { kind: "suggested"; texts: string[] }
  | { kind: "word"; words: string[] }
  | { kind: "sequence"; item: Type }
  | { kind: "tuple"; items: Type[] }
  | { kind: "record"; parts: { name: string; type: Type }[] };

/** Values by the names of their parameters. */
export type Values = Record<string, Datum>;

/** What every request for work starts with. */
export interface Game {
  rules: string;
  parameters: Values;
}

export interface BuiltIn {
  name: string;
  rules: string;
}

export interface Parameter {
  name: string;
  comment: string | null;
  /** Both are null if the value is too large for a form. */
  type: Type | null;
  value: Datum | null;
}

/** Lines and columns count characters, from 1. */
export interface Mistake {
  message: string;
  notes?: string[];
  help?: string;
  line?: number;
  column?: number;
  end_line?: number;
  end_column?: number;
}

/** JSON has no infinite numbers. */
export type Amount = number | "inf" | "-inf";

export interface Valued {
  value: Amount;
  lower: Amount;
  upper: Amount;
  /** The value for people, with no digit that the bounds leave in doubt. */
  text: string;
  /** Whether the bounds are so far apart that `value` would mislead. */
  vague?: true;
}

export interface Move extends Valued {
  name: string;
  /** As a player says it. */
  words: string;
  best: boolean;
  weight: number;
  cost: string;
}

export interface Decision {
  place: string;
  /** Who chooses, where that needs saying. */
  chooser?: string | null;
  /** Whether a strategy may mix its moves. */
  hidden: boolean;
  moves: Move[];
  opponent?: string;
  opponent_place?: string;
  opponent_moves?: Move[];
  /** The worst moves are left out of a very long list. */
  moves_left_out?: number;
  /** In a game with secrets. The `place` is then what the side knows. */
  knowledge?: { beliefs: (Valued & { state: string })[]; caveat: string | null };
}

/** What a game's values mean. */
export interface Goal {
  title: string;
  /** For a column of them. */
  heading: string;
  measure: "chance" | "score";
}

/** A position in parts. Each field is a list of items, which for a plain field has one. */
export interface Place {
  name: string;
  fields: string[][];
  /** The rolls and moves that a decision there has seen. */
  seen: { name: string; value: string }[];
}

export interface Explanation {
  /** A heading and a phrase for each. */
  facts: [string, string][];
  lines: { line: number; text: string; share: number }[];
}

export interface Answer extends Valued, Decision, Goal {
  first_choice: Place | null;
  /** Whether the other side may have replies to its moves. */
  has_replies: boolean;
  range: string;
  /** The verdict on a model's property. */
  holds?: boolean;
  note?: string;
  cut_off?: string;
  exact?: string;
  after_rolling: Decision[];
  more_after_rolling: boolean;
  explanation?: Explanation;
  positions: number;
  seconds: number;
}

/** A decision of one side that follows a move of the other. */
export interface Reply extends Decision {
  after: string;
  chance: Valued;
  label: string | null;
}

export interface Field {
  name: string;
  sequence: boolean;
  /** The length of a sequence, if that is fixed. */
  length: number | null;
  /** Of the field, or of each of its items. */
  range: [string, string] | null;
  words: string[] | null;
}

export interface PositionKind {
  name: string;
  fields: Field[];
}

export interface Checked extends Goal {
  parameters: Parameter[];
  /** The parameters as the rules alone give them, if those can be read without the values. */
  defaults?: Parameter[];
  positions: PositionKind[];
  players: string[];
  has_secrets: boolean;
}

export interface Axis {
  name: string;
  values: string[];
}

export type Cell =
  | (Valued & {
      best: string | null;
      other_moves?: string[];
      weight: number;
      tie: boolean;
      error?: never;
    })
  | { error: Mistake };

export interface Table extends Goal {
  x: Axis;
  y: Axis | null;
  /** A row along `x` for each value of `y`. */
  cells: Cell[];
  seconds?: number;
}

/** The values that the ranges of a sweep stand for. */
export interface Axes extends Goal {
  across: string[];
  up: string[] | null;
}

export interface Distribution {
  of: string;
  /** When it is read, such as "at the end". It is empty for a roll. */
  when: string;
  /** Why that is before the end, and how to get the figure at the end; or how a roll is cut off. */
  note: string | null;
  outcomes: {
    name: string;
    number: number | null;
    chance: Valued;
    at_least: Valued | null;
    at_most: Valued | null;
  }[];
  unlisted: number;
  mean: Valued | null;
  deviation: Valued | null;
  median: Valued | null;
}

export interface Stats extends Goal {
  place: string;
  results: Record<"win" | "draw" | "loss", Valued> | null;
  endless: Valued;
  visits: { position: string; count: Valued; only_to_end: Valued }[];
  moves: Valued | null;
  distribution: Distribution | null;
}

export interface StrategyCard {
  strategy: string;
  numbers: number;
  tables: { name: string; key: string; entries: [string, string][] }[];
  value: Valued;
  loss: Valued;
}

export interface Cards {
  title: string;
  cards: StrategyCard[];
  optimum: Valued;
  choices_matter: boolean;
  left_to_best: string[];
  /** The limit that ended the search early. */
  cut_short: string | null;
}

export interface Reckoning extends Record<
  "expected" | "mistakes" | "opponent_mistakes" | "luck",
  Valued
> {
  kind: "over";
  result: string;
}

/** What the server does in a game at the table. */
export interface Delegation {
  plays_opponent: boolean;
  rolls: boolean;
}

export interface Seating extends Delegation {
  side: string;
}

/** A move, the result of a roll, null to leave either to the server, or a change of its part. */
export type Entry = string | null | Delegation;

/** A position of a game at the table. */
export interface Scene {
  place: string;
  /** As the rules put it to the user. */
  label: string | null;
  /** Whether the fields in `place` are as the opponent sees them. */
  is_theirs: boolean;
}

interface Roll {
  kind: "roll";
  /** Such as "Your roll". */
  whose: string | null;
  /** What the rules call it, and how they write it. */
  label: string | null;
  roll: string;
}

/** The values of moves are the user's, whoever is to move. */
export type Prompt =
  | ({ kind: "move"; whose: string; seen: string[] } & Decision)
  | (Roll & { detail: string | null; line: string; expected: string; choices: string[] })
  | { kind: "paused" }
  | Reckoning;

export type Happening =
  | ({ kind: "turn" } & Scene)
  | {
      kind: "move";
      subject: string;
      is_users: boolean;
      words: string;
      cost: Valued | null;
      better: string | null;
    }
  | (Roll & { result: string })
  | { kind: "score"; gain: string; total: string }
  | { kind: "gap"; events: number };

export interface Session extends Goal, Scene {
  /** How many of the entries were made. `rejected` says what is wrong with the next. */
  accepted: number;
  rejected: Mistake | null;
  prompt: Prompt;
  events: Happening[];
  players: string[];
}

/** A game with secrets, as the user may see it. It has no decision once it is over. */
export interface Dealt extends Goal, Pick<Session, "accepted" | "rejected"> {
  lines: string[];
  history: string;
  decision: Decision | null;
}

export interface Failure {
  status: "error" | "limit" | "refused";
  error: Mistake;
  /** The bounds that a solve had reached at its limit. */
  range?: string;
  /** From a check: the form with its defaults, if only the given parameters are wrong. */
  parameters?: Parameter[];
  defaults?: Parameter[];
  /** From a check: the paths of the values that the mistake is due to. */
  blamed?: string[];
}

export interface Progress {
  status: "running";
  phase: string;
  /** Those of the phase so far, and in all if that is known. */
  positions: number;
  total: number | null;
  bytes: number;
  seconds: number;
  seconds_left: number | null;
  /** Of a sweep: how many are done, and how many there are. */
  cells: [number, number] | null;
}

/** The result of each route. */
export interface Results {
  check: Checked;
  solve: Answer;
  replies: { replies: Reply[]; is_all: boolean };
  map: Table;
  axes: Axes;
  values: { values: Values };
  sweep: Table;
  stats: Stats;
  card: Cards;
  dice: Distribution;
  play: Session;
  deal: Dealt;
}
