// Markdown becomes elements by way of the parser's tokens. No HTML is made or parsed, and no attribute comes
// from the text but a link's checked address.

import MarkdownIt, { type Token } from "markdown-it";
import { h, type ComponentChild, type VNode } from "preact";
import { useMemo } from "preact/hooks";
import { Copy } from "../view/controls.js";
import { highlight } from "./highlight.js";
import { visible } from "./plain.js";

let parser: InstanceType<typeof MarkdownIt> | undefined;

export function Markdown({ text }: { text: string }): VNode {
  return useMemo(() => {
    parser ??= new MarkdownIt();
    parser.set({ linkify: /\/\/\S|@/.test(text) }); // its patterns are slow to compile
    parser.linkify.set({ fuzzyLink: false }); // or main.py would be a site
    return <div class="markdown">{elements(parser.parse(text, {}))}</div>;
  }, [text]);
}

function elements(tokens: Token[]): ComponentChild[] {
  const outer: { token: Token; siblings: ComponentChild[] }[] = [];
  let children: ComponentChild[] = [];
  for (const token of tokens) {
    if (token.nesting > 0) {
      outer.push({ token, siblings: children });
      children = [];
    } else if (token.nesting === 0) {
      children.push(leaf(token, outer.at(-2)?.token.tag === "li"));
    } else {
      const opened = outer.pop();
      opened?.siblings.push(container(opened.token, children));
      children = opened?.siblings ?? children;
    }
  }
  return children;
}

function container(token: Token, children: ComponentChild[]): ComponentChild {
  if (token.hidden) return children;
  switch (token.tag) {
    case "a":
      return link(token.attrGet("href"), children);
    case "ol":
      return <ol start={Number(token.attrGet("start") ?? 1)}>{children}</ol>;
    case "table":
      return <div class="table" tabIndex={0}><table>{children}</table></div>;
    case "th":
    case "td":
      return h(token.tag, { class: /center|right/.exec(String(token.attrGet("style")))?.[0] }, children);
    default:
      return h(token.tag === "h1" ? "h2" : token.tag, null, children);
  }
}

function leaf(token: Token, inList: boolean): ComponentChild {
  switch (token.type) {
    case "inline": {
      const first = token.children?.[0];
      if (inList && first?.type === "text") first.content = first.content.replace(/^\[ \] /, "☐ ").replace(/^\[x\] /i, "☑ ");
      return elements(token.children ?? []);
    }
    case "fence":
    case "code_block":
      return (
        <div class="code">
          <pre tabIndex={0}>{highlight(visible(token.content.replace(/\n$/, "")), token.info.trim().toLowerCase())}</pre>
          <Copy text={token.content} what="code" />
        </div>
      );
    case "code_inline":
      return <code>{visible(token.content)}</code>;
    case "image":
      return link(token.attrGet("src"), `[image${token.content && ": "}${token.content}]`);
    case "softbreak":
    case "hardbreak":
      return <br />;
    case "hr":
      return <hr />;
    default:
      return token.content;
  }
}

function link(target: string | number | null, children: ComponentChild): VNode {
  const address = String(target);
  if (!/^(https?:\/\/|mailto:)/i.test(address)) return <span title={address}>{children}</span>;
  return <a href={address} title={address} target="_blank" rel="noopener noreferrer">{children}</a>;
}
