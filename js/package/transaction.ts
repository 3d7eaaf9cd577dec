import { bytesOf } from "./arrays.js";
import { Changes } from "./changes.js";
import { handleOf } from "./engine.js";
import { BytegridError } from "./errors.js";
import { needFormats } from "./formats.js";
import { Entry, type Skipped, warnOfLayersLeftOut } from "./history.js";
import { type Committed, committed } from "./snapshot.js";
import type * as T from "./types.js";
import { View } from "./view.js";

/** Data is bytes, or a string, which is stored as UTF-8. */
export type Data = Uint8Array | string;

const encoded = (data: Data) => (typeof data === "string" ? new TextEncoder().encode(data) : data);

/**
 * Edits that take effect together or not at all, from `World.transaction`. It reads its own edits.
 * An edit that throws has changed nothing, and the earlier ones can still be committed.
 */
export class Transaction extends View {
  /** Adds a layer that is `blank` everywhere. */
  addLayer(name: string, type: T.ValueType, blank: T.Value = 0): void {
    this.call((it) => it.add_layer(name, type, blank, false));
  }

  /** Like `addLayer`, for a value on each edge. */
  addEdgeLayer(name: string, type: T.ValueType, blank: T.Value = 0): void {
    this.call((it) => it.add_layer(name, type, blank, true));
  }

  renameLayer(name: string, newName: string): void {
    this.call((it) => it.rename_layer(name, newName));
  }

  /** Removes a layer or an edge layer, with all its values. */
  removeLayer(name: string): void {
    this.call((it) => it.remove_layer(name));
  }

  /**
   * Writes one value for each cell of an area, in reading order. A layer of null is the cells. An array
   * of another type than the layer's is converted, and a value that does not fit is an error.
   */
  write(
    area: T.Area,
    layer: string | null,
    values: ArrayLike<number | bigint | boolean>,
    options?: T.SideOption,
  ): void {
    this.call((it) => it.write(area, layer, bytesOf(values, it.layer_type(layer)), options));
  }

  /** Writes cells as `readCells` gives them. */
  writeCells(area: T.Area, bytes: ArrayLike<number>): void {
    this.write(area, null, bytes);
  }

  setValue(cell: T.Point, layer: string, value: T.Value): void {
    this.call((it) => it.set_value(cell, null, layer, value));
  }

  /** Sets an edge layer's value on one side of a cell, which its neighbour shares. */
  setEdge(cell: T.Point, side: T.Side, layer: string, value: T.Value): void {
    this.call((it) => it.set_value(cell, side, layer, value));
  }

  /** Gives a value to all cells of an area, or all their edges. Only its border takes memory. */
  fillValue(area: T.Area, layer: string | null, value: T.Value): void {
    this.call((it) => it.fill_value(area, layer, value));
  }

  /** Sets a cell's terrain, and keeps its walls and flags. */
  setTerrain(cell: T.Point, terrain: T.Terrain): void {
    this.call((it) => it.set_terrain(cell, terrain));
  }

  /** Sets the terrain of a whole area, and keeps its walls and flags. */
  fill(area: T.Area, terrain: T.Terrain): void {
    this.call((it) => it.fill(area, terrain));
  }

  /** Sets or clears one of a cell's flags, which are numbered 0 to 3. */
  setFlag(cell: T.Point, flag: number, on = true): void {
    this.call((it) => it.set_flag(cell, flag, on));
  }

  /** Names a flag, in up to 63 bytes. */
  setFlagName(flag: number, name: string): void {
    this.call((it) => it.set_flag_name(flag, name));
  }

  /** Puts up or takes down the wall on one side of a cell, which its neighbour shares. */
  setWall(cell: T.Point, side: T.Side, on = true): void {
    this.call((it) => it.set_wall(cell, side, on));
  }

  /** Puts up or takes down all the walls around an area. */
  setBorder(area: T.Area, on = true): void {
    this.call((it) => it.set_border(area, on));
  }

  /** Makes all in an area blank. A block that is partly inside is removed whole. */
  clear(area: T.Area): void {
    this.call((it) => it.clear(area));
  }

