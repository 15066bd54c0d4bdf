import { expect } from "@playwright/test";
import type { Locator } from "@playwright/test";
import {
  answer,
  box,
  button,
  COIN,
  doubleClick,
  link,
  RUNAWAY,
  settled,
  tab,
  test,
  value,
} from "./support";

/** Clicks the cell at `column` and `row` of a square map, counted from the bottom left. */
async function pick(panel: Locator, column: number, row: number, size: number): Promise<void> {
  await settled(panel);
  const surface = panel.getByRole("application");
  const { width = 0, height = 0 } = (await surface.boundingBox()) ?? {};
  const position = { x: ((column + 0.5) / size) * width, y: (1 - (row + 0.5) / size) * height };
  await surface.click({ position });
}

test("a map shows the best moves, and a click or a key opens a position", async ({ page }) => {
  await page.goto('/#game=pig&parameters={"target":"50"}');
  const panel = await tab(page, "Map");
  await box(page, "Up").selectOption("pot");
  await box(page, "you").fill("7");
  await expect(panel.getByRole("list", { name: "Legend" })).toContainText("hold");
  await pick(panel, 2, 1, 51);
  await expect(answer(page)).toContainText("At turn(me=2, you=7, pot=1)");
  await expect(panel.getByRole("row", { name: "best" })).toContainText("roll");
  // The cell and the position are two answers of the server, which must agree.
  await expect(panel.locator("figcaption")).toHaveText(
    `me = 2, pot = 1: ${await value(page).innerText()} with roll`,
  );
  await page.keyboard.press("ArrowUp");
  await page.keyboard.press("Enter");
  await expect(answer(page)).toContainText("At turn(me=2, you=7, pot=2)");
});

test("a map's axes may be two items of one field", async ({ page }) => {
  await page.goto('/#game=conquest&parameters={"armies":"5","opponent":["3","2"]}');
  const panel = await tab(page, "Map");
  await box(page, "Across").selectOption("theirs[0]");
  await box(page, "Up").selectOption("theirs[1]");
  await box(page, "mine").fill("2");
  await pick(panel, 0, 1, 4);
  await expect(answer(page)).toContainText("At front(mine=2, theirs=[0, 1])");
  // One die against one wins 15 times in 36.
  await expect(value(page)).toHaveText("41.6667 %");
  await expect(panel.locator("figcaption")).toContainText("41.6667 % with attack(stack=1)");
});

test("a map's axis may be a roll", async ({ page }) => {
  await page.goto("/#game=last_throw");
  const panel = await tab(page, "Map");
  await expect(box(page, "Up")).toHaveValue("die");
  await expect(panel.getByRole("list", { name: "Legend" })).toContainText("keep");
});

test("a sweep draws curves, and a game that fails loses no other", async ({ page }) => {
  await page.goto('/#game=risk&parameters={"defenders":"1"}');
  const panel = await tab(page, "Sweep");
  await panel.getByLabel("Over").fill("0 to 2");
  await box(page, "A curve for each").selectOption("zombies");
  await button(page, "Draw").click();
  await expect(panel.locator("[aria-label=line] path")).toHaveCount(2);
  await expect(panel).toContainText(
    "attackers = 0 with zombies = true: each side needs at least 1 army",
  );
  await panel.getByText("The numbers").click();
  await expect(panel.getByRole("row").nth(2).getByRole("cell")).toHaveText([
    "41.6667 %",
    "58.3333 %",
  ]);
});

test("the outcomes are a distribution of the score, or of an expression", async ({ page }) => {
  await page.goto('/#game=last_throw&parameters={"throws":"2"}');
  const panel = await tab(page, "Outcomes");
  const bars = panel.locator("[aria-label=rect] rect");
  await expect(bars).toHaveCount(6);
  await bars.last().hover();
  await expect(panel.locator("[aria-label=tip]")).toContainText("25 %");

  await page.getByLabel("At the end of the game").fill("left * 10");
  await page.keyboard.press("Enter");
  await expect(bars).toHaveCount(2);
  await expect(panel).toContainText(/Mean of left \* 10\s*5/);
});

test.describe("with little memory", () => {
  test.use({ mebibytes: 4 });

  test("each game of a sweep that has no answer has its own reason", async ({ page }) => {
    await page.goto(
      link(`param size = 2
    require size != 1, "one is too few"
    require size != 4, "four is unlucky"
    position p(n: 0 to 99999999) { if size == 3 and n < 99999999 and chance(0.999999) { goto p(n + 1) }; win }
    start p(0)`),
    );
    const panel = await tab(page, "Sweep");
    await panel.getByLabel("Over").fill("1 to 4");
    await button(page, "Draw").click();
    await expect(
      panel.getByRole("list", { name: "without an answer" }).getByRole("listitem"),
    ).toHaveText([
      /size = 1: one is too few/,
      /size = 3: the memory limit/,
      /size = 4: four is unlucky/,
    ]);
    await panel.getByText("The numbers").click();
    await expect(panel.getByRole("cell")).toHaveText([/too few/, "100 %", /memory/, /unlucky/]);
  });
});

