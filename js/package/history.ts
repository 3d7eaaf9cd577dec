import { Changes } from "./changes.js";
import type { Area, Selection } from "./types.js";
import type { View } from "./view.js";

/** A commit's number, a tag's name, or a time, which stands for the last commit that was made by then. */
export type Revision = number | string | Date;

/** How much history a world keeps. The oldest commits expire once they pass either limit. */
export interface Policy {
  /** In milliseconds, counted from the commit before the newest. */
  age: number | null;
  /** In bytes. */
  maxSize: number | null;
  /** The layers whose past is kept only at tags. */
  exceptLayers: string[];
}

export interface LogOptions {
  author?: string;
  /** Only the commits after a commit or a tag, or those from a time on. */
  since?: Revision;
  /** The last commit that is wanted. */
  until?: Revision;
  /** The most entries to list. By default all are. */
  limit?: number;
}

/** Something that a revert had to leave as it is. */
export interface Skipped {
  commit: number;
  what: string;
  area: Area | null;
}

/** One call of `log`: what it was made on, and what it asked for. @internal */
export interface Query {
  source: View;
  selection: Selection | undefined;
}

/** One commit of a history, from `log`. It need not be freed. */
export class Entry {
  declare readonly commit: number;
  /** When it was made, rounded down to the millisecond. */
  declare readonly time: Date;
  declare readonly author: string | null;
  declare readonly note: string | null;
  /** The names of the tags that it had when it was listed. */
  declare readonly tags: readonly string[];
  #query: Query;

  /** @internal */
  constructor(query: Query, fields: object) {
    Object.assign(this, fields);
    this.#query = query;
  }

  /** What it changed of the selection. The world or snapshot that listed it must not have been freed. */
  changes(): Changes {
    const { source, selection } = this.#query;
    return new Changes(source.call((it) => it.entry_changes(selection, this.commit)));
  }

  /** @internal */
  get query(): Query {
    return this.#query;
  }
}

/** Warns that the layers which a past commit lacks have been skipped. @internal */
export function warnOfLayersLeftOut(names: readonly string[]): void {
  if (names.length === 0) return;
  console.warn(`bytegrid: skipped the layers that history leaves out: ${JSON.stringify(names)}`);
}
