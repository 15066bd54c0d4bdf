import { expect } from "@playwright/test";
import { box, button, now, settled, tab, test, value } from "./support";

test("a game with secrets is asked by what a side knows", async ({ page }) => {
  await page.goto("/#game=kuhn");
  await expect(value(page)).toHaveText("-0.0555556");
  await button(page, "Show the exact fraction").click();
  await expect(page.getByLabel("Exact fraction")).toHaveText("-1/18");
  await box(page, "Another history").fill("holding 2, after check, bet");
  await button(page, "Show").click();
  await expect(page.getByRole("row", { name: "b=3" })).toContainText("75 %");
  await expect(await tab(page, "Map")).toContainText("Map does not apply to a game with secrets");
});

test("the page deals, hides the other hand until the end, and keeps the game", async ({ page }) => {
  await page.goto("/#game=kuhn");
  let panel = await tab(page, "Play");
  await expect(now(panel)).toContainText("Your move, holding");
  await expect(panel).not.toContainText("Second saw");
  await button(page, "bet").click();
  await expect(now(panel)).toContainText("The game is over");
  await expect(panel.getByRole("listitem").filter({ hasText: "Second saw" })).toHaveCount(1);
  const log = await panel.getByRole("listitem").allInnerTexts();

  await page.reload();
  panel = await tab(page, "Play");
  await expect(panel.getByRole("listitem")).toHaveText(log);
  await panel.getByRole("button", { name: "Undo" }).click();
  await settled(panel);
  await expect(panel.getByRole("listitem")).toHaveText(log.slice(0, 2));
});
