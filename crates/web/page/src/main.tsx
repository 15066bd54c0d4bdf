import { render } from "preact";
import { dropSecondClick } from "./clicks";
import { builtInGames } from "./client";
import { App } from "./app";
import { firstSheet } from "./opening";
import { requireFeatures } from "./site/features";
import { SITE } from "./site/settings";
import "./style/index.css";

addEventListener("click", dropSecondClick, { capture: true });

const waiting = Object.assign(document.createElement("p"), { className: "starting" });
document.body.append(waiting);
try {
  if (SITE) {
    requireFeatures();
    waiting.textContent = "Loading the solver…";
  }
  const games = await builtInGames();
  const first = await firstSheet(games);
  waiting.remove();
  render(<App games={games} first={first} />, document.body);
} catch (error) {
  document.body.replaceChildren(waiting);
  waiting.role = "alert";
  waiting.textContent = `The page could not start: ${(error as Error).message}.`;
}

// Only a secure origin has service workers. Without one, the site just needs the network.
if (SITE && "serviceWorker" in navigator) {
  navigator.serviceWorker.register("offline.js").catch(() => undefined);
}
