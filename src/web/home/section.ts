import type { AsPerson } from "../../permissions/permissions.ts";

/**
 * A further part of the home page, beside the trending list: its HTML, already escaped, or nothing.
 * It runs on every request, so it should join kept fragments and make no query.
 */
export type HomeSection = (caller: AsPerson) => Promise<string>;
