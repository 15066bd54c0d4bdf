// Forms and drafts say what they hold, and what is wrong with it.

import { expect } from "@playwright/test";
import { answer, box, button, COIN, editor, link, tab, test, value, write } from "./support";

test("a refusal marks just the box that is wrong, and names it as the form does", async ({
  page,
}) => {
  const marked = page.locator("[aria-invalid=true]");
  await page.goto("/#game=duel");
  await box(page, "red hp").fill("100");
  await box(page, "blue moves 2 accuracy").fill("150");
  await expect(marked).toHaveAttribute("aria-label", "blue moves 2 accuracy");
  await expect(page.getByRole("alert")).toContainText("See blue moves 2 accuracy.");
  await expect(page.getByRole("alert")).not.toContainText("line");

  await page.goto('/#game=conquest&parameters={"opponent":["0","3","0","1"]}');
  await expect(page.getByRole("alert")).toContainText("See opponent 1, opponent 3.");
  await expect(marked).toHaveCount(2);
  await box(page, "opponent 2").fill("");
  await expect(page.getByRole("alert")).toContainText("Opponent 2 must be");
});

test("a new game can be renamed, and is saved under its title", async ({ page }) => {
  await page.goto("/");
  await button(page, "Games").click();
  await button(page, "Write your own").click();
  const saved = async (): Promise<string> => {
    const saving = page.waitForEvent("download");
    await button(page, "Save").click();
    return (await saving).suggestedFilename();
  };
  await write(page, COIN);
  expect(await saved()).toBe("pièce.game");
  await button(page, "Rename").click();
  await box(page, "Title").fill("Lucky toss");
  await page.keyboard.press("Enter");
  await expect(editor(page)).toContainText("# Lucky toss: one toss.");
  await page.reload();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Lucky toss");
  expect(await saved()).toBe("lucky_toss.game");
});

test("the draft of a built-in game shows its edit, and goes if that is undone", async ({
  page,
}) => {
  const drafts = page.getByRole("list", { name: "Drafts" });
  await page.goto("/#game=last_throw");
  await tab(page, "Rules");
  await editor(page).press("ControlOrMeta+End");
  await page.keyboard.insertText("# mine");
  await button(page, "Games").click();
  await expect(drafts).toContainText(/Line \d+: # mine/);
  await button(page, "Close").click();
  await editor(page).press("ControlOrMeta+z");
  await button(page, "Games").click();
  await expect(page.getByRole("list", { name: "Built in" })).toBeVisible();
  await expect(drafts).toBeHidden();
});

test("a link's values outlast a visit to another game", async ({ page }) => {
  await page.goto('/#game=last_throw&parameters={"throws":"2"}');
  for (const title of ["Random Nim", "Last Throw"]) {
    await button(page, "Games").click();
    await page.getByRole("button", { name: title }).click();
  }
  await expect(box(page, "throws")).toHaveValue("2");
});

test("a position that a change of values has closed can be opened again", async ({ page }) => {
  await page.goto("/#game=last_throw");
  await button(page, "throwing(left=10) die=6").click();
  await box(page, "throws").fill("12");
  await expect(answer(page)).toContainText("as the game has changed");
  await button(page, "Reopen the position").click();
  await expect(value(page)).toHaveText("6");
});

test("a default shows as a decimal where it is one", async ({ page }) => {
  await page.goto(link(`param p = 0.7\nparam q = 1/3\nparam r = -1.25\n${COIN}`));
  await tab(page, "Parameters");
  for (const [name, text] of Object.entries({ p: "0.7", q: "1/3", r: "-1.25" })) {
    await expect(box(page, name)).toHaveValue(text);
  }
});

test("messages name no option that the page lacks, and no empty range", async ({ page }) => {
  await page.goto(link("position p { lose }\nstart p"));
  await expect(answer(page)).toContainText("Exactly 0");
  await write(
    page,
    `players 2
    position p { both choose { a(x in 0 to 1); b(y in 0 to 1) }
        if x == y { win }; if x == 0 and chance(1/2) { goto p }; lose }
    start p`,
  );
  await expect(value(page)).not.toHaveText("0 %");
  await button(page, "Show the exact fraction").click();
  await expect(page.getByRole("alert")).toContainText("Put a limit on the turns");
  await expect(page.getByRole("alert")).not.toContainText("--");
});
