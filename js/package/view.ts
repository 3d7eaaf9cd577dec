import { type RawValues, typedArray } from "./arrays.js";
import { Owner } from "./engine.js";
import { needFormats } from "./formats.js";
import type * as T from "./types.js";
import type { Handle } from "./wasm/bytegrid.js";

/**
 * What a `Snapshot`, a `World` and a `Transaction` can all read. Ground that was never written is
 * blank. Every array that is returned is a copy, and the caller's to keep.
 */
export abstract class View extends Owner<Handle> {
  /** The area outside which nothing can be written or entered. */
  get bounds(): T.Area | null {
    return this.call((it) => it.bounds());
  }

  /** The smallest area that holds all that is not blank, or null if all is. */
  get extent(): T.Area | null {
    return this.call((it) => it.extent());
  }

  /** The layers and edge layers by name, in the order of their making. */
  get layers(): Map<string, T.Layer> {
    const layers: T.Layer[] = this.call((it) => it.layers());
    return new Map(layers.map((layer) => [layer.name, layer]));
  }

  /** A layer's values in an area, in reading order, in up to 1 GiB. A layer of null is the cells. */
  read(area: T.Area, layer: string | null, options?: T.SideOption): T.Values {
    return typedArray(this.call((it) => it.read(area, layer, options)));
  }

  /**
   * The cells of an area as bytes: terrain in bits 0-1, the walls on the right and below in bits 2
   * and 3, and flags in bits 4-7.
   */
  readCells(area: T.Area): Uint8Array {
    return this.read(area, null) as Uint8Array;
  }

  /**
   * One value for each `factor` x `factor` cells of a layer, or of the terrain if the layer is null.
   * The factor is a power of two, and squares are counted from cell [0, 0]. "mode" is the most common
   * value, and NaN is no value. Asking a world again reads only the tiles that have changed.
   */
  zoom(
    area: T.Area,
    layer: string | null,
    factor: number,
    reduce: "max" | "min" | "mean" | "mode" = "max",
    options?: T.SideOption,
  ): T.Zoomed {
    const found: RawValues = this.call((it) => it.zoom(area, layer, factor, reduce, options));
    return { squares: found.area, values: typedArray(found) };
  }

  /** A layer's value at one cell. */
  value(cell: T.Point, layer: string): T.Value {
    return this.call((it) => it.value(cell, null, layer));
  }

  /** An edge layer's value on one side of a cell, which its neighbour shares. */
  edge(cell: T.Point, side: T.Side, layer: string): T.Value {
    return this.call((it) => it.value(cell, side, layer));
  }

  /** How many cells of an area, or edges of those cells, have a value. Past 2^53 it is rounded. */
  countValue(area: T.Area, layer: string | null, value: T.Value): number {
    return this.call((it) => it.count_value(area, layer, value));
  }

  /** One cell's terrain, flags and walls. */
  get(cell: T.Point): T.Cell {
    return this.call((it) => it.get(cell));
  }

  /** Whether a cell has a wall on that side. */
  wall(cell: T.Point, side: T.Side): boolean {
    return this.call((it) => it.wall(cell, side));
  }

  /** How many cells of an area have this terrain. Past 2^53 it is rounded. */
  count(area: T.Area, terrain: T.Terrain): number {
    return this.call((it) => it.count(area, terrain));
  }

  /** The names of the four flags. One that has none is "". */
  get flagNames(): string[] {
    return this.call((it) => it.flag_names());
  }

  /** The data on a cell. */
  data(cell: T.Point): Uint8Array | null {
    return this.call((it) => it.data(cell));
  }

  /** Each cell of an area that has data, with that data. */
  dataIn(area: T.Area): [cell: T.Point, data: Uint8Array][] {
    return this.call((it) => it.data_in(area));
  }

  /** The metadata with this name. */
  metadata(name: string): Uint8Array | null {
    return this.call((it) => it.metadata(name));
  }

  /** The names of the metadata, sorted. */
  get metadataNames(): string[] {
    return this.call((it) => it.metadata_names());
  }

  /** The block that covers a cell. */
  blockAt(cell: T.Point): T.Block | null {
    return this.call((it) => it.block_at(cell));
  }

  /** Each block that has a cell in an area. */
  blocksIn(area: T.Area): T.Block[] {
    return this.call((it) => it.blocks_in(area));
  }

  /** The data of the block that covers a cell. */
  blockData(cell: T.Point): Uint8Array | null {
    return this.call((it) => it.block_data(cell));
  }

  /** The catalog: the kind of each block id that has one. */
  get kinds(): Map<number, T.Kind> {
    return new Map(this.call((it) => it.kinds()));
  }

  /** A cheapest route to a cell, or to the nearest of several, or null if there is none. */
  route(
    start: T.Point,
    goal: T.Point | readonly T.Point[],
    options?: T.RouteOptions,
  ): T.Route | null {
    return this.call((it) => it.route(start, goal, options));
  }

  /**
   * The bytes of a file in another format, and notes on what was left out. "png" is a picture.
   * It needs `loadFormats`.
   */
  export(format: T.Format, options?: T.ExportOptions): { bytes: Uint8Array; notes: string[] } {
    needFormats();
    return this.call((it) => it.export_as(format, options));
  }
}
