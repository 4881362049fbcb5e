import { z } from "zod";

export interface FieldError {
  field: string;
  message: string;
}

/** A refusal that the caller is meant to read. It leaves the service as an RFC 9457 document. */
export class Problem extends Error {
  readonly status: number;
  readonly errors: FieldError[] | undefined;
  readonly retryAfterSeconds: number | undefined;

  constructor(
    status: number,
    detail: string,
    more: { errors?: FieldError[]; retryAfterSeconds?: number; cause?: unknown } = {},
  ) {
    super(detail, { cause: more.cause });
    this.status = status;
    this.errors = more.errors;
    this.retryAfterSeconds = more.retryAfterSeconds;
  }
}

/** The same words whether the thing is missing or hidden, so that the answer tells nothing. */
export function notFound(thing: string): Problem {
  return new Problem(404, `No such ${thing}.`);
}

export function invalid(...errors: FieldError[]): Problem {
  return new Problem(400, errors.map(({ field, message }) => `${field}: ${message}`).join("; "), { errors });
}

export function unavailable(part: string, cause?: unknown): Problem {
  return new Problem(503, `The ${part} is not answering. Try again shortly.`, {
    retryAfterSeconds: 2,
    cause,
  });
}

const MAX_REPORTED_ERRORS = 10;

export function parseOrRefuse<Output>(schema: z.ZodType<Output>, input: unknown, whole: string): Output {
  const result = schema.safeParse(input);
  if (result.success) return result.data;
  throw invalid(
    ...result.error.issues.slice(0, MAX_REPORTED_ERRORS).map(({ path, message }) => ({
      field: z.core.toDotPath(path) || whole,
      message: message.slice(0, 300),
    })),
  );
}
