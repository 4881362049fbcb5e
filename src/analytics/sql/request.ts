import { z } from "zod";
import { text } from "../../platform/fields.ts";

export const sqlRequest = z.strictObject({
  query: text(100_000),
  format: z.enum(["table", "csv", "json"]).default("table"),
});
export type SqlRequest = z.infer<typeof sqlRequest>;
