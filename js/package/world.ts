import { engine } from "./engine.js";
import { BytegridError } from "./errors.js";
import type { Revision } from "./history.js";
import { listWorlds, openFiles, removeWorld } from "./origin.js";
import { Committed, committed } from "./snapshot.js";
import { PoolFile, readable, type Source, type SyncFile } from "./storage.js";
import { Transaction } from "./transaction.js";
import type { Area } from "./types.js";
import { Upkeep } from "./upkeep.js";
import { Handle } from "./wasm/bytegrid.js";

export interface OpenOptions {
  /** The bounds of a new world. One that exists keeps its own. */
  bounds?: Area;
  /** The most bytes of decoded tiles to keep: 256 MiB by default. */
  cache?: number;
  /** A `.bworld` file that the new world starts as. If the world exists, that is "alreadyExists". */
  from?: Uint8Array | Blob | Source;
}

export interface CommitOptions {
  /** With false, the commit is written at once, and flushed within a second. */
  durable?: boolean;
  /** With true, nothing is written yet. The lazy commits of five seconds are saved together. */
  lazy?: boolean;
  /** Who makes the commit, in up to 255 bytes. Only a world that keeps history stores it. */
  author?: string;
  /** What the commit is for, in up to 65,535 bytes. It is stored as the author is. */
  note?: string;
  /** A time in place of the clock's. It must not be before that of the last commit. */
  time?: Date;
}

/** A world, and the one handle that can change it. It reads as its last commit. */
export class World extends Committed {
  #files: PoolFile[] = [];
  #upkeep: Upkeep | undefined;

  /** An empty world in memory. */
  constructor(options?: { bounds?: Area }) {
    super(options instanceof Handle ? options : engine(() => Handle.in_memory(options)));
  }

