import { startWiki } from "./wiki.ts";

const { FOYER_URL = "http://127.0.0.1:3000", FOYER_API_KEY, WIKI_PORT = "4000" } = process.env;
if (!FOYER_API_KEY) throw new Error("Set FOYER_API_KEY to the key that foyer setup printed.");

const { url } = await startWiki({ url: FOYER_URL, apiKey: FOYER_API_KEY }, Number(WIKI_PORT));
console.log(`The tiny wiki is on ${url}`);