test("a double click on a map opens one cell, and moves nothing", async ({ page }) => {
  await page.goto('/#game=pig&parameters={"target":"20"}');
  const panel = await tab(page, "Map");
  const surface = panel.getByRole("application");
  await surface.hover();
  const [place, pointed] = [
    await surface.boundingBox(),
    await panel.locator("figcaption").innerText(),
  ];
  const [, me = "", you = ""] = /me = (\d+), you = (\d+)/.exec(pointed) ?? [];
  await doubleClick(page, () =>
    expect(panel.getByRole("table")).toContainText(`me=${me}, you=${you}`),
  );
  await expect(answer(page)).toContainText(`At turn(me=${me}, you=${you}, pot=0)`);
  expect(await surface.boundingBox()).toEqual(place);
});

test("the map follows the open position, marks it, and reads it out in sight", async ({ page }) => {
  await page.setViewportSize({ width: 1280, height: 800 });
  await page.goto('/#game=pig&parameters={"target":"20"}');
  await page.getByLabel("Another position").fill("turn(3, 8, 5)");
  await page.keyboard.press("Enter");
  const panel = await tab(page, "Map");
  await expect(box(page, "pot")).toHaveValue("5");
  const readout = panel.locator("figcaption");
  await expect(readout).toContainText(`me = 3, you = 8: ${await value(page).innerText()}`);
  await expect(readout).toBeInViewport({ ratio: 1 });
  await expect(panel.locator(".picked")).toHaveCount(1);
  await pick(panel, 20, 0, 21);
  await expect(readout).toContainText("In a later step");
});

test("a map of another kind of position begins like the game, and takes a bare set", async ({
  page,
}) => {
  await page.goto('/#game=shut_the_box&parameters={"tiles":"4"}');
  const panel = await tab(page, "Map");
  const open = panel.getByRole("textbox", { name: "open" });
  await expect(open).toHaveValue("[1, 2, 3, 4]");
  await open.fill("1,2,3");
  await open.blur();
  await pick(panel, 5, 0, 12);
  await expect(answer(page)).toContainText("rolled(open=[1,2,3], total=6)");
  await expect(value(page)).toHaveText("100 %");
});

test("a sweep shows what is finished, and goes on behind another tab", async ({
  page,
  transport,
}) => {
  await page.goto(link(`param size = 1\n${RUNAWAY.replace("if slow", "if size < 3 or slow")}`));
  const panel = await tab(page, "Sweep");
  let sweeps = 0;
  page.on("request", (request) => (sweeps += Number(request.url().endsWith("/api/sweep"))));
  await panel.getByLabel("Over").fill("size=1, 3");
  await button(page, "Draw").click();
  await expect(panel.locator("[aria-label=dot] circle")).toHaveCount(1);
  await expect(panel).toContainText("1 of 2 games");
  await tab(page, "Moves");
  await tab(page, "Sweep");
  await button(page, "Cancel").click();
  await expect(panel.locator("[aria-label=dot] circle")).toHaveCount(1);
  expect(sweeps).toBe(transport === "server" ? 2 : 0);

  await panel.getByLabel("Over").fill("1 to x");
  await expect(panel.locator("figure")).toBeHidden();
  await button(page, "Draw").click();
  await expect(panel.getByRole("alert")).toContainText("as in 1 to 20");
});

test("many curves differ in colour, and long words do not overlap", async ({ page }) => {
  const words = Array.from({ length: 12 }, (_, place) => `a_rather_long_word_${place}`);
  await page.goto(
    link(`words w { ${words.join()} }\nparam n = 1\nparam word = ${words[0] ?? ""}\n${COIN}`),
  );
  const panel = await tab(page, "Sweep");
  await box(page, "Vary").selectOption("word");
  await panel.getByLabel("Over").fill(words.join(", "));
  await box(page, "A curve for each").selectOption("n");
  await panel.getByLabel("Among").fill("1 to 10");
  await button(page, "Draw").click();
  const labels = panel.locator("[aria-label='x-axis tick label'] text");
  await expect(labels).toHaveCount(12);
  const [one, next] = [await labels.nth(0).boundingBox(), await labels.nth(1).boundingBox()];
  expect(Number(one?.x) + Number(one?.width)).toBeLessThan(Number(next?.x));
  const colours = await panel
    .locator(".legend i")
    .evaluateAll((all) => all.map((it) => it.style.background));
  expect(new Set(colours).size).toBe(10);
});
