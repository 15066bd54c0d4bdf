// A distribution as a table.

import type { JSX } from "preact";
import type { Distribution } from "../api";

export function Chances({ outcomes }: Pick<Distribution, "outcomes">): JSX.Element {
  const isNumeric = outcomes.every(({ at_least }) => at_least);
  const headings = ["Result", "Chance", ...(isNumeric ? ["At least", "At most"] : [])];
  return (
    <div class="table">
      <table aria-label="Chances">
        <thead>
          <tr>
            {headings.map((heading) => (
              <th scope="col">{heading}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {outcomes.map(({ name, chance, at_least, at_most }) => (
            <tr key={name}>
              <th scope="row">{name}</th>
              {[chance, at_least, at_most].map((figure) => figure && <td>{figure.text}</td>)}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
