import type { ComponentChild } from "preact";

const keywords = new Set(
  ("as async await break case catch chan class const continue def default defer do done elif else enum except export extends false False fi finally fn " +
    "for from func function go if impl import in interface let match mut new nil None null package private pub public raise range return select self " +
    "static struct switch then this throw trait true True try type use var void while with yield").split(" "),
);

const strings = /"(?:[^"\\\n]|\\.){0,500}"|'(?:[^'\\\n]|\\.){0,500}'|`[^`]{0,2000}`/.source;
const lexer = (comments: RegExp): RegExp => new RegExp(`(${comments.source})|(${strings})|\\b(\\d[\\w.]*)|[A-Za-z_]\\w*`, "g");
const families: [RegExp, RegExp][] = [
  [/^(go|golang|[cm]?[jt]sx?|javascript|typescript|jsonc?|java|kt|kotlin|c|h|cc|cpp|cs|rs|rust|swift|proto|php)$/, lexer(/\/\/.*|\/\*[^]{0,2000}?\*\//)],
  [/^(py|python|sh|bash|zsh|shell|rb|ruby|ya?ml|toml)$/, lexer(/(?<!\S)#.*/)],
];
const maxLength = 20_000;

/** Colours what the usual languages have in common: comments, strings, numbers and keywords. */
export function highlight(code: string, language: string): ComponentChild {
  const tokens = families.find(([names]) => names.test(language))?.[1];
  if (!tokens || code.length > maxLength) return code;
  const parts: ComponentChild[] = [];
  let done = 0;
  for (const { 0: text, 1: comment, 2: string, 3: number, index } of code.matchAll(tokens)) {
    const kind = comment ? "comment" : string ? "string" : number ? "number" : keywords.has(text) && "keyword";
    if (!kind) continue;
    parts.push(code.slice(done, index), <span class={kind}>{text}</span>);
    done = index + text.length;
  }
  return [...parts, code.slice(done)];
}
