// The limit for anything served by Hono: a constant 4 KB body.
import { Hono } from "hono";
import { listen } from "./listen.ts";

const body = JSON.stringify({ text: "x".repeat(4085) });

listen(new Hono().get("*", (context) => context.body(body, 200, { "content-type": "application/json" })));
