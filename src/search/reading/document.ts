import type { ItemNode } from "../../permissions/item-node.ts";
import type { ItemRef } from "../../platform/item-ref.ts";
import type { Heading } from "../presenting.ts";
import { isQuestion } from "../tables.ts";

/** Any change in the index makes a new one, so what queries work out about it is kept on it. */
export class Document {
  readonly slot: number;
  readonly ref: ItemRef;
  readonly isQuestion: boolean;
  /** As indexed: for comparing, never for showing. */
  readonly title: string;
  node: ItemNode | undefined = undefined;
  heading: Heading | undefined = undefined;
  hash: string | undefined = undefined;

  constructor(slot: number, ref: ItemRef, title: string) {
    this.slot = slot;
    this.ref = ref;
    this.isQuestion = isQuestion(ref);
    this.title = title;
  }
}
