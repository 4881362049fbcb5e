import type { JSX } from "hono/jsx/jsx-runtime";
import type { Choice, PageCandidate } from "../../home/candidate.ts";
import { shortHash } from "../../home/cursor.ts";
import { presentChoice } from "../../home/present.ts";
import type { Item } from "../../permissions/item-index.ts";
import { MINUTE } from "../../platform/clock.ts";
import { toBytes } from "../../platform/http/join-bytes.ts";
import { RelativeTime } from "../components.tsx";
import { orgPath, webAddress } from "../paths.ts";
import { Sparkline } from "./sparkline.tsx";

const MAX_TOPICS_SHOWN = 3;

export const actionsId = (page: Item): string => `p-${shortHash(page.ref)}`;

/** The icons that every entry refers to. */
export function Icons(): JSX.Element {
  return (
    <svg class="sprite" aria-hidden="true">
      <symbol id="like" viewBox="0 0 24 24">
        <path d="M12 20 4.5 12.5a4.8 4.8 0 0 1 7.5-6 4.8 4.8 0 0 1 7.5 6z" />
      </symbol>
      <symbol id="hide" viewBox="0 0 24 24">
        <path d="m6 6 12 12M18 6 6 18" />
      </symbol>
    </svg>
  );
}

function Icon({ name }: { name: "like" | "hide" }): JSX.Element {
  return (
    <svg class="icon" aria-hidden="true">
      <use href={`#${name}`} />
    </svg>
  );
}

/** It has no `action`: posting to the page that it is on keeps that page's narrowing, and keeps the HTML shareable. */
export function Actions({
  page,
  liked,
  hidden,
}: {
  page: Item;
  liked?: boolean;
  hidden?: boolean;
}): JSX.Element {
  const id = actionsId(page);
  return (
    <form id={id} class="actions" method="post" data-swap={id}>
      <input type="hidden" name="page" value={page.id} />
      {hidden ? (
        <button type="submit" class="undo" name="hide" value="false">
          Undo hide
        </button>
      ) : (
        <>
          <button
            type="submit"
            class="quiet"
            name="like"
            value={String(!liked)}
            aria-pressed={liked ? "true" : "false"}
          >
            <Icon name="like" />
            Like
          </button>
          <button type="submit" class="quiet" name="hide" value="true">
            <Icon name="hide" />
            Hide
          </button>
        </>
      )}
    </form>
  );
}

function Entry(props: { orgId: string; choice: Choice; liked: boolean; now: number }): JSX.Element {
  const { orgId, choice, liked, now } = props;
  const { item } = choice;
  return (
    <li class="item">
      <div>
        <h2 class="item-title" dir="auto">
          {webAddress(item.url) ? (
            <a href={orgPath(orgId, "/open", { page: item.id })}>{item.title}</a>
          ) : (
            item.title
          )}
        </h2>
        <p class="meta">
          <a href={orgPath(orgId, "/", { space: item.space.id })} dir="auto">
            {item.space.name}
          </a>
          {" · "}
          <bdi>{item.author.name}</bdi>
          {" · updated "}
          <RelativeTime time={item.updatedAt} now={now} />
          {item.topics.slice(0, MAX_TOPICS_SHOWN).map((topic) => (
            <a class="badge" href={orgPath(orgId, "/", { topic })}>
              {topic}
            </a>
          ))}
        </p>
        <p class="meta why">
          {choice.candidate.activity && <Sparkline activity={choice.candidate.activity} />}
          {presentChoice(choice).why.text}
        </p>
      </div>
      <Actions page={item} liked={liked} />
    </li>
  );
}

interface KeptEntry extends Pick<Choice, "item" | "source"> {
  minute: number;
  plain?: Uint8Array;
  liked?: Uint8Array;
}

const kept = new WeakMap<PageCandidate, KeptEntry>();

/** An entry is the same for everyone but for its like, so it is kept until the item or the minute changes. */
export function entryHtml(orgId: string, choice: Choice, liked: boolean, now: number): Uint8Array {
  const { item, source, candidate } = choice;
  const minute = Math.floor(now / MINUTE);
  let entry = kept.get(candidate);
  if (entry?.item !== item || entry.source !== source || entry.minute !== minute) {
    entry = { item, source, minute };
    kept.set(candidate, entry);
  }
  const state = liked ? "liked" : "plain";
  entry[state] ??= toBytes(String(<Entry orgId={orgId} choice={choice} liked={liked} now={now} />));
  return entry[state];
}
