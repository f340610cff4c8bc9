import type { Code } from "./types.js";

/** A refused operation, a failed turn or a lost connection. Branch on `code`. */
export class LintelError extends Error {
  override readonly name = "LintelError";

  constructor(
    readonly code: Code,
    message: string,
  ) {
    super(message);
  }
}

export function asLintelError(cause: unknown): LintelError {
  return cause instanceof LintelError ? cause : new LintelError("failed", cause instanceof Error ? cause.message : String(cause));
}
