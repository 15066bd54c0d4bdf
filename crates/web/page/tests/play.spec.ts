import { expect } from "@playwright/test";
import type { Locator, Page } from "@playwright/test";
import {
  box,
  button,
  doubleClick,
  enter,
  link,
  notice,
  now,
  restore,
  settled,
  tab,
  test,
  value,
} from "./support";

test("real dice get advice, a mistake is priced, and an undo takes it back", async ({ page }) => {
  await page.goto('/#game=last_throw&parameters={"throws":"2"}');
  const panel = await tab(page, "Play");
  await expect(now(panel)).toContainText("A number from 1 to 6");
  await enter(panel, "7");
  await expect(panel.getByRole("alert")).toContainText("expected a number from 1 to 6");
  await enter(panel, "2");
  await expect(now(panel).getByRole("row", { name: "best" })).toContainText("3.5");

  await button(page, "keep").click();
  await expect(now(panel)).toContainText("Your score is 2.");
  await expect(now(panel).getByRole("definition")).toHaveText(["4.25", "1.5", "-0.75"]);
  await expect(panel.getByRole("listitem").filter({ hasText: "You play" })).toContainText(
    "1.5 worse",
  );

  await button(page, "Undo").click();
  await button(page, "Play the best move").click();
  await expect(now(panel)).toContainText("Enter the die");
  await enter(panel, "6");
  await expect(panel.getByRole("listitem").filter({ hasText: "The die" })).toHaveText([/2$/, /6$/]);
});

test("the page can roll, and play the opponent, to the end", async ({ page }) => {
  await page.goto('/#game=pig&parameters={"target":"10"}');
  const panel = await tab(page, "Play");
  await box(page, "Dice").selectOption("rolled");
  await box(page, "You are").selectOption("second");
  const next = panel.locator("button.primary");
  for (;;) {
    await settled(panel);
    if ((await next.innerText()) === "Play again") break;
    await expect(panel.getByRole("heading")).toHaveText("Your move");
    await next.click();
  }
  await expect(panel.getByRole("heading")).toHaveText(/^You (win|lose)\.$/);
  await expect(panel).toContainText(/Your mistakes cost\s*0 points/);
  await expect(panel).toContainText("The opponent plays roll");
});

/** Pig to 20, with 5 in the pot and a move to make. */
async function beginPig(page: Page): Promise<Locator> {
  await page.goto('/#game=pig&parameters={"target":"20"}');
  const panel = await tab(page, "Play");
  await enter(panel, "roll", "5");
  await expect(now(panel)).toContainText("pot is 5");
  return panel;
}

test("a game stays through the map, other settings, other values and a reload", async ({
  page,
}) => {
  const panel = await beginPig(page);
  const stays = async (): Promise<void> => {
    await settled(panel);
    await expect(now(panel)).toContainText("You have 0, and the opponent 0. The pot is 5.");
  };
  await (await tab(page, "Map")).getByRole("application").click();
  await expect(button(page, "Back to the start")).toBeVisible();
  await tab(page, "Play");
  await stays();
  await expect(panel).toContainText("This game began at the start.");

  await box(page, "Dice").selectOption("rolled");
  await stays();
  await box(page, "Opponent").selectOption("real");
  await stays();
  await box(page, "target").fill("6");
  await expect(panel).toContainText("under the rules and values that it began with");
  await stays();
  await page.reload();
  await stays();
  await expect(box(page, "Dice")).toHaveValue("rolled");
  await enter(panel, "hold");
  await expect(now(panel)).toContainText("The opponent's move");
});

