import hljs from "highlight.js/lib/common";
import { LRUCache } from "lru-cache";
import MarkdownIt from "markdown-it";
import xss from "xss";
import { ensure } from "../../platform/collections.ts";

/** The only HTML that a writer may use. Left unclosed, none of these reaches beyond its paragraph. */
const WRITERS_TAG = /^<(?:\/?(?:kbd|sub|sup)|br ?\/?)>$/i;

/** Some grammars take quadratic time on odd input, so a text may spend this much on its blocks' squared lengths. */
const HIGHLIGHT_BUDGET = 6000 ** 2;
const MAX_HELD_CHARACTERS = 16_000_000;

const PLAIN_TAGS =
  "p br hr em strong s blockquote ul li h2 h3 h4 h5 h6 table thead tbody tr kbd sub sup code";
const ALLOWED = {
  whiteList: {
    ...Object.fromEntries(PLAIN_TAGS.split(" ").map((tag) => [tag, []])),
    a: ["href", "title", "rel"],
    ol: ["start"],
    pre: [],
    span: ["class"],
    td: ["align"],
    th: ["align"],
  },
};

const markdown = new MarkdownIt({ html: true, linkify: true }).disable("html_block");
// Without this, `setup.py` and `README.md` would link to Paraguay and Moldova.
markdown.linkify.set({ fuzzyLink: false });
markdown.validateLink = (address) => /^(?:https?:|mailto:|[/#])/i.test(address);
const { escapeHtml } = markdown.utils;

type Token = ReturnType<typeof markdown.parse>[number];

function asHtml(token: Token, content: string): void {
  token.type = "html_inline";
  token.content = content;
}

/** An image becomes a link: loading it would tell its host who reads the post. */
function adaptInline(tokens: Token[]): void {
  let isInLink = false;
  for (const token of tokens) {
    if (token.type === "html_inline" && !WRITERS_TAG.test(token.content)) token.type = "text";
    if (token.tag === "a") isInLink = token.nesting === 1;
    if (token.type === "link_open") token.attrSet("rel", "nofollow ugc noopener");
    if (token.type === "image") {
      const label = escapeHtml(token.content ? `Image: ${token.content}` : "Image");
      const address = escapeHtml(String(token.attrGet("src")));
      asHtml(token, isInLink ? label : `<a href="${address}" rel="nofollow ugc noopener">${label}</a>`);
    }
  }
}

function render(text: string, defaultLanguage: string): string {
  const tokens = markdown.parse(text, {});
  let budget = HIGHLIGHT_BUDGET;
  for (const token of tokens) {
    const { type, content } = token;
    if (type === "inline") adaptInline(token.children ?? []);
    // The page's title is its only first-level heading.
    if (token.tag === "h1") token.tag = "h2";
    // The content security policy forbids the style that aligns a cell.
    const alignment = token.attrGet("style");
    if (alignment) token.attrs = [["align", String(alignment).replace("text-align:", "")]];
    if (type === "fence" || type === "code_block") {
      const language = token.info.trim().split(/\s/, 1)[0] || defaultLanguage;
      const isHighlighted = hljs.getLanguage(language) && content.length ** 2 <= budget;
      if (isHighlighted) budget -= content.length ** 2;
      const code = isHighlighted ? hljs.highlight(content, { language }).value : escapeHtml(content);
      asHtml(token, `<pre><code>${code}</code></pre>\n`);
    }
  }
  return xss(markdown.renderer.render(tokens, markdown.options, {}), ALLOWED);
}

const rendered = new LRUCache<string, string>({
  maxSize: MAX_HELD_CHARACTERS,
  sizeCalculation: (html, key) => html.length + key.length + 100,
});

/** Safe HTML. Code that names no language is highlighted as the first of the topics that is one. */
export function renderMarkdown(text: string, topics: string[] = []): string {
  const language = topics.find((topic) => hljs.getLanguage(topic)) ?? "";
  return ensure(rendered, `${language}\n${text}`, () => render(text, language));
}

/** The words without their markup, for an excerpt. */
export function plainText(text: string): string {
  const wordsOf = ({ type, children, content }: Token): string =>
    type === "inline" ? `${children?.map(wordsOf).join("")} ` : type.endsWith("break") ? " " : content;
  return markdown.parse(text, {}).map(wordsOf).join("").trim();
}