  /** Sets the bounds, or with null removes them. No data may be outside. */
  setBounds(bounds: T.Area | null): void {
    this.call((it) => it.set_bounds(bounds));
  }

  /** Puts up to 1 MiB of data on a cell. No bytes at all remove it. */
  setData(cell: T.Point, data: Data): void {
    this.call((it) => it.set_data(cell, encoded(data)));
  }

  /** Stores up to 64 MiB under a name. No bytes at all remove the name. */
  setMetadata(name: string, data: Data): void {
    this.call((it) => it.set_metadata(name, encoded(data)));
  }

  /**
   * Adds a kind of block to the catalog, and returns its id. A shape is drawn in rows, such as
   * "###/.#.". A kind takes an id for each of its `hits`, and with null it cannot be broken.
   */
  declareKind(
    name: string,
    shape: string,
    options?: { hits?: number | null; colour?: T.Colour; effect?: string },
  ): number {
    return this.call((it) => it.declare_kind(name, shape, options));
  }

  /** Places a block of any shape, with an id from 1 to 127. An overlap is a "conflict". */
  placeBlock(topLeft: T.Point, id: number, shape: string): T.Block {
    return this.call((it) => it.place_block(topLeft, id, shape));
  }

  /** Places a block in the shape of its kind, which is given by id or by name. */
  placeKind(topLeft: T.Point, kind: number | string): T.Block {
    return this.call((it) => it.place_kind(topLeft, kind));
  }

  /** Moves the block that covers a cell, with its data. */
  moveBlock(cell: T.Point, topLeft: T.Point): T.Block {
    return this.call((it) => it.move_block(cell, topLeft));
  }

  /** Turns or mirrors the block that covers a cell, and keeps its top-left corner. */
  turnBlock(cell: T.Point, how: T.Turn): T.Block {
    return this.call((it) => it.turn_block(cell, how));
  }

  /** Removes the block that covers a cell, and returns it. */
  removeBlock(cell: T.Point): T.Block | null {
    return this.call((it) => it.remove_block(cell));
  }

  /** Hits the block that covers a cell, if there is one. */
  hit(cell: T.Point): "unharmed" | "damaged" | "broken" | null {
    return this.call((it) => it.hit(cell));
  }

  /** Puts up to 1 MiB of data on the block that covers a cell. No bytes at all remove it. */
  setBlockData(cell: T.Point, data: Data): void {
    this.call((it) => it.set_block_data(cell, encoded(data)));
  }

  /** Makes the changes. Unless they are forced, it is a "conflict" if a place is not as they expect. */
  apply(changes: Changes, options?: { force?: boolean }): void {
    this.call((it) => it.apply(handleOf(changes, Changes, "changes"), options));
  }

  /** Makes the selected parts as they are in `earlier`. */
  restore(selection: T.Selection, earlier: Committed): void {
    this.call((it) => it.restore(selection, committed(earlier)));
    warnOfLayersLeftOut(earlier.layersLeftOut);
  }

  /**
   * Takes back any of the entries of one `log`, and returns what it had to leave: that is what other
   * commits have changed since, blocks that no longer fit, and changes to the bounds, kinds and layers.
   */
  revert(entries: Iterable<Entry>): Skipped[] {
    const chosen = [...entries];
    const query = chosen[0]?.query;
    if (!chosen.every((entry) => entry instanceof Entry && entry.query === query)) {
      throw new BytegridError("invalid", "the entries must all come from one call of `log`");
    }
    if (!query) return [];
    const commits = chosen.map((entry) => entry.commit);
    return this.call((it) => it.revert(query.source.handle, query.selection, commits));
  }

  /** Says who makes this commit, as the option `author` does. */
  setAuthor(author: string): void {
    this.call((it) => it.label({ author }));
  }

  /** Says what this commit is for, as the option `note` does. */
  setNote(note: string): void {
    this.call((it) => it.label({ note }));
  }

  /** Reads the bytes or the text of a file in another format into the world. It needs `loadFormats`. */
  importFile(file: Data, options?: T.ImportOptions): T.Report {
    needFormats();
    return this.call((it) => it.import_file(encoded(file), options));
  }
}
