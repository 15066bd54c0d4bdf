// What a player at a real table meets.

import { expect } from "@playwright/test";
import { answer, box, button, enter, link, now, settled, tab, test, value } from "./support";

test("Play says whose roll it is, and shows the position from the user's side", async ({
  page,
}) => {
  await page.goto('/#game=ur&parameters={"pieces":"1"}');
  const panel = await tab(page, "Play");
  await expect(now(panel).getByRole("heading")).toHaveText(
    "Your roll. Enter the total of the four dice",
  );
  await button(page, "2").click();
  await button(page, "move from 0").click();
  await expect(now(panel).getByRole("heading")).toContainText("The opponent's roll.");
  await expect(now(panel)).toContainText("Your squares: 2.");
  await expect(panel.getByRole("listitem").filter({ hasText: "roll" })).toHaveText(
    "Your roll, the total of the four dice: 2",
  );
});

test("the slower fighter sees their own best move, under their name", async ({ page }) => {
  await page.goto("/#game=duel");
  await box(page, "red name").fill("Slowpoke");
  await box(page, "red speed").fill("1");
  await expect(answer(page)).toContainText("Chance that Slowpoke wins");
  await expect(page.getByRole("table")).toContainText("Snorlax chooses");
  const replies = page.getByRole("region", { name: "Replies" });
  await expect(replies.getByRole("heading")).toHaveText("Slowpoke’s best reply");
  await expect(replies.locator("summary")).toHaveCount(4);
  await replies.getByText("Mega Kick").click();
  await replies.getByRole("button", { name: "Slowpoke has 153 HP" }).click();
  await expect(page.getByRole("table")).toContainText("Slowpoke chooses");

  const panel = await tab(page, "Play");
  await expect(now(panel).getByRole("heading")).toHaveText("Your move as Slowpoke");
});

test("labels stay text", async ({ page }) => {
  const text = "<img src=x onerror=alert(1)> `a`";
  await page.goto(
    link(
      `sides a as "${text}", b
    position p as "${text}" { a chooses { go { if d6 as "${text}" naming {top: 6} == 6 { a wins } } }; b wins }
    start p`
        .replace("if d6", "if (d6")
        .replace("6} ==", "6}) =="),
    ),
  );
  await expect(answer(page)).toContainText(`Chance that ${text} wins`);
  const panel = await tab(page, "Play");
  await enter(panel, "go");
  await expect(now(panel).getByRole("heading")).toHaveText(`Your roll as ${text}. Enter ${text}`);
  await button(page, "top").click();
  await expect(now(panel)).toContainText("You win.");
  await expect(page.locator("img")).toHaveCount(0);
});

test("the focus stays in the game after a move, and in the form after a reset", async ({
  page,
}) => {
  await page.goto('/#game=pig&parameters={"target":"20"}');
  const panel = await tab(page, "Play");
  await button(page, "roll").press("Enter");
  await expect(now(panel)).toBeFocused();
  await page.keyboard.press("Tab");
  await expect(button(page, "1")).toBeFocused();
  await button(page, "Reset target").press("Enter");
  await page.keyboard.press("Tab");
  await expect(button(page, "Lower target")).toBeFocused();
});

test("an undo after a refused entry takes back no good one", async ({ page }) => {
  await page.goto('/#game=pig&parameters={"target":"20"}');
  const panel = await tab(page, "Play");
  await enter(panel, "roll", "5", "fold");
  await expect(panel.getByRole("alert")).toBeVisible();
  await button(page, "Undo").click();
  await expect(panel.getByRole("alert")).toBeHidden();
  await settled(panel);
  await expect(now(panel)).toContainText("The pot is 5.");
});

test.describe("on a phone", () => {
  test.use({ viewport: { width: 320, height: 640 }, isMobile: true, hasTouch: true });

  test("the form stays where it is as the answer changes", async ({ page }) => {
    await page.goto("/#game=conquest");
    await expect(value(page)).toBeVisible();
    const top = (): Promise<number> =>
      box(page, "armies").evaluate((it) => it.getBoundingClientRect().top + scrollY);
    const before = await top();
    await box(page, "armies").fill("0");
    await expect(page.getByRole("alert")).toBeVisible();
    expect(await top()).toBeCloseTo(before, 0);
  });

  test("the best move, its cost and Play are at hand", async ({ page }) => {
    await page.goto("/#game=duel");
    const best = answer(page).getByRole("button", { name: "Charizard: use Focus Blast" });
    await expect(best).toBeInViewport();
    await best.tap();
    await expect(page.getByRole("columnheader", { name: "Cost" })).toBeInViewport({ ratio: 1 });
    await expect(page.getByRole("tab", { name: "Play" })).toBeInViewport({ ratio: 1 });
    await button(page, "Play a game").tap();
    await expect(page.getByRole("heading", { name: "Your move as Charizard" })).toBeInViewport();
  });

  test("large text makes the page no wider", async ({ page }) => {
    await page.goto("/#game=pig");
    await expect(value(page)).toBeVisible();
    const width = await page.evaluate(() => {
      document.documentElement.style.fontSize = "150%";
      return document.documentElement.scrollWidth;
    });
    expect(width).toBe(320);
  });
});
