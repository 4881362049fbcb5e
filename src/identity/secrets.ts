import { hash, randomBytes } from "node:crypto";

/** The prefix lets people and secret scanners tell what a leaked string is. */
export function newSecret(kind: string): string {
  return `foyer_${kind}_${randomBytes(32).toString("base64url")}`;
}

/** Secrets are 256 random bits, so a fast hash is as safe as a slow one. */
export function hashOf(secret: string): string {
  return hash("sha256", secret, "base64url");
}
