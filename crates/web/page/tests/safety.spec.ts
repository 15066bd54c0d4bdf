import { expect } from "@playwright/test";
import type { Locator, Page } from "@playwright/test";
import { box, button, link, RUNAWAY, tab, test, value } from "./support";

/** Waits for `shown`, and asks again as long as the server has yet to notice that a solve is over. */
async function admitted(page: Page, shown: Locator): Promise<void> {
  const refusal = page.getByRole("alert").filter({ hasText: "solves at once" });
  for (;;) {
    await expect(shown.or(refusal)).toBeVisible();
    if (await shown.isVisible()) return;
    await button(page, "Try again").click();
  }
}

test("a long solve shows progress, and every cancel frees its worker", async ({ page }) => {
  await page.goto(link(RUNAWAY));
  // One round more than the server has workers.
  for (let round = 0; round < 4; round++) {
    await admitted(page, page.getByRole("progressbar"));
    await expect(page.getByText(/^(exploring|solving)(: [1-9].*)? · \d+ MiB/)).toBeVisible();
    await button(page, "Cancel").click();
    await expect(page.getByText("Cancelled.")).toBeVisible();
    await button(page, "Try again").click();
  }
});

test("a busy server says so, and is free once pages leave @server", async ({ page, context }) => {
  const others = [await context.newPage(), await context.newPage(), await context.newPage()];
  for (const other of others) {
    await other.goto(link(RUNAWAY));
    await expect(button(other, "Cancel")).toBeVisible();
  }
  await page.goto("/#game=conquest");
  await expect(page.getByRole("alert")).toContainText("at most 3 solves at once");
  await others[0]?.close();
  await admitted(page, value(page));
  await expect(value(page)).toHaveText("13.5522 %");

  await page.goto(link(RUNAWAY));
  await expect(button(page, "Cancel")).toBeVisible();
  await others[1]?.goto("/licences.txt");
  const last = await context.newPage();
  await last.goto("/#game=conquest");
  await admitted(last, value(last));
  await expect(value(last)).toHaveText("13.5522 %");
});

test.describe("with a short time limit", () => {
  test.use({ seconds: 0.5 });

  test("a link cannot raise it", async ({ page }) => {
    await page.goto(link(RUNAWAY, "&timeout=1000"));
    await expect(page.getByRole("alert")).toContainText("The time limit was reached");
    await expect(value(page)).toBeHidden();
  });
});

test("text from rules stays text in every view", async ({ page }) => {
  const markup = "<img src=x id=markup>";
  const rules = `# ${markup}: ${markup}
    param labels = ["${markup}", "plain"]  # ${markup}
    param constructor = 2
    param __proto__ = {toString: 1}
    require constructor > 0, "${markup}"
    position p(a: 0 to 2, b: 0 to 2) {
        choose { say(text in labels) { if (text == "plain") == (a > b) and d6 > 3 { win }; lose } }
    }
    start p(0, 0)`;
  await page.goto(link(rules, `&name=${markup}`));
  const showsText = async (where: Locator): Promise<void> => {
    await expect(where).toContainText(markup);
    await expect(page.locator("#markup")).toHaveCount(0);
  };
  await showsText(page.getByRole("heading", { level: 1 }));
  for (const name of ["Rules", "Parameters", "Moves", "Map", "Play"]) {
    await showsText(await tab(page, name));
  }
  const outcomes = await tab(page, "Outcomes");
  await page.getByLabel("At the end of the game").fill("labels[0]");
  await page.keyboard.press("Enter");
  await showsText(outcomes.locator("svg"));
  await box(page, "constructor").fill("0");
  await showsText(page.getByRole("alert"));
  await button(page, "Games").click();
  await showsText(page.getByRole("dialog"));
});