test("a restart and a change of sides can be undone, also after a reload", async ({ page }) => {
  const panel = await beginPig(page);
  const restarts = [
    () => button(page, "Restart").click(),
    () => box(page, "You are").selectOption("second"),
  ];
  for (const restart of restarts) {
    await restart();
    await expect(now(panel)).not.toContainText("pot is 5");
    await notice(page).getByRole("button", { name: "Undo" }).click();
    await expect(now(panel)).toContainText("pot is 5");
  }
  await button(page, "Restart").click();
  await enter(panel, "roll", "2");
  await expect(now(panel)).toContainText("pot is 2");
  await page.reload();
  await restore(page, "Before a new game in Play");
  await expect(now(panel)).toContainText("pot is 5");
});

test("a refused entry stays in its box, to be mended", async ({ page }) => {
  const panel = await beginPig(page);
  await enter(panel, "holdd");
  await expect(panel.getByRole("alert")).toContainText("not a legal move");
  await expect(box(page, "Move or roll")).toHaveValue("holdd");
  await page.keyboard.press("Backspace");
  await page.keyboard.press("Enter");
  await expect(panel).toContainText("You play hold");
  await expect(box(page, "Move or roll")).toHaveValue("");
});

test("play begins after the roll that is open", async ({ page }) => {
  await page.goto('/#game=last_throw&parameters={"throws":"2"}');
  await button(page, "throwing(left=2) die=6").click();
  await expect(value(page)).toHaveText("6");
  const panel = await tab(page, "Play");
  await expect(now(panel)).toContainText("Your move, with die 6");
  await button(page, "keep").click();
  await expect(now(panel)).toContainText("Your score is 6.");
  await expect(now(panel).getByRole("definition")).toHaveText(["6", "0", "0"]);
});

test("every mistake is shown, however long the game", async ({ page }) => {
  await page.goto(
    link(`goal highest score
    position pick(n) { choose { good { score 1; goto run(n + 1) }; bad { goto run(n + 1) } } }
    position run(n) {
        if n == 2700 { end }
        if n % 900 == 0 { goto pick(n) }
        let die = d6
        goto run(n + 1)
    }
    start pick(0)`),
  );
  const panel = await tab(page, "Play");
  await box(page, "Dice").selectOption("rolled");
  await enter(panel, "bad", "bad", "good");
  await expect(now(panel).getByRole("definition")).toHaveText(["3", "2", "0"]);
  const log = panel.getByRole("group", { name: "The game so far" });
  await expect(log.locator(".log-mistake")).toHaveCount(2);
  await expect(log).toContainText("1,799 lines without a mistake");
  await panel.getByText("2 mistakes").click();
  await expect(panel.getByRole("group", { name: "Mistakes" }).getByRole("listitem")).toHaveText([
    "pick(n=0)",
    "You play bad, 1 worse than good",
    "pick(n=900)",
    "You play bad, 1 worse than good",
  ]);
});

test("the second player's table and log both give that player's score", async ({ page }) => {
  await page.goto('/#game=goofspiel&parameters={"cards":"2"}');
  const panel = await tab(page, "Play");
  await box(page, "You are").selectOption("second");
  await box(page, "Opponent").selectOption("real");
  await enter(panel, "1", "bid 2", "bid 1");
  await expect(panel).toContainText("You score -1, which makes -1");
  await enter(panel, "bid 1");
  // The second player's 2 is sure to take the prize of 2.
  await expect(now(panel)).toContainText("Your hidden move");
  await expect(now(panel).getByRole("columnheader").nth(1)).toHaveText("Your score");
  await expect(now(panel).getByRole("cell").first()).toHaveText("2");
  await enter(panel, "bid 2");
  await expect(panel).toContainText("You score 2, which makes 1");
});

test("a double click plays a move once", async ({ page }) => {
  await page.goto(
    link("position p(n) { choose { up if n < 9 { goto p(n + 1) }; stop { win } } }\nstart p(0)"),
  );
  const panel = await tab(page, "Play");
  await button(page, "up").hover();
  await doubleClick(page, () => expect(now(panel)).toContainText("p(n=1)"));
  await settled(panel);
  await expect(panel.getByRole("listitem").filter({ hasText: "You play" })).toHaveCount(1);
});
