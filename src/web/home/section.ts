import type { SignedIn } from "../guards.ts";

/**
 * A further part of the home page, beside the trending list: the pieces of its HTML, if any.
 * It runs on every request, so it should return kept fragments and make no query.
 */
export type HomeSection = (caller: SignedIn) => Promise<Uint8Array[]>;
