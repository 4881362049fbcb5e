import { ensure } from "../../platform/collections.ts";
import type { Figures, Reading, ShownPost, Thread } from "./thread.ts";

interface Rendered {
  bytes: Buffer<ArrayBuffer>;
  /** Where each post's figures are. */
  spans: { start: number; end: number }[];
}

const renderedThreads = new WeakMap<Thread, Rendered>();

/** All ASCII, so its length is its size. */
function figuresJson({ up, down, score, confidence, myVote }: Figures): string {
  return `"up":${up},"down":${down},"score":${score},"confidence":${confidence},"myVote":${myVote}`;
}

function render({ answers, ...question }: Thread): Rendered {
  const spans: Rendered["spans"] = [];
  let text = "";
  let size = 0;

  function add(before: string, post: ShownPost): void {
    const { up, down, score, confidence, myVote, ...rest } = post;
    const opening = `${before}${JSON.stringify(rest).slice(0, -1)},`;
    const figures = figuresJson(post);
    const start = size + Buffer.byteLength(opening);
    size = start + figures.length;
    spans.push({ start, end: size });
    text += opening + figures;
  }

  add("", question);
  for (const [index, answer] of answers.entries()) add(index === 0 ? ',"answers":[' : "},", answer);
  return { bytes: Buffer.from(text + (answers.length > 0 ? "}]}" : ',"answers":[]}')), spans };
}

/** The shared JSON is made once. A voter gets a copy with their own figures spliced in. */
export function threadJson({ shared, own }: Reading): Buffer<ArrayBuffer> {
  const { bytes, spans } = ensure(renderedThreads, shared, () => render(shared));
  if (own.length === 0) return bytes;
  const texts = own.map(([, figures]) => figuresJson(figures));
  const copy = Buffer.allocUnsafe(texts.reduce((size, text) => size + text.length, bytes.length));
  let read = 0;
  let written = 0;
  for (const [index, [position]] of own.entries()) {
    const { start, end } = spans[position] as Rendered["spans"][number];
    written += bytes.copy(copy, written, read, start);
    written += copy.write(texts[index] as string, written, "latin1");
    read = end;
  }
  return copy.subarray(0, written + bytes.copy(copy, written, read));
}
