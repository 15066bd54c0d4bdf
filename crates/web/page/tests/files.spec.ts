import { expect } from "@playwright/test";
import { box, button, COIN, link, notice, openFiles, test, value } from "./support";

const TOSSES = `// Tosses: until heads.
dtmc
const int N;
module coin
  left : [0..N] init N;
  heads : bool;
  [] left > 0 & !heads -> 0.5 : (heads'=true) + 0.5 : (left'=left-1);
endmodule
label "heads" = heads;
`;

const file = (name: string, text: string): [string, Buffer] => [name, Buffer.from(text)];

test("a model opens, takes a property and constants, and travels in a link", async ({
  page,
  context,
}) => {
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  await page.goto("/#game=last_throw");
  await openFiles(page, file("tosses.pm", TOSSES));
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Tosses");
  await box(page, "N").fill("2");
  await box(page, "property").fill('P=? [ F "heads" ]');
  await expect(value(page)).toHaveText("75 %");

  await button(page, "Copy link").click();
  await expect(page).toHaveURL(/rules=/);
  const address = page.url();
  await page.evaluate(() => [localStorage, sessionStorage].forEach((it) => it.clear()));
  await page.goto("about:blank");
  await page.goto(address);
  await expect(value(page)).toHaveText("75 %");

  await box(page, "property").fill('filter(count, P>=1 [ F "heads" ])');
  await expect(value(page)).toHaveText("2");
  await box(page, "property").fill('P>0.8 [ F "heads" ]');
  await expect(page.getByText("The property does not hold.")).toBeVisible();
});

test("a model opens together with its properties and its constants", async ({ page }) => {
  await page.goto("/#game=last_throw");
  await openFiles(page, file("tosses.props", '"soon": P=? [ F heads ];'));
  await expect(notice(page)).toContainText("Open their model first");
  await openFiles(
    page,
    file("tosses.txt", TOSSES),
    file("tosses.props", '"soon": P=? [ F heads ];'),
    file("tosses.toml", "N = 3"),
  );
  await expect(value(page)).toHaveText("87.5 %");
});

test("a TOML file sets the form, and a damaged one changes nothing", async ({ page }) => {
  await page.goto(link(COIN));
  await openFiles(page, file("odds", "# mine\r\nodds = 0.1\r\n"));
  await expect(value(page)).toHaveText("10 %");
  await openFiles(page, file("odds.toml", "\nodds = = 0.2"));
  await expect(notice(page)).toContainText(/odds.toml is not a file of values: .*on line 2/);
  await expect(value(page)).toHaveText("10 %");
});
