// A roll is typed, and its chart follows.

import { expect } from "@playwright/test";
import { button, test } from "./support";

test("a typed roll gets its chart and its chances", async ({ page }) => {
  await page.goto("/");
  await button(page, "Dice").click();
  const dialog = page.getByRole("dialog", { name: "Dice" });
  await expect(dialog).toContainText(/Mean\s*12\.2446/);
  await expect(dialog.getByLabel("Roll", { exact: true })).toBeFocused();
  await dialog.getByLabel("Roll", { exact: true }).fill("2D6+1");
  await expect(dialog).toContainText(/Median\s*8/);
  await expect(dialog.locator("[aria-label=rect] rect")).toHaveCount(11);
  await expect(dialog.getByRole("row", { name: /^12 / })).toContainText(/5\.55556 %\s*8\.33333 %/);
  await page.reload();
  await button(page, "Dice").click();
  await expect(dialog.getByLabel("Roll", { exact: true })).toHaveValue("2D6+1");
});

test("a roll that is cut off or wrong says so, and its text stays text", async ({ page }) => {
  await page.goto("/");
  await button(page, "Dice").click();
  const dialog = page.getByRole("dialog", { name: "Dice" });
  await button(page, "d6!").click();
  await expect(dialog.getByRole("note")).toContainText("cut off");
  await dialog.getByLabel("Roll", { exact: true }).fill("d1!");
  await expect(dialog.getByRole("alert")).toContainText("always explodes");
  await dialog.getByLabel("Roll", { exact: true }).fill('draw(["<b>x</b>", "y"])');
  await expect(dialog.getByRole("row", { name: "<b>x</b>" })).toContainText("50 %");
  await expect(dialog.locator("b")).toHaveCount(0);
});