  static #wrap(make: () => Handle): World {
    return new World(engine(make) as never);
  }

  /** A world in memory, from the bytes of a `.bworld` file. All of them are checked. */
  static fromBytes(bytes: Uint8Array): World {
    return World.#wrap(() => Handle.from_bytes(bytes));
  }

  /** A world in memory that starts from a commit, and shares its tiles until they are changed. */
  static fork(from: Committed): World {
    return World.#wrap(() => committed(from).fork());
  }

  /**
   * Opens the world of this name in the origin's private file system, or makes it. Only a dedicated
   * worker can. If another tab or worker has it open, that is an "inUse" error.
   */
  static async open(name: string, options?: OpenOptions): Promise<World> {
    const isNew = !(await listWorlds()).includes(name);
    const files = await openFiles(name);
    // Another tab may have made the world since the list was read.
    const isEmpty = files.every((file) => file.getSize() === 0);
    try {
      return World.#openPool(name, files, options);
    } catch (error) {
      if (isNew && isEmpty) await removeWorld(name);
      throw error;
    }
  }

  /**
   * Like `open`, on three or more files of your own, which must come in the same order each time.
   * The world closes them, also if this fails. You must keep any second writer away from them.
   */
  static openOn(files: readonly SyncFile[], options?: OpenOptions): World {
    return World.#openPool("<files>", files, options);
  }

  static #openPool(name: string, given: readonly SyncFile[], options?: OpenOptions): World {
    const files = given.map((file) => new PoolFile(name, file));
    try {
      const source = options?.from === undefined ? undefined : readable(options.from);
      const world = World.#wrap(() => Handle.open_pool(files, source, options));
      world.#files = files;
      world.#upkeep = new Upkeep((milliseconds) => world.upkeep(milliseconds));
      return world;
    } catch (error) {
      files.forEach((file) => file.close());
      throw error;
    }
  }

  /** The names of the worlds in the origin's private file system, sorted. */
  static list(): Promise<string[]> {
    return listWorlds();
  }

  /** Deletes a world from the origin's private file system. One that is open is "inUse". */
  static remove(name: string): Promise<void> {
    return removeWorld(name);
  }

  /**
   * Runs `edit`, commits its edits and returns its result. On an exception it rolls them back.
   * `edit` must not be async, since the transaction ends when it returns.
   */
  transaction<T>(edit: (tx: Transaction) => T, options?: CommitOptions): T {
    const tx = new Transaction(this.call((it) => it.begin()));
    try {
      if (options !== undefined) tx.call((it) => it.label(options));
      const result = edit(tx);
      if (typeof (result as PromiseLike<unknown> | undefined)?.then === "function") {
        // The function's next edit will throw, and this error has already said why.
        (result as PromiseLike<unknown>).then(undefined, () => {});
        throw new BytegridError("invalid", "a transaction cannot be async: await before it starts");
      }
      tx.call((it) => it.commit(options));
      this.#upkeep?.wake();
      return result;
    } finally {
      tx.release("the transaction is finished");
      if (!this.isFreed) this.call((it) => it.rollback());
    }
  }

  /** The most bytes that a transaction's tiles and data may take: 256 MiB unless it is set. */
  get transactionBudget(): number {
    return this.call((it) => it.transaction_budget());
  }

  set transactionBudget(bytes: number) {
    this.call((it) => it.set_transaction_budget(bytes));
  }

  /** Applies what `updateSince` or a `Publisher` gave, and returns whether the world was behind. */
  applyUpdate(update: Uint8Array): boolean {
    const wasBehind = this.call((it) => it.apply_update(update));
    this.#upkeep?.wake();
    return wasBehind;
  }

  /**
   * Keeps the last commit whole under a name, for `asOf`, and returns its number. The tag is durable at
   * once. With `replace`, a name that is in use moves to this commit, in one step.
   */
  tag(name: string, options?: { replace?: boolean }): number {
    return this.call((it) => it.tag(name, options));
  }

  deleteTag(name: string): void {
    this.call((it) => it.delete_tag(name));
  }

  /**
   * Keeps the commits from now on: all of them, or those of so many milliseconds. "none" drops the history,
   * and is how a world starts. `maxSize` is in bytes. The past of `exceptLayers` is kept only at tags.
   */
  keepHistory(
    keep: "all" | "none" | number,
    options?: { maxSize?: number; exceptLayers?: string | readonly string[] },
  ): void {
    this.call((it) => it.keep_history(keep, options));
    this.#upkeep?.wake();
  }

  /** Erases the history before a commit, also from the stored files. Earlier tags stay until deleted. */
  forgetBefore(revision: Revision): void {
    this.call((it) => it.forget_before(revision));
    this.#upkeep?.wake();
  }

  /** Makes all commits durable now. */
  sync(): void {
    this.call((it) => it.sync());
  }

  /** Rewrites a stored world without its dead bytes now. That also happens by itself. */
  compact(): void {
    this.call((it) => it.compact());
  }

  /**
   * Saves, flushes and compacts for about so many milliseconds, and returns whether more is due. A timer
   * does this between tasks, so call it only if your worker never yields.
   */
  upkeep(milliseconds: number): boolean {
    return this.call((it) => it.upkeep(milliseconds));
  }

  /** Takes the oldest failure of upkeep, if there is one. The work is tried again. */
  upkeepError(): BytegridError | null {
    const error = this.#upkeep?.error;
    if (this.#upkeep) this.#upkeep.error = null;
    try {
      if (!error) this.call((it) => it.check_upkeep());
      return (error ?? null) as BytegridError | null;
    } catch (thrown) {
      if ((thrown as BytegridError).kind === "state") throw thrown;
      return thrown as BytegridError;
    }
  }

  /** Makes every commit durable, and lets another writer in. Snapshots can no longer read its files. */
  close(): void {
    if (this.isFreed) return;
    this.#upkeep?.stop();
    try {
      const warning = this.call((it) => it.close());
      if (warning) console.warn(`bytegrid: ${warning}`);
    } finally {
      this.#files.forEach((file) => file.close());
      this.release("the world is closed");
    }
  }

  /** The same as `close`. */
  override free(): void {
    this.close();
  }
}
