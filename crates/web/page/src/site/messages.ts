// What the page and one of its workers send each other.

export interface Task {
  solver: WebAssembly.Module;
  route: string;
  body: string;
  seconds: number;
  mebibytes: number;
}

/** Any number of lines, and then that the task has ended. */
export type Report = { line: string } | Ended;

export interface Ended {
  /** Whether the worker now has the solution of the task's game. */
  isKept: boolean;
  /** Whether it is worth keeping for further tasks. */
  isFit: boolean;
}
