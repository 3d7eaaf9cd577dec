/** The class of an error. */
export type ErrorKind =
  /** An argument makes no sense, or a number does not fit. */
  | "invalid"
  /** The world has no layer of that name. */
  | "noSuchLayer"
  /** The object is closed or freed, a transaction is open, or `init` has not finished. */
  | "state"
  /** A block is in the way, or changes do not fit. */
  | "conflict"
  /** An update follows on from one that was lost. Send the `replicaVersion` again. */
  | "updateGap"
  /** No update can bring the replica up to date. Start again from a new world. */
  | "diverged"
  /** The bytes are not in the right format, or a format cannot hold the world. */
  | "format"
  /** Stored bytes are not as they were written. */
  | "damaged"
  /** The call would pass a limit or a budget. */
  | "limit"
  | "outOfMemory"
  /** A world that was to be new is already stored. */
  | "alreadyExists"
  /** Another tab or worker has the world open. */
  | "inUse"
  /** The storage refused something, for example because it is full. */
  | "io"
  /** A write or a flush failed, so what is stored is unknown. Close the world, and open it again. */
  | "poisoned"
  /** A bug in bytegrid. Nothing works after it, until the page or the worker starts again. */
  | "internal";

/** What every call throws. An edit that throws has changed nothing. */
export class BytegridError extends Error {
  override readonly name = "BytegridError";

  constructor(
    readonly kind: ErrorKind,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}
