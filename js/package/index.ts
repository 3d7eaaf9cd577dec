/// <reference lib="esnext.disposable" preserve="true" />

export { type Change, type ChangedBlock, Changes } from "./changes.js";
export { init as default, type ModuleSource } from "./engine.js";
export { BytegridError, type ErrorKind } from "./errors.js";
export { loadFormats } from "./formats.js";
export { Entry, type LogOptions, type Policy, type Revision, type Skipped } from "./history.js";
export { type Conflict, Merge, merge } from "./merge.js";
export { Publisher } from "./publisher.js";
export { Committed, Snapshot } from "./snapshot.js";
export type { Source, SyncFile } from "./storage.js";
export { type Data, Transaction } from "./transaction.js";
export * from "./types.js";
export { View } from "./view.js";
export { type CommitOptions, type OpenOptions, World } from "./world.js";
