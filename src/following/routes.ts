import { z } from "zod";
import { topicFeedJson, topicFeedSchema } from "../home/topic-feed/present.ts";
import type { TopicFeed } from "../home/topic-feed/topic-feed.ts";
import type { Guards } from "../identity/guards.ts";
import { id, named, pagingQuery } from "../platform/fields.ts";
import { idempotencyKey } from "../platform/http/idempotency.ts";
import { joinBytes } from "../platform/http/join-bytes.ts";
import { API, json, type Route, route, toggleRoutes } from "../platform/http/route.ts";
import { type FollowingFeed, followingQuery } from "./feed.ts";
import { type Following, followedPeople, followedTopics, followPerson, followTopic } from "./follows.ts";
import { createPost, deletePost, newPost, type Posting, postSchema, readPost } from "./posts.ts";
import { followingJson, followingSchema } from "./present.ts";

export type Feeds = Following & Posting & { topicFeed: TopicFeed; followingFeed: FollowingFeed };

export function feedRoutes(feeds: Feeds, { person: guard }: Guards): Route[] {
  const { topicFeed, followingFeed } = feeds;
  const post = { path: `${API}/posts/:id`, guard, params: z.object({ id }) };
  return [
    route({
      method: "GET",
      path: `${API}/feed/topics`,
      summary: "The best recent questions of the topics that the person follows",
      guard,
      query: pagingQuery,
      returns: topicFeedSchema,
      handle: async ({ caller, query }) => json(joinBytes(topicFeedJson(await topicFeed(caller, query)))),
    }),
    route({
      method: "GET",
      path: `${API}/feed/following`,
      summary: "What the people whom the person follows wrote in the last 30 days",
      guard,
      query: followingQuery,
      returns: followingSchema,
      handle: async ({ caller, query }) => json(joinBytes(followingJson(await followingFeed(caller, query)))),
    }),
    ...toggleRoutes({
      path: `${API}/topics/:id/follow`,
      summaries: ["Follow a topic", "Stop following a topic"],
      guard,
      set: (caller, id, isOn) => followTopic(feeds, caller, id, isOn),
    }),
    ...toggleRoutes({
      path: `${API}/users/:id/follow`,
      summaries: ["Follow a person", "Stop following a person"],
      guard,
      set: (caller, id, isOn) => followPerson(feeds, caller, id, isOn),
    }),
    route({
      method: "GET",
      path: `${API}/me/follows`,
      summary: "The people and topics that the person follows",
      guard,
      returns: z.object({ people: z.array(named), topics: z.array(z.object({ id })) }),
      handle: async ({ caller }) => ({
        people: await followedPeople(feeds, caller),
        topics: (await followedTopics(feeds, caller)).map((id) => ({ id })),
      }),
    }),
    route({
      method: "POST",
      path: `${API}/posts`,
      summary: "Write a short post for one's followers who may read the space",
      guard,
      body: newPost,
      idempotent: true,
      status: 201,
      returns: z.object({ id }),
      handle: async ({ caller, body, context }) => ({
        id: await createPost(feeds, caller, body, idempotencyKey(context)),
      }),
    }),
    route({
      ...post,
      method: "GET",
      summary: "A short post",
      returns: postSchema,
      handle: ({ caller, params }) => readPost(feeds.db, caller, params.id),
    }),
    route({
      ...post,
      method: "DELETE",
      summary: "Delete a short post",
      handle: ({ caller, params }) => deletePost(feeds, caller, params.id),
    }),
  ];
}
