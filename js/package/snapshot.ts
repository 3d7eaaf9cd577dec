import { Changes } from "./changes.js";
import { engine, handleOf } from "./engine.js";
import {
  Entry,
  type LogOptions,
  type Policy,
  type Revision,
  warnOfLayersLeftOut,
} from "./history.js";
import { readable, type Source } from "./storage.js";
import type { Selection } from "./types.js";
import { View } from "./view.js";
import { Handle } from "./wasm/bytegrid.js";

/** What a `Snapshot` and a `World` share: each stands for a commit, which for a world is its last. */
export abstract class Committed extends View {
  /** How many commits have changed the world. */
  get commit(): number {
    return this.call((it) => it.commit_number());
  }

  /** Which commit of which history this is. Equal versions have equal contents. */
  get version(): Uint8Array {
    return this.call((it) => it.version());
  }

  /** What a replica sends to its primary, to get an update. */
  get replicaVersion(): Uint8Array {
    return this.call((it) => it.replica_version());
  }

  /** A snapshot of this commit, which outlasts later commits. */
  snapshot(): Snapshot {
    return new Snapshot(this.call((it) => it.snapshot()));
  }

  /** The commit of each tag, oldest first. */
  get tags(): Map<string, number> {
    return new Map(this.call((it) => it.tags()));
  }

  /** The world as of a tag, or of any commit that its history keeps. */
  asOf(revision: Revision): Snapshot {
    return new Snapshot(this.call((it) => it.as_of(revision)));
  }

  /** The commits that changed what is selected, newest first. There are none if no history is kept. */
  log(selection?: Selection, options?: LogOptions): Entry[] {
    const found: { commit: number }[] = this.call((it) => it.log(selection, options));
    const query = { source: this, selection: structuredClone(selection) };
    const tags = new Map<number, string[]>();
    for (const [name, commit] of this.tags) tags.set(commit, [...(tags.get(commit) ?? []), name]);
    return found.map(
      (fields) => new Entry(query, { ...fields, tags: tags.get(fields.commit) ?? [] }),
    );
  }

  /** What `keepHistory` was last told, or null if no history is kept. */
  get historyPolicy(): Policy | null {
    return this.call((it) => it.history_policy());
  }

  /** The oldest commit that the history can read. With no history it is this one. A tag may be older. */
  get oldestCommit(): number {
    return this.call((it) => it.oldest_commit());
  }

  /** About how many bytes the history takes. */
  get historySize(): number {
    return this.call((it) => it.history_size());
  }

  /** The layers that this past commit lacks, because they are left out of history. */
  get layersLeftOut(): string[] {
    return this.call((it) => it.layers_left_out());
  }

  /** The bytes of a `.bworld` file of this commit. With `history: false` it has no history and no tags. */
  toBytes(options?: { history?: boolean }): Uint8Array {
    const bytes = this.call((it) => it.to_bytes(options));
    warnOfLayersLeftOut(this.layersLeftOut);
    return bytes;
  }

  /** Checks all that is stored, and throws a "damaged" error with the places that fail. */
  verify(): void {
    this.call((it) => it.verify());
  }

  /** The changes that turn `earlier` into this commit. The time follows the difference. */
  changesSince(earlier: Committed, selection?: Selection): Changes {
    const changes = this.call((it) => it.changes_since(committed(earlier), selection));
    warnOfLayersLeftOut([...earlier.layersLeftOut, ...this.layersLeftOut]);
    return new Changes(changes);
  }

  /** The bytes that bring a replica from its `replicaVersion` to exactly the selection of this commit. */
  updateSince(version: Uint8Array, selection?: Selection): Uint8Array {
    return this.call((it) => it.update_since(version, selection));
  }
}

/** A world as of one commit. It never changes. */
export class Snapshot extends Committed {
  /**
   * The latest commit in the bytes of a `.bworld` file, which must not change. Tiles are read as they
   * are needed. A `Blob` or a `File` can be read only in a worker. `cache` is the most bytes of
   * decoded tiles to keep: 256 MiB by default.
   */
  static fromSource(source: Uint8Array | Blob | Source, options?: { cache?: number }): Snapshot {
    return new Snapshot(engine(() => Handle.from_source(readable(source), options)));
  }
}

/** @internal */
export function committed(argument: Committed): Handle {
  return handleOf(argument, Committed, "a snapshot or a world");
}
