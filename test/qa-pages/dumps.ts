import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { scratchFolder } from "../import/files.ts";

const escaped = (value: unknown) => String(value).replace(/[&<>"\n]/g, (mark) => `&#${mark.charCodeAt(0)};`);

export function xmlOf(root: string, rows: object[]): string {
  const lines = rows.map(
    (row) =>
      `  <row ${Object.entries(row)
        .map(([name, value]) => `${name}="${escaped(value)}"`)
        .join(" ")} />\r\n`,
  );
  return `\uFEFF<?xml version="1.0" encoding="utf-8"?>\r\n<${root}>\r\n${lines.join("")}</${root}>`;
}

/** A folder with a file for each list of rows, or text. */
export function dumpOf(files: Record<string, object[] | string>): string {
  const folder = scratchFolder();
  for (const [name, rows] of Object.entries(files)) {
    writeFileSync(
      join(folder, `${name}.xml`),
      typeof rows === "string" ? rows : xmlOf(name.toLowerCase(), rows),
    );
  }
  return folder;
}

const written = { CreationDate: "2015-03-04T05:06:07.080", Score: 0, Body: "<p>Text</p>" };

export const question = (Id: number, more = {}) => ({
  Id,
  PostTypeId: 1,
  ...written,
  Title: `Title ${Id}`,
  ...more,
});
export const answer = (Id: number, ParentId: number, more = {}) => ({
  Id,
  PostTypeId: 2,
  ParentId,
  ...written,
  ...more,
});
export const comment = (Id: number, PostId: number, more = {}) => ({
  Id,
  PostId,
  Text: `Comment ${Id}`,
  CreationDate: written.CreationDate,
  ...more,
});
