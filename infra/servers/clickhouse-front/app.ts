import { Hono } from "hono";
import { execute } from "./engine.ts";
import { readStatement } from "./request.ts";

// ClickHouse's HTTP status for its commonest error codes. The client reads the body, whatever the status.
const STATUS_BY_CODE: Record<number, 400 | 404> = {
  26: 400, // CANNOT_PARSE_QUOTED_STRING
  27: 400, // CANNOT_PARSE_INPUT_ASSERTION_FAILED
  46: 404, // UNKNOWN_FUNCTION
  47: 404, // UNKNOWN_IDENTIFIER
  53: 400, // TYPE_MISMATCH
  60: 404, // UNKNOWN_TABLE
  62: 400, // SYNTAX_ERROR
  81: 404, // UNKNOWN_DATABASE
  115: 404, // UNKNOWN_SETTING
  117: 400, // INCORRECT_DATA
};

/** The part of ClickHouse's HTTP interface that @clickhouse/client uses, over the chDB data in a folder. */
export function createFront(folder: string): Hono {
  const app = new Hono();

  // There are no passwords, so a web page must not get through. An image's request has only Sec-Fetch-Site.
  app.use(async (c, next) => {
    if (c.req.header("origin") === undefined && c.req.header("sec-fetch-site") === undefined) return next();
    return c.text("Requests from a browser are refused.\n", 403);
  });

  app.get("/ping", (c) => c.text("Ok.\n"));

  app.on(["GET", "POST"], "/", async (c) => {
    if (c.req.header("content-encoding")) return c.text("Compressed requests are not supported.\n", 501);
    const output = await execute(folder, await readStatement(c.req.raw));
    return c.body(output as Uint8Array<ArrayBuffer>);
  });

  app.onError((error, c) => {
    const code = (error as { clickhouseCode?: number }).clickhouseCode;
    if (code === undefined) {
      console.error(error);
      return c.text(`Code: 1001. DB::Exception: ${error.message}. (STD_EXCEPTION)\n`, 500);
    }
    c.header("X-ClickHouse-Exception-Code", String(code));
    return c.text(`${error.message}\n`, STATUS_BY_CODE[code] ?? 500);
  });

  return app;
}
