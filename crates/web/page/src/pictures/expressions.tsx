// A map whose axes are any expressions. A cell stands for all decisions that have its values.

import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { useBoxes } from "../boxes";
import { useJob } from "../job";
import { Status } from "../views/status";
import { Frame, TextBox } from "../views/view";
import type { View } from "../views/view";
import { bestMoves, Grid } from "./grid";

function Drawn({ game, at, isReady }: View): JSX.Element {
  const boxes = useBoxes();
  const typed = (): { x?: string; y?: string; where: string } => {
    const [x, y, where] = ["x", "y", "where"].map(
      (name) => boxes.text(`chart ${name}`)?.trim() || undefined,
    );
    return { x, y, where: where ?? "true" };
  };
  const [asked, setAsked] = useState(typed);
  const job = useJob("map", game, isReady && asked.x ? { at, ...asked } : null, { patient: true });
  const table = job.result;
  return (
    <Frame job={job}>
      <form
        class="controls"
        onSubmit={(event) => {
          event.preventDefault();
          setAsked(typed());
        }}
      >
        <TextBox name="chart x" label="Columns" placeholder="an expression" />
        <TextBox name="chart y" label="Rows" placeholder="an expression, or nothing" />
        <TextBox name="chart where" label="Only where" placeholder="a condition, or nothing" />
        <button type="submit">Draw</button>
      </form>
      <Status job={job} />
      {table && <Grid table={table} shown={bestMoves(table).length > 0 ? "move" : "value"} />}
    </Frame>
  );
}

export function ExpressionMap(view: View): JSX.Element {
  const [isOpen, setOpen] = useState(false);
  return (
    <details class="expressions" onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>Chart over expressions</summary>
      {isOpen && <Drawn {...view} />}
    </details>
  );
}
