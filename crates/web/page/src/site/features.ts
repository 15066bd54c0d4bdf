// Tells a visitor what their browser lacks.

/** A module that only declares a function type with a 128-bit vector. */
const VECTORS = Uint8Array.of(0, 97, 115, 109, 1, 0, 0, 0, 1, 5, 1, 96, 0, 1, 123);

const NEEDED: [name: string, isThere: () => unknown][] = [
  ["WebAssembly", () => WebAssembly.validate(VECTORS.subarray(0, 8))],
  ["WebAssembly's 128-bit vectors (SIMD)", () => WebAssembly.validate(VECTORS)],
  ["Web Workers", () => Worker],
  ["compression streams", () => new DecompressionStream("deflate-raw")],
];

function passes(test: () => unknown): boolean {
  try {
    return Boolean(test());
  } catch {
    return false;
  }
}

/** Throws a sentence that names the first feature which the site needs, and this browser lacks. */
export function requireFeatures(): void {
  if (location.protocol === "file:") {
    throw new Error("browsers run it only from a web server, and this is a file");
  }
  const lacking = NEEDED.find(([, isThere]) => !passes(isThere));
  if (lacking) {
    throw new Error(
      `this browser lacks ${lacking[0]}, or has it switched off. ` +
        "Use a newer browser, or the command: bestchance serve",
    );
  }
}
