// Gives every test a server of its own, and fails it if the page errs or calls any other host.
// A test runs on both transports, unless it has the tag `@server` or `@site`.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { deflateRawSync } from "node:zlib";
import { test as base, expect } from "@playwright/test";
import type { Locator, Page } from "@playwright/test";
import { serveSite } from "../file-server";

const BUILT = fileURLToPath(new URL("../../../../target/debug/bestchance", import.meta.url));

export interface Options {
  transport: "server" | "site";
  /** What each job may spend. */
  seconds: number;
  mebibytes: number;
}

async function startServer(seconds: number, mebibytes: number) {
  const limits = ["--timeout", `${seconds}`, "--max-memory", `${mebibytes}MiB`];
  const server = spawn(process.env.BESTCHANCE ?? BUILT, ["serve", "--port", "0", ...limits]);
  const [output] = (await once(server.stdout, "data")) as [Buffer];
  return { address: /http:\S+/.exec(output.toString())?.[0], stop: () => server.kill() };
}

function startSite(seconds: number, mebibytes: number) {
  const limits = `data-seconds="${seconds}" data-mebibytes="${mebibytes}"`;
  return serveSite("/", (page) => page.replace(/data-seconds="\d+" data-mebibytes="\d+"/, limits));
}

export const test = base.extend<Options>({
  transport: ["server", { option: true }],
  seconds: [86400, { option: true }],
  mebibytes: [1024, { option: true }],
  baseURL: async ({ transport, seconds, mebibytes }, use) => {
    const start = transport === "site" ? startSite : startServer;
    const { address, stop } = await start(seconds, mebibytes);
    await use(address);
    stop();
  },
  context: async ({ context, baseURL }, use) => {
    const faults: string[] = [];
    context.on("weberror", (error) => faults.push(error.error().message));
    context.on("console", (message) => {
      if (message.text().includes("Content Security Policy")) faults.push(message.text());
    });
    context.on("request", (request) => {
      if (!request.url().startsWith(baseURL ?? "")) faults.push(request.url());
    });
    await use(context);
    expect(faults).toEqual([]);
  },
});

export const COIN = `# Pièce: one toss.
param odds = 1/4
position toss { if chance(odds) { win } else { lose } }
start toss
`;

export const RUNAWAY = `fn slow(n) { return sum((n + i) * i % 7 for i in 1 to 20000) }
position count(n: 0 to 99999999) {
    if slow(n) < 0 or n == 99999999 or chance(1/2) { win } else { goto count(n + 1) }
}
start count(0)`;

/** The address of a link, made without the page's own code. */
export function link(rules: string, more = ""): string {
  return `/#rules=${deflateRawSync(rules).toString("base64url")}${more}`;
}

export function value(page: Page): Locator {
  return page.getByRole("status", { name: "Value" });
}

export function editor(page: Page): Locator {
  return page.getByRole("textbox", { name: "Rules" });
}

export function button(page: Page, name: string): Locator {
  return page.getByRole("button", { name, exact: true });
}

export function box(page: Page, name: string): Locator {
  return page.getByLabel(name, { exact: true }).and(page.locator("input, select"));
}

/** Chooses a tab, and gives its panel. */
export async function tab(page: Page, name: string): Promise<Locator> {
  await page.getByRole("tab", { name }).click();
  return page.getByRole("tabpanel", { name });
}

export async function write(page: Page, rules: string): Promise<void> {
  await tab(page, "Rules");
  await editor(page).press("ControlOrMeta+a");
  await page.keyboard.insertText(rules);
}

export function notice(page: Page): Locator {
  return page.getByRole("status", { name: "Notice" });
}

export function answer(page: Page): Locator {
  return page.getByRole("region", { name: "Answer" });
}

/** Opens files, each given by its name and its bytes. */
export async function openFiles(page: Page, ...files: [string, Buffer][]): Promise<void> {
  const chooser = page.waitForEvent("filechooser");
  await button(page, "Open").click();
  await (
    await chooser
  ).setFiles(files.map(([name, buffer]) => ({ name, mimeType: "text/plain", buffer })));
}

/** Brings back the newest version in the history that has this caption. */
export async function restore(page: Page, caption: string): Promise<void> {
  await button(page, "History").click();
  await page.getByRole("button", { name: caption }).first().click();
}

/** Waits until the view in `panel` shows what was last asked for. */
export async function settled(panel: Locator): Promise<void> {
  await expect(panel.locator(".view")).toHaveAttribute("aria-busy", "false");
}

/** A double click where the pointer is. The second click comes once the first has had its `effect`. */
export async function doubleClick(page: Page, effect: () => Promise<void>): Promise<void> {
  for (const clickCount of [1, 2]) {
    await page.mouse.down({ clickCount });
    await page.mouse.up({ clickCount });
    if (clickCount === 1) await effect();
  }
}

export function now(panel: Locator): Locator {
  return panel.getByRole("region", { name: "Now" });
}

/** Types each of `texts` into Play. */
export async function enter(panel: Locator, ...texts: string[]): Promise<void> {
  for (const text of texts) {
    await settled(panel);
    await box(panel.page(), "Move or roll").fill(text);
    await panel.page().keyboard.press("Enter");
  }
}
