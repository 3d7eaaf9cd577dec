import { Changes } from "./changes.js";
import { engine, Owner } from "./engine.js";
import { type Committed, committed } from "./snapshot.js";
import type { Area } from "./types.js";
import type { MergeHandle } from "./wasm/bytegrid.js";

/** What the two sides of a merge changed in different ways, in words, and where it is. */
export interface Conflict {
  text: string;
  layer: string | null;
  area: Area | null;
}

/** The outcome of `merge`: its conflicts, and the changes to apply. */
export class Merge extends Owner<MergeHandle> {
  get conflicts(): Conflict[] {
    return this.call((it) => it.conflicts());
  }

  /**
   * The changes that turn our side into the merged world. If there are conflicts, this throws a
   * "conflict" error unless a side is preferred.
   */
  changes(options?: { prefer?: "ours" | "theirs" }): Changes {
    return new Changes(this.call((it) => it.changes(options)));
  }
}

/** Merges what two sides have each changed since `base`. */
export function merge(base: Committed, ours: Committed, theirs: Committed): Merge {
  return new Merge(engine(() => committed(ours).merge(committed(base), committed(theirs))));
}
