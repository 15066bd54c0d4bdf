// What the site's `index.html` says about its solver. The page that a server gives has none of it.

export interface Site {
  /** The address of the folder with the solver and its worker. */
  folder: URL;
  /** What each job may spend. Nothing in an address or a link changes these. */
  seconds: number;
  mebibytes: number;
}

function read({ solver, seconds, mebibytes }: DOMStringMap): Site | undefined {
  if (solver === undefined) return undefined;
  // Some browsers tell their device's gibibytes. A job gets no more than a quarter of those.
  const { deviceMemory = Infinity } = navigator as { deviceMemory?: number };
  return {
    folder: new URL(solver, location.href),
    seconds: Number(seconds),
    mebibytes: Math.min(Number(mebibytes), deviceMemory * 256),
  };
}

export const SITE = read(document.documentElement.dataset);
