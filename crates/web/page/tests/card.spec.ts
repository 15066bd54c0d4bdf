// Strategy cards, and charts over expressions.

import { expect } from "@playwright/test";
import { button, link, tab, test } from "./support";

test("a card is found on request, and is all that is printed", async ({ page }) => {
  await page.goto('/#game=pig&parameters={"target":"50"}');
  const panel = await tab(page, "Card");
  await panel.getByLabel("Numbers on the card").selectOption("2");
  await button(page, "Find a card").click();
  await expect(panel.locator("pre")).toContainText("hold");
  await expect(panel).toContainText("against the best reply");
  await page.emulateMedia({ media: "print" });
  await expect(panel.locator("pre")).toBeVisible();
  await expect(panel.getByLabel("Numbers on the card")).toBeHidden();
  await expect(page.locator("header").first()).toBeHidden();
});

test("a refused expression stays in its box", async ({ page }) => {
  await page.goto('/#game=pig&parameters={"target":"10"}');
  const panel = await tab(page, "Card");
  await panel.getByLabel("It may also use").fill("pott");
  await button(page, "Find a card").click();
  await expect(panel).toContainText("pott");
  await expect(panel.getByLabel("It may also use")).toHaveValue("pott");
});

test("a chart over expressions says where moves differ", async ({ page }) => {
  await page.goto('/#game=pig&parameters={"target":"50"}');
  const panel = await tab(page, "Map");
  await panel.getByText("Chart over expressions").click();
  const chart = panel.locator(".expressions");
  await chart.getByLabel("Columns").fill("pot // 25");
  await button(page, "Draw").click();
  await chart.getByRole("application").press("ArrowLeft");
  await expect(chart.locator(".readout")).toContainText(/with roll.*elsewhere.*hold/);
  await expect(chart).toContainText("A slash");
});

test("every numbered move has a colour, in order", async ({ page }) => {
  await page.goto(
    link(`position p(x: 1 to 12) { choose { say(n in 1 to 12) { if n == x { win }; lose } } }
    start p(1)`),
  );
  const panel = await tab(page, "Map");
  await expect(panel.locator(".legend").first()).toContainText(/n=9\).*n=10\).*n=11\).*n=12\)/);
});
