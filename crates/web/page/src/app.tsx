// The whole page: which game is open, and the two halves that set it up and answer for it.

import type { JSX } from "preact";
import { useEffect, useLayoutEffect, useState } from "preact/hooks";
import type { BuiltIn } from "./api";
import { useCurrent } from "./current";
import { readFiles, saveRules, saveValues } from "./files";
import { linkTo } from "./link";
import { isModel, PROPERTIES_FILE, PROPERTY } from "./model";
import { linkedSheet, sheetForRules, upToDate } from "./opening";
import type { Opening } from "./opening";
import { withoutValue, withValue } from "./sheet";
import { Dice } from "./views/dice";
import { Gallery } from "./views/gallery";
import { Header } from "./views/header";
import { History } from "./views/history";
import { NoticeBar } from "./views/notice";
import { Workspace } from "./workspace";

export function App({ games, first }: { games: BuiltIn[]; first: Opening }): JSX.Element {
  const { sheet, latest, opened, notice, tell, change, open } = useCurrent(first);
  const [dialog, setDialog] = useState<"games" | "dice" | "history">();

  const openFiles = async (files: File[]): Promise<void> => {
    try {
      const { rules, values, properties } = await readFiles(files);
      if (properties && !isModel(rules?.content ?? latest().rules)) {
        throw new Error(`${properties.name} has PRISM properties. Open their model first.`);
      }
      if (rules) {
        const opening = sheetForRules(
          rules.name.replace(/\.[^.]*$/, ""),
          rules.content,
          games,
          latest(),
        );
        open({ ...opening, notice: rules.warning ?? opening.notice });
      }
      if (values) {
        const { name, content } = values;
        change((sheet) => ({ ...sheet, parameters: content, aside: {}, defaults: {} }), {
          name: `opening ${name}`,
          notice: `The form has the values of ${name}.`,
        });
      }
      if (properties) {
        const { name, content, warning } = properties;
        change((sheet) => withValue(withoutValue(sheet, PROPERTY), [PROPERTIES_FILE, content]), {
          name: `opening ${name}`,
          notice: warning ?? `The form has the properties of ${name}.`,
        });
      }
    } catch (error) {
      tell({ text: (error as Error).message });
    }
  };
  const save = (): void => {
    const file = saveRules(latest());
    if (Object.keys(latest().parameters).length === 0) {
      tell(undefined);
      return;
    }
    const act = (): void =>
      tell({ text: `${saveValues(latest())} holds the values. Open reads both files.` });
    tell({
      text: `${file} holds the rules. The form's values go in a file of their own.`,
      action: { name: "Save the values", act },
    });
  };
  const share = async (): Promise<void> => {
    const link = await linkTo(sheet, games);
    history.replaceState(null, "", link);
    try {
      await navigator.clipboard.writeText(link);
      tell({ text: "The link is copied. It holds the rules and the parameters." });
    } catch {
      tell({ text: "The link is in the address bar. It holds the rules and the parameters." });
    }
  };

  useLayoutEffect(() => {
    addEventListener("hashchange", () => {
      void linkedSheet(games, { sheet: latest() }).then((opening) => {
        if (opening.sheet !== latest()) open(opening);
        else if (opening.notice) tell({ text: opening.notice });
      });
    });
    addEventListener("keydown", (event) => {
      if (event.key !== "s" || !(event.ctrlKey || event.metaKey)) return;
      event.preventDefault();
      save();
    });
  }, []);
  useEffect(() => {
    document.title = `${sheet.name} · bestchance`;
  }, [sheet.name]);

  const closeDialog = (): void => setDialog(undefined);
  return (
    <>
      <Header
        onGames={() => setDialog("games")}
        onDice={() => setDialog("dice")}
        onHistory={() => setDialog("history")}
        onOpen={(files) => void openFiles(files)}
        onSave={save}
        onShare={() => void share()}
      />
      <Workspace
        key={opened}
        sheet={sheet}
        builtIn={games.find((game) => game.rules === sheet.rules)}
        onChange={change}
      />
      {dialog === "games" && (
        <Gallery games={games} current={sheet} onOpen={open} onClose={closeDialog} />
      )}
      {dialog === "dice" && <Dice onClose={closeDialog} />}
      {dialog === "history" && (
        <History
          onRestore={(version) => {
            const sheet = { ...upToDate(version, games), changed: Date.now() };
            const notice = "The earlier version is back. What it has replaced is in History.";
            open({ sheet, notice }, { name: "restoring a version", notice });
          }}
          onClose={closeDialog}
        />
      )}
      <NoticeBar notice={notice} onDismiss={() => tell(undefined)} />
    </>
  );
}
