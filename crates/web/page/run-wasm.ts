// Cargo's runner for tests that are built as WebAssembly. A failure there is a trap, and nothing prints.

import { readFileSync } from "node:fs";
import { Host } from "./src/site/host";
import type { Exports } from "./src/site/host";

const file = process.argv[2] ?? "";
const module = new WebAssembly.Module(readFileSync(file));
const host = new Host<Exports & { main(count: number, words: number): number }>(
  module,
  console.log,
);
try {
  process.exitCode = host.exports.main(0, 0);
  if (file.includes("random_rules") && host.compiled === 0) throw new Error("no rules compiled");
  console.log(`passed, with ${host.compiled} modules of generated code`);
} catch (error) {
  console.error(host.panic ?? "", error);
  process.exitCode = 1;
}
