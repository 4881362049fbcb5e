import type { AsPerson } from "../../permissions/permissions.ts";

/**
 * A further part of the home page, beside the trending list: the pieces of its HTML, if any.
 * It runs on every request, so it should return kept fragments and make no query.
 */
export type HomeSection = (caller: AsPerson) => Promise<Uint8Array[]>;
