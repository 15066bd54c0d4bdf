// Makes the site's folder from the page's bundle and the solver: `node site.js SOLVER.wasm FOLDER`.

import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { buildSync } from "esbuild";

/** What each job may spend. Whoever publishes the site can change these in its `index.html`. */
const LIMITS = 'data-seconds="120" data-mebibytes="1024"';
/** A plain file server sends no policy, so the page has it. The solver compiles rules as it runs. */
const POLICY = `default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; worker-src 'self'; \
connect-src 'self'; style-src 'self' 'unsafe-inline'; img-src data:; font-src data:; \
base-uri 'none'; form-action 'none'`;

/**
 * @param {string} source
 * @param {Record<string, string>} define
 */
function script(source, define = {}) {
  const options = { bundle: true, minify: true, target: "es2023", write: false, define };
  return buildSync({ entryPoints: [source], ...options }).outputFiles?.[0]?.text ?? "";
}

/** @param {string} words */
function cargo(words) {
  return execFileSync("cargo", words.split(" "), { encoding: "utf8", maxBuffer: 1 << 28 });
}

/** The licences of the crates that the solver is built from. Equal texts stand once. */
function crateLicences() {
  const target = "wasm32-unknown-unknown";
  const tree = `tree --locked -p bestchance-site --target ${target} -e normal,no-proc-macro`;
  const used = new Set(cargo(`${tree} --prefix none`).match(/^\S+ v\S+/gm));
  const metadata = /** @type {unknown} */ (
    JSON.parse(cargo(`metadata --locked --format-version 1 --filter-platform ${target}`))
  );
  const { packages } =
    /** @type {{ packages: Record<"name" | "version" | "license" | "manifest_path" | "source", string>[] }} */ (
      metadata
    );
  /** @type {Map<string, string[]>} */
  const works = new Map();
  for (const { name, version, license, manifest_path: manifest, source } of packages) {
    if (!source || !used.has(`${name} v${version}`)) continue;
    const files = readdirSync(dirname(manifest)).filter((it) => /^(licen[cs]e|copy)/i.test(it));
    const texts = files.sort().map((it) => readFileSync(join(dirname(manifest), it), "utf8"));
    for (const text of texts.length > 0 ? texts : [license]) {
      works.set(text, [...(works.get(text) ?? []), name]);
    }
  }
  return [...works].map(([text, names]) => `${"=".repeat(80)}\n${names.join(", ")}\n\n${text}\n`);
}

const [solver, folder] = process.argv.slice(2);
if (!solver || !folder) throw new Error("name the solver's file, and the folder to make");

/** @param {string} name */
const bundled = (name) => readFileSync(`../bundle/${name}`, "utf8");
const parts = Object.entries({
  "page.js": bundled("page.js"),
  "page.css": bundled("page.css"),
  "worker.js": script("src/site/worker.ts"),
  "solver.wasm": readFileSync(solver),
});
// These lie in a folder that is named by their content, so that no cache can mix two versions.
const hash = parts.reduce((all, [, content]) => all.update(content), createHash("sha256"));
const version = hash.digest("hex").slice(0, 12);
const page = bundled("index.html")
  .replace("<html ", `<html data-solver="${version}/" ${LIMITS} `)
  .replace("<title>", `<meta http-equiv="Content-Security-Policy" content="${POLICY}" />\n<title>`)
  .replace(/"(page\.\w+)"/g, `"${version}/$1"`);
const files = {
  ...Object.fromEntries(parts.map(([name, content]) => [`${version}/${name}`, content])),
  "index.html": page,
  "licences.txt": [bundled("licences.txt"), ...crateLicences()].join("\n"),
};
const define = { VERSION: JSON.stringify(version), FILES: JSON.stringify(Object.keys(files)) };

rmSync(folder, { recursive: true, force: true });
mkdirSync(join(folder, version), { recursive: true });
writeFileSync(join(folder, "offline.js"), script("src/site/offline.ts", define));
for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content);
