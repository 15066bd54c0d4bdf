// What the page knows of PRISM models. It holds a property, and a file of them, as values of the form.

export const PROPERTY = "--prop";
export const PROPERTIES_FILE = "--props";

/** Whether `rules` look like a model. This chooses a file's ending and the mark of a comment. */
export function isModel(rules: string): boolean {
  return /^[ \t]*(dtmc|ctmc|mdp|smg|csg|endmodule)[ \t]*(\/\/.*)?\r?$/m.test(rules);
}
