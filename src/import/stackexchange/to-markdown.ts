import TurndownService from "turndown";
import xss from "xss";

const PLAIN_TAGS =
  "p br hr b strong i em s del strike blockquote ul li dl dt dd h1 h2 h3 h4 h5 h6 div kbd sub sup table thead tbody tr th td";
const ALLOWED = {
  whiteList: {
    ...Object.fromEntries(PLAIN_TAGS.split(" ").map((tag) => [tag, []])),
    a: ["href", "title"],
    img: ["src", "alt"],
    ol: ["start"],
    pre: ["class"],
    code: ["class"],
  },
  stripIgnoreTag: true,
  stripIgnoreTagBody: ["script", "style"],
};

const converter = new TurndownService({
  headingStyle: "atx",
  bulletListMarker: "-",
  emDelimiter: "*",
  hr: "---",
});

// Turndown leaves alone the marks that plain Markdown lacks, and text that would be read as a tag or an entity.
const escapeMarks = converter.escape.bind(converter);
converter.escape = (text) => escapeMarks(text).replace(/<(?=\S)|&(?=#?\w+;)|~(?=~)|(?<=^\d{1,9})\)/g, "\\$&");

converter.addRule("tags that stay", {
  filter: ["kbd", "sub", "sup"],
  replacement: (content, { localName }) => `<${localName}>${content}</${localName}>`,
});
converter.addRule("struck out", {
  filter: ({ localName }) => ["s", "del", "strike"].includes(localName),
  replacement: (content) => `~~${content}~~`,
});
converter.addRule("code", {
  filter: "pre",
  replacement(_, pre) {
    const code = (pre.textContent ?? "").replace(/\n$/, "");
    const language =
      /\blang(?:uage)?-([\w+#-]+)/.exec(`${pre.className} ${pre.firstElementChild?.className}`)?.[1] ?? "";
    const fence = (code.match(/`{3,}/g) ?? []).reduce(
      (longest, run) => (run.length < longest.length ? longest : `${run}\``),
      "```",
    );
    return `\n\n${fence}${language}\n${code}\n${fence}\n\n`;
  },
});
converter.addRule("cells", {
  filter: ["th", "td"],
  replacement: (content) => ` ${content.trim().replaceAll("|", "\\|").replace(/\s+/g, " ")} |`,
});
converter.addRule("rows", {
  filter: "tr",
  replacement(cells, row) {
    const isHeader = row.closest("table")?.querySelector("tr") === row;
    return `\n|${cells}\n${isHeader ? `|${" --- |".repeat(row.childElementCount)}\n` : ""}`;
  },
});
converter.addRule("sections of a table", { filter: ["thead", "tbody"], replacement: (rows) => rows });

/** A dump holds posts as HTML. People edit them as Markdown. */
export function toMarkdown(html: string): string {
  return converter.turndown(xss(html, ALLOWED));
}
