// The browser's side of the benchmark in crates/cli/benches/peers/page.rs.
//
// It opens the address that it is given, which is on the site if it starts with `#`. It then reads lines
// of `LABEL=VALUE`, or of a link from its `#` on. For each it sets the input with that label or follows
// the link, and prints the seconds until the result is drawn, and the game's value.

import { createInterface } from "node:readline";
import { chromium } from "@playwright/test";
import { launchOptions } from "./chromium.js";
import { serveSite } from "./file-server.js";

/**
 * Runs in the page.
 * @param {HTMLElement} input
 * @param {string} value
 * @returns {Promise<number>}
 */
async function change(input, value) {
  const started = performance.now();
  await new Promise((resolve) => {
    const observer = new MutationObserver(() => {
      if (document.querySelector(":is(.headline, :not([hidden]) > .view)[aria-busy=true]")) return;
      observer.disconnect();
      // A task that is queued in a frame's callback runs once that frame is drawn.
      requestAnimationFrame(() => setTimeout(resolve));
    });
    observer.observe(document.body, { subtree: true, attributeFilter: ["aria-busy"] });
    if (input instanceof HTMLInputElement) {
      input.value = value;
      input.dispatchEvent(new Event("input", { bubbles: true }));
    } else location.hash = value;
  });
  return (performance.now() - started) / 1000;
}

const [address = "", tab = "Moves"] = process.argv.slice(2);
const browser = await chromium.launch(launchOptions);
const page = await browser.newPage();
const site = address.startsWith("#") ? await serveSite() : undefined;
await page.goto((site?.address ?? "") + address);
await page.getByRole("tab", { name: tab }).click();
await page.getByRole("tabpanel", { name: tab }).locator("table, svg").first().waitFor();
console.log("ready");
for await (const line of createInterface({ input: process.stdin })) {
  const [label = "", value = ""] = line.split("=");
  const seconds = await (line.startsWith("#")
    ? page.locator("body").evaluate(change, line)
    : page.getByLabel(label, { exact: true }).evaluate(change, value));
  console.log(seconds, await page.getByRole("status", { name: "Value" }).textContent());
}
await browser.close();
site?.stop();
