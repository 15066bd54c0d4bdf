import { expect } from "@playwright/test";
import { box, button, link, test, value } from "./support";

test.describe("on a phone", () => {
  test.use({ viewport: { width: 360, height: 740 }, isMobile: true, hasTouch: true });
  const overflow = (): number => document.documentElement.scrollWidth - 360;

  test("a Risk player gets Conquest's odds from the form", async ({ page }) => {
    await page.goto("/");
    await expect(value(page)).toHaveText("13.5522 %");
    await box(page, "armies").fill("49");
    await button(page, "Raise armies").tap();
    await button(page, "Remove opponent 1").tap();
    await box(page, "opponent 1").fill("20");
    await box(page, "opponent 2").fill("20");
    await button(page, "Add to opponent").tap();
    await expect(value(page)).toHaveText("35.7108 %");
    await expect(page.getByText("Between 0.357108256655 and 0.357108256656")).toBeVisible();
    expect(await page.evaluate(overflow)).toBe(0);
  });

  test("a Pokémon player sets up a duel, with the answer in sight", async ({ page }) => {
    await page.goto("/");
    await button(page, "Games").tap();
    await page.getByRole("button", { name: "The duel" }).tap();
    // Red's only move fells blue if it hits. Otherwise blue fells red.
    for (const place of [4, 3, 2]) await button(page, `Remove red moves ${place}`).tap();
    await box(page, "red hp").fill("1");
    await box(page, "red moves 1 name").fill("Thunder");
    await box(page, "red moves 1 type").selectOption("electric");
    await box(page, "red moves 1 accuracy").fill("70");
    await box(page, "blue hp").fill("2");
    await expect(value(page)).toHaveText("70 %");
    await expect(value(page)).toBeInViewport();
    await expect(page.getByRole("rowheader")).toHaveText("use(move=Thunder)");
    expect(await page.evaluate(overflow)).toBe(0);
  });
});

test("a wrong parameter is marked, shows no number, and can be reset", async ({ page }) => {
  await page.goto("/#game=conquest");
  await box(page, "armies").fill("0");
  await expect(page.getByRole("alert")).toContainText("armies must be at least 1");
  await expect(value(page)).toBeHidden();
  await page.reload();
  await expect(box(page, "armies")).toHaveAttribute("aria-invalid", "true");
  await button(page, "Reset armies").click();
  await expect(value(page)).toHaveText("13.5522 %");
});

test("a position shows its moves' costs, and its fraction on request", async ({ page }) => {
  await page.goto("/#game=last_throw");
  await page.getByLabel("Another position").fill("throwing(3) die=5");
  await page.keyboard.press("Enter");
  await expect(value(page)).toHaveText("5");
  await expect(page.getByRole("row")).toHaveText([/Cost/, /5best$/, /4\.250\.75$/]);

  await page.getByLabel("Another position").fill("throwing(3)");
  await page.keyboard.press("Enter");
  await button(page, "Show the exact fraction").click();
  await expect(page.getByLabel("Exact fraction")).toHaveText("14/3");
  await button(page, "Back to the start").click();
  await expect(page.getByLabel("Exact fraction")).toBeHidden();
});

test("the page says on request how a game was solved", async ({ page }) => {
  const turn =
    "if n == 9000 { win }; if d2 == 1 { goto count(n + 1) }; goto count(min(9000, n + 2))";
  await page.goto(link(`position count(n) { ${turn} }\nstart count(0)`));
  await button(page, "Explain").click();
  const table = page.getByRole("table", { name: "How it was solved" });
  await expect(table.getByRole("row", { name: /^Methods/ })).toContainText("backups; in doubles");
  await expect(table.getByRole("row", { name: /^Line 1/ })).toContainText("position count(n)");
});

test("an infinite value says why", async ({ page }) => {
  const mill = "goal highest score\nposition m { choose { work { score 1; goto m }; go { end } } }";
  await page.goto(link(`${mill}\nstart m`));
  await expect(value(page)).toHaveText("infinity");
  await expect(page.getByText("can beat any score")).toBeVisible();
});

test("the keyboard reaches the gallery, the tabs and the editor, and leaves it", async ({
  page,
}) => {
  const press = async (...keys: string[]): Promise<void> => {
    for (const key of keys) await page.keyboard.press(key);
  };
  await page.goto("/");
  await expect(value(page)).toBeVisible();
  await press("Tab", "Enter");
  await expect(button(page, "Write your own")).toBeFocused();
  await press("Enter");
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Eleven");
  await expect(button(page, "Games")).toBeFocused();
  await expect(page.getByText("Show the exact fraction")).toBeVisible();
  await press(...Array<string>(9).fill("Tab"));
  await expect(page.getByRole("textbox", { name: "Rules" })).toBeFocused();
  await press("Tab");
  await expect(button(page, "Show the exact fraction")).toBeFocused();
  await press("Tab", "Tab", "ArrowLeft");
  await expect(page.getByRole("tabpanel", { name: "Play" })).toBeVisible();
});

test("the page follows the system's theme, until it is switched", async ({ page }) => {
  const [light, dark] = ["rgb(245, 244, 240)", "rgb(17, 20, 22)"];
  await page.goto("/");
  await expect(page.locator("body")).toHaveCSS("background-color", light);
  await page.emulateMedia({ colorScheme: "dark" });
  await expect(page.locator("body")).toHaveCSS("background-color", dark);
  await button(page, "Switch between light and dark").click();
  await page.reload();
  await expect(page.locator("body")).toHaveCSS("background-color", light);
});
