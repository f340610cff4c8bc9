/* eslint-disable no-control-regex -- control characters are this file's subject */

/** Spells out the characters by which text could look other than it is: controls, overrides of direction, and invisible ones. */
export function visible(text: string): string {
  return text.replace(/[\0-\x08\x0b-\x1f\x7f-\x9f\xad\u061c\u200b\u200e\u200f\u2028-\u202e\u2060-\u2069\ufeff\u{e0000}-\u{e007f}]/gu, (character) =>
    `⟨U+${(character.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, "0")}⟩`);
}

/** A command's output as a terminal would leave it, without colours. */
export function outputLines(output: string): string[] {
  const text = output.replace(/\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\)|[(-/]?[0-~])/g, "").trimEnd();
  return text ? text.split("\n").map((line) => visible(line.split("\r").findLast(Boolean) ?? "")) : [];
}
