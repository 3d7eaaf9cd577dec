import { engine, Owner } from "./engine.js";
import type { Area, Block, Point, Selection, Side, Value } from "./types.js";
import { ChangesHandle } from "./wasm/bytegrid.js";

/** What was in a place before some changes, and what is there after them. */
export interface Change<T> {
  before: T;
  after: T;
}

export interface ChangedBlock {
  block: Block;
  kind: string | null;
  data: Uint8Array | null;
}

/** All that differs between two commits. Applying the changes `inverted` undoes them. */
export class Changes extends Owner<ChangesHandle> {
  /** Checks and reads what `toBytes` gave. */
  static fromBytes(bytes: Uint8Array): Changes {
    return new Changes(engine(() => ChangesHandle.from_bytes(bytes)));
  }

  /** Bytes to store or send. They are those of the patch that `bytegrid diff` writes. */
  toBytes(): Uint8Array {
    return this.call((it) => it.to_bytes());
  }

  get isEmpty(): boolean {
    return this.call((it) => it.is_empty());
  }

  /** How many cells differ in anything. Each counts once. */
  get cellCount(): number {
    return this.call((it) => it.cell_count());
  }

  /** For each layer that changed in any way, how many of its values did. */
  get layers(): Map<string, number> {
    return new Map(this.call((it) => it.layers()));
  }

  /** Areas that hold every cell that may look different: about one for each changed tile. */
  areas(): Area[] {
    return this.call((it) => it.areas());
  }

  /** The changes that undo these. */
  inverted(): Changes {
    return new Changes(this.call((it) => it.inverted()));
  }

  /** Only the changes to what is selected. */
  selected(selection: Selection): Changes {
    return new Changes(this.call((it) => it.selected(selection)));
  }

  /** Yields each cell whose byte changed, as `readCells` gives the bytes. */
  cells(): Generator<Change<number> & { cell: Point }> {
    return eachCell(this.call((it) => it.cells()));
  }

  /** Yields each value of a layer that changed. */
  values(layer: string): Generator<Change<Value> & { cell: Point }> {
    return eachCell(this.call((it) => it.values(layer, false)));
  }

  /** Yields each value of an edge layer that changed. */
  edges(layer: string): Generator<Change<Value> & { cell: Point; side: Side }> {
    return eachCell(this.call((it) => it.values(layer, true)));
  }

  /** Each wall that changed, of at most 2^22, and whether it now stands. */
  walls(): { cell: Point; side: Side; on: boolean }[] {
    return this.call((it) => it.walls());
  }

  /** Each origin whose block came, went or changed. */
  blocks(): (Change<ChangedBlock | null> & { origin: Point })[] {
    return this.call((it) => it.blocks());
  }

  /** Each cell whose data changed. */
  data(): (Change<Uint8Array | null> & { cell: Point })[] {
    return this.call((it) => it.data());
  }

  /** Each entry of metadata that changed. */
  metadata(): (Change<Uint8Array | null> & { name: string })[] {
    return this.call((it) => it.metadata());
  }
}

/** Yields an entry for each cell of its area, so that a wide fill takes no memory. */
function* eachCell<T>(entries: [Area, T][]): Generator<T & { cell: Point }> {
  for (const [[left, top, width, height], fields] of entries) {
    for (let y = top; y < top + height; y++) {
      for (let x = left; x < left + width; x++) yield { cell: [x, y], ...fields };
    }
  }
}
