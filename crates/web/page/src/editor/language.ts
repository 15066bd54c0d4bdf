// Highlighting for the rules language. It colours by spelling: the server alone says what is right.

import { HighlightStyle, StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import type { StringStream } from "@codemirror/language";
import type { Extension } from "@codemirror/state";
import { tags } from "@lezer/highlight";

const among = (words: string): Set<string> => new Set(words.split(/\s+/));

/** These open a declaration, and are ordinary names anywhere else. */
const DECLARATIONS = among(`players sides goal param const require words table fn position start
  input`);
const NAMING = among("param const words table fn position start goto pass");
const KEYWORDS = among(`let var if else for in to of and or not return choose chooses both goto pass
  win wins lose loses draw worth end with score scores highest lowest by as naming shown seen secret show`);
const ROLLS = among("dice uniform chance draw deal explode reroll binomial");
const NAME = /^[\p{XID_Start}_]\p{XID_Continue}*/u;
const DICE = /^(\d*d(\d+|f)|\d+d%)(!(?!=)){0,2}((k[hl]?|d[hl])\d*)?(?!\p{XID_Continue})/iu;
const NUMBER = /^\d[\d_]*(\.\d[\d_]*)?([eE][+-]?\d+)?/;

interface State {
  /** The brackets that are open. */
  depth: number;
  /** Whether the next name is the one being declared or gone to. */
  isNaming: boolean;
}

function word(stream: StringStream, state: State, isNamed: boolean): string | null {
  const text = stream.current();
  const opensLine = stream.start === stream.string.search(/\S/);
  if (isNamed) return "variableName.definition";
  if (ROLLS.has(text) && stream.peek() === "(") return "atom";
  if (text === "true" || text === "false") return "number";
  if (!KEYWORDS.has(text) && !(DECLARATIONS.has(text) && state.depth === 0 && opensLine)) {
    return null;
  }
  state.isNaming = NAMING.has(text);
  return "keyword";
}

const language = StreamLanguage.define<State>({
  name: "bestchance",
  startState: () => ({ depth: 0, isNaming: false }),
  token(stream, state) {
    if (stream.eatSpace()) return null;
    const isNamed = state.isNaming;
    state.isNaming = false;
    // Rules divide with `//`, but begin no line with it, as a PRISM model does.
    const opensLine = stream.pos === stream.string.search(/\S/);
    if (stream.match(opensLine ? /^(#|\/\/).*/ : /^#.*/)) return "comment";
    if (stream.match(/^"([^"\\]|\\.)*"?/)) return "string";
    if (stream.match(DICE)) return "atom";
    if (stream.match(NUMBER)) return "number";
    if (stream.match(NAME)) return word(stream, state, isNamed);
    const symbol = stream.next() ?? "";
    if ("([{".includes(symbol)) state.depth += 1;
    if (")]}".includes(symbol)) state.depth = Math.max(0, state.depth - 1);
    return null;
  },
  indent: ({ depth }, after, { unit }) => Math.max(0, depth - Number(/^[)\]}]/.test(after))) * unit,
  languageData: {
    commentTokens: { line: "#" },
    indentOnInput: /^\s*[)\]}]$/,
    closeBrackets: { brackets: ["(", "[", "{", '"'] },
  },
});

const style = HighlightStyle.define([
  { tag: tags.keyword, class: "code-keyword" },
  { tag: tags.comment, class: "code-comment" },
  { tag: tags.atom, class: "code-roll" },
  { tag: [tags.number, tags.string], class: "code-literal" },
  { tag: tags.definition(tags.variableName), class: "code-name" },
]);

export const rulesLanguage: Extension = [language, syntaxHighlighting(style)];
