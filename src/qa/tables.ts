import type { Generated } from "kysely";

export type Direction = 1 | 0 | -1;
export type LedgerReason = "upvote" | "downvote" | "accepted";
export type NotificationKind = "answer" | "comment" | "accepted";

declare module "../platform/database/tables.ts" {
  interface Tables {
    questions: {
      org: string;
      id: string;
      accepted_answer: string | null;
      answer_count: Generated<number>;
      closed_at: Date | null;
      close_reason: string | null;
      duplicate_of: string | null;
      merged_into: string | null;
      active_at: Date;
      stamp: Generated<number>;
      content_stamp: Generated<number>;
    };
    qa_posts: {
      org: string;
      question: string;
      id: string;
      number: number;
      author: string | null;
      body: string;
      revision: Generated<number>;
      up: Generated<number>;
      down: Generated<number>;
      anonymous_up: Generated<number>;
      anonymous_down: Generated<number>;
      deleted: Generated<boolean>;
      deleted_by_author: Generated<boolean>;
      created_at: Date;
      edited_at: Date | null;
    };
    post_revisions: {
      org: string;
      post: string;
      revision: number;
      editor: string | null;
      title: string | null;
      topics: string[] | null;
      body: string;
      created_at: Date;
    };
    votes: {
      org: string;
      question: string;
      post: string;
      person: string;
      dir: Direction;
      counted: Generated<Direction>;
    };
    voters: { org: string; person: string; stamp: number };
    reputation_ledger: {
      org: string;
      post: string;
      reason: LedgerReason;
      position: Generated<number>;
      person: string;
      count: number;
      points: number;
      changed_at: Date;
    };
    question_topics: { org: string; question: string; topic: string; space: string; created_at: Date };
    topic_aliases: { org: string; alias: string; topic: string };
    close_votes: {
      org: string;
      question: string;
      person: string;
      reason: string | null;
      duplicate_of: string | null;
    };
    flags: { org: string; post: string; person: string; reason: string; created_at: Date };
    notifications: {
      org: string;
      person: string;
      position: Generated<number>;
      kind: NotificationKind;
      post: string;
      comment: string | null;
      actor: string | null;
      read: Generated<boolean>;
      created_at: Date;
    };
  }
}
