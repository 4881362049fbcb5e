import { z } from "zod";
import type { Clock } from "../../platform/clock.ts";
import { pastTime, unlessBlank } from "../../platform/fields.ts";
import { title, topic } from "../../qa/fields.ts";
import { MAX_IMPORTED_BODY } from "../../qa/importing/records.ts";

const whole = z
  .string("is missing")
  .regex(/^-?\d{1,15}$/, "is not a whole number")
  .transform(Number);

const text = z.string("is missing").max(MAX_IMPORTED_BODY, `is longer than ${MAX_IMPORTED_BODY} characters`);

/** Dumps have `<a><b>` until 2023, and `|a|b|` since. */
const tags = z
  .string()
  .default("")
  .transform((tags) => tags.split(/[<>|\s]+/).filter(Boolean))
  .pipe(z.array(topic));

/** The attributes that Foyer takes from each file's rows. */
export function rowSchemas(clock: Clock) {
  // A dump's times are UTC, and do not say so.
  const time = z
    .string("is missing")
    .transform((time) => (/(?:Z|[+-]\d\d:\d\d)$/.test(time) ? time : `${time}Z`))
    .pipe(pastTime(clock))
    .transform((time) => new Date(time).toISOString());
  const post = {
    Id: whole,
    Score: whole,
    Body: text.default(""),
    CreationDate: time,
    LastEditDate: unlessBlank(time),
    OwnerUserId: unlessBlank(whole),
  };
  return {
    posts: z.discriminatedUnion(
      "PostTypeId",
      [
        z.object({
          ...post,
          PostTypeId: z.literal("1"),
          Title: z.string("is missing").pipe(title),
          Tags: tags,
          AcceptedAnswerId: unlessBlank(whole),
          ClosedDate: unlessBlank(time),
          LastActivityDate: unlessBlank(time),
        }),
        z.object({ ...post, PostTypeId: z.literal("2"), ParentId: whole }),
      ],
      "is not a kind of post",
    ),
    users: z.object({ Id: whole, DisplayName: z.string().trim().max(300).default("") }),
    comments: z.object({
      Id: whole,
      PostId: whole,
      Text: text,
      CreationDate: time,
      UserId: unlessBlank(whole),
    }),
    votes: z.object({ PostId: whole, VoteTypeId: whole }),
    postlinks: z.object({
      PostId: whole,
      RelatedPostId: whole,
      LinkTypeId: whole,
      CreationDate: unlessBlank(time),
    }),
  };
}

type Schemas = ReturnType<typeof rowSchemas>;
export type DumpFile = keyof Schemas;
export type DumpRow<File extends DumpFile> = z.output<Schemas[File]> & { line: number };
