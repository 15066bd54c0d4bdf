// What only the static site does. Its other tests are those of the server.

import { expect } from "@playwright/test";
import { serveSite } from "../file-server";
import { answer, box, button, COIN, editor, link, RUNAWAY, test, value, write } from "./support";

test.describe("@site", () => {
  test("it works under a path, keeps that in links, and then works offline", async ({
    browser,
  }) => {
    const { address, stop } = await serveSite("/games/best%20chance/");
    const page = await browser.newPage();
    const requests: string[] = [];
    page.context().on("request", (request) => requests.push(request.url()));
    await page.goto(address + link(COIN).slice(1));
    await expect(value(page)).toHaveText("25 %");
    await button(page, "Copy link").click();
    await expect(page).toHaveURL(new RegExp(`^${address}#`));
    await page.evaluate(async () => (await navigator.serviceWorker.ready).scope);
    expect(requests.filter((it) => !it.startsWith(address))).toEqual([]);

    stop();
    await page.goto("about:blank");
    await page.goto(`${address}?from=a-friend#game=conquest`);
    await expect(value(page)).toHaveText("13.5522 %");
    await page.close();
  });

  test("a visitor gets a new version of the page at the next visit", async ({ browser }) => {
    let version = "old";
    const marked = (page: string) => page.replace("<html ", `<html data-version="${version}" `);
    const { address, stop } = await serveSite("/", marked);
    const page = await browser.newPage();
    await page.goto(address);
    await page.waitForFunction(() => navigator.serviceWorker.controller !== null);
    version = "new";
    await page.goto("about:blank");
    await page.goto(address);
    await expect(page.locator("html")).toHaveAttribute("data-version", "new");
    await page.close();
    stop();
  });

  for (const [feature, removal] of Object.entries({
    WebAssembly: "delete globalThis.WebAssembly",
    "128-bit vectors": "WebAssembly.validate = (module) => module.length <= 8",
    "Web Workers": "delete globalThis.Worker",
  })) {
    test(`a browser without ${feature} is told so`, async ({ page }) => {
      await page.addInitScript(removal);
      await page.goto("/");
      await expect(page.getByRole("alert")).toContainText(new RegExp(`lacks .*${feature}`));
    });
  }

  test("the editor answers during a solve", async ({ page }) => {
    await page.goto(link(RUNAWAY));
    await expect(button(page, "Cancel")).toBeVisible();
    await write(page, "position p { goto nowhere }\nstart p");
    await expect(page.getByRole("alert")).toContainText("nowhere");
    await write(page, COIN);
    await expect(value(page)).toHaveText("25 %");
  });

  test("numbers past 32 bits are not cut short", async ({ page }) => {
    const rules = (body: string) => `position p(n) { ${body} }\nstart p(4294967296)`;
    await page.goto(link(rules("if chance((n + 1) / (4 * n + 4)) { win } else { lose }")));
    await expect(value(page)).toHaveText("25 %");
    await write(page, rules("if [true, false][n] { win } else { lose }"));
    await expect(page.getByRole("alert")).toContainText("4294967296");
  });

  test.describe("with little memory", () => {
    test.use({ mebibytes: 8 });

    test("a game that is too large names its command, and nothing is lost", async ({ page }) => {
      await page.goto('/#game=ur&parameters={"pieces":"6"}');
      await expect(page.getByRole("alert")).toContainText("memory");
      await expect(page.locator(".command")).toHaveText("bestchance solve ur -p pieces=6");
      await box(page, "pieces").fill("1");
      await expect(answer(page)).toContainText("%");
      await expect(page.getByRole("alert")).toBeHidden();

      const wide = `param word = "a"
        position p(a: 0 to 9999, b: 0 to 9999) { if chance(1/1000000) and a == b { win }
            if a == 9999 { lose }; goto p((a * 7 + d6) % 10000, (b * 11 + a + d4) % 10000) }
        start p(0, 0)`;
      const values = encodeURIComponent(JSON.stringify({ word: "it's $HOME" }));
      await page.goto(link(wide, `&name=mine&parameters=${values}`));
      await expect(page.locator(".command")).toContainText("bestchance solve mine.game -p 'word=");
      await expect(page.locator(".command")).toContainText(String.raw`it'\''s $HOME`);
      await page.reload();
      await page.getByRole("tab", { name: "Rules" }).click();
      await expect(editor(page)).toContainText("chance(1/1000000)");
    });
  });
});
