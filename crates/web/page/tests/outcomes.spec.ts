// The figures of the Outcomes tab are those of the game that the headline is about.

import { expect } from "@playwright/test";
import { answer, box, button, link, settled, tab, test, value } from "./support";

test("outcomes begin after the roll of the open position", async ({ page }) => {
  await page.goto('/#game=last_throw&parameters={"throws":"2"}');
  await button(page, "throwing(left=2) die=6").click();
  const panel = await tab(page, "Outcomes");
  await expect(panel).toContainText(/Mean of score\s*6\D/);
  await expect(panel).toContainText("throwing(left=2) die=6");
});

test("the loser of a duel ends with no hit points", async ({ page }) => {
  await page.goto("/#game=duel");
  const panel = await tab(page, "Outcomes");
  await expect(panel).toContainText(/Mean of red_hp\s*8\.9928/);
  await expect(panel).toContainText("red_hp at the end");
  await panel.locator("[aria-label=rect] rect").first().hover();
  await expect(panel.locator("[aria-label=tip]")).toContainText(/red_hp = 0.*86\.9287 %/);
  await expect(panel.getByRole("note")).toHaveCount(0);
});

test("rules that end before their fields change are told so", async ({ page }) => {
  await page.goto(
    link(`position fight(hp: 1 to 6) { let left = hp - d6; if left <= 0 { lose }; win }
    start fight(3)`),
  );
  const panel = await tab(page, "Outcomes");
  await expect(panel).toContainText("Mean of hp, before the last changes");
  await expect(panel.getByRole("note")).toContainText("win with hp = ...");
});

test("visits go by the names of positions", async ({ page }) => {
  await page.goto("/#game=shut_the_box");
  const panel = await tab(page, "Outcomes");
  const visits = panel.getByRole("table", { name: "Expected visits" });
  await expect(visits.getByRole("row", { name: "rolled" })).toContainText("5.75307");
  await expect(panel).not.toContainText("turns");
});

test("the expression outlasts a reload", async ({ page }) => {
  await page.goto("/#game=last_throw");
  const panel = await tab(page, "Outcomes");
  await page.getByLabel("At the end of the game").fill("left * 10");
  await page.keyboard.press("Enter");
  await expect(panel).toContainText("Mean of left * 10");
  await settled(panel);
  await page.reload();
  await tab(page, "Outcomes");
  await expect(page.getByLabel("At the end of the game")).toHaveValue("left * 10");
});

test("a type that is added to a fighter is a new one", async ({ page }) => {
  await page.goto("/#game=duel");
  await expect(value(page)).toContainText("13.0713 %");
  await button(page, "Add to blue types").click();
  await expect(box(page, "blue types 2")).toHaveValue("fire");
  await box(page, "blue types 2").selectOption("normal");
  await expect(answer(page)).toContainText("must differ");
});

test("the distribution has a table of its numbers", async ({ page }) => {
  await page.goto('/#game=last_throw&parameters={"throws":"2"}');
  const panel = await tab(page, "Outcomes");
  await panel.getByText("The numbers").click();
  const last = panel.getByRole("table", { name: "Chances" }).getByRole("row").last();
  await expect(last.getByRole("cell")).toHaveText(["25 %", "25 %", "100 %"]);
});
