// The plainest of file servers, for the tests and the benchmark of the site. It sends no header that helps.

import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { fileURLToPath } from "node:url";

export const SITE = fileURLToPath(new URL("../../../target/site", import.meta.url));

/** Browsers insist on these. The solver's own type is left out, as it is by older servers. */
const TYPES = new Map([
  [".html", "text/html"],
  [".js", "text/javascript"],
  [".css", "text/css"],
  [".txt", "text/plain"],
]);

/**
 * Serves the site on the loopback address, under the path `base`. Its page goes through `edit`.
 * @param {string} base
 * @param {(page: string) => string} edit
 * @returns {Promise<{ address: string, stop: () => void }>}
 */
export async function serveSite(base = "/", edit = (page) => page) {
  const server = createServer((request, response) => {
    const path = new URL(request.url ?? "", "http://127.0.0.1").pathname;
    const name = path.startsWith(base) ? path.slice(base.length) || "index.html" : "missing";
    readFile(join(SITE, name)).then(
      (bytes) => {
        response.setHeader("Content-Type", TYPES.get(extname(name)) ?? "application/octet-stream");
        // Browsers then keep the file for a long time, without asking.
        response.setHeader("Last-Modified", new Date(0).toUTCString());
        response.end(name === "index.html" ? edit(bytes.toString()) : bytes);
      },
      () => response.writeHead(404).end(),
    );
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  const stop = () => {
    server.close();
    server.closeAllConnections();
  };
  return { address: `http://127.0.0.1:${port}${base}`, stop };
}
