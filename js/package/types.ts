// The plain arguments and results.

/** A cell. Each coordinate is from -2^30 to 2^30 - 1, and y grows downwards. */
export type Point = readonly [x: number, y: number];
export type Area = readonly [x: number, y: number, width: number, height: number];
export type Side = (typeof SIDES)[number];
export type Terrain = (typeof TERRAINS)[number];
export type Colour = readonly [red: number, green: number, blue: number];

/** The sides, in the order of their numbers in an array. */
export const SIDES = ["up", "right", "down", "left"] as const;
/** The terrains, in the order of their numbers in bits 0 and 1 of a cell's byte. */
export const TERRAINS = ["grass", "water", "lava", "rock"] as const;

export type ValueType = "bool" | "side" | `${"u" | "i"}${8 | 16 | 32 | 64}` | `f${32 | 64}`;

/** A value is read as a bigint from a 64-bit integer layer, and as a boolean or a side from those. */
export type Value = number | bigint | boolean | Side;

/** Values in reading order. A "bool" is 0 or 1 in a `Uint8Array`, and a "side" is 0 to 3. */
export type Values =
  | Uint8Array
  | Int8Array
  | Uint16Array
  | Int16Array
  | Uint32Array
  | Int32Array
  | BigUint64Array
  | BigInt64Array
  | Float32Array
  | Float64Array;

export interface Layer {
  name: string;
  type: ValueType;
  /** Its value wherever none was written. */
  blank: Value;
  /** Whether its values are on the edges between cells. */
  edges: boolean;
}

export interface SideOption {
  /** Which edge of each cell. An edge layer needs it, and no other layer takes it. */
  side?: Side;
}

export interface Cell {
  terrain: Terrain;
  /** The numbers of the flags that are set. */
  flags: number[];
  walls: Side[];
  byte: number;
}

export interface Block {
  id: number;
  /** Its first cell in reading order. */
  origin: Point;
  /** The smallest area that holds it. */
  area: Area;
  /** Its rows, such as "###/.#.". */
  shape: string;
}

export interface Kind {
  name: string;
  shape: string;
  colour: Colour;
  effect: string;
  /** How many more hits break it, or null if none do. */
  hits: number | null;
}

export type Turn =
  "rotateRight" | "rotateHalf" | "rotateLeft" | "flipHorizontal" | "flipVertical" | "transpose";

/** Which parts of a world are meant. An area alone stands for all that is in it. */
export type Selection =
  | Area
  | {
      /** With an area, metadata is left out unless it is asked for. */
      area?: Area;
      cells?: boolean;
      blocks?: boolean;
      blockData?: boolean;
      data?: boolean;
      /** True for all, false for none, or the names that are meant. */
      layers?: boolean | string | readonly string[];
      metadata?: boolean | string | readonly string[];
      withoutLayers?: string | readonly string[];
      withoutMetadata?: string | readonly string[];
    };

export interface Zoomed {
  /** The squares that there are values for. Square [x, y] starts at cell [x * factor, y * factor]. */
  squares: Area;
  values: Values;
}

/** By default a route goes over grass, in four directions, around walls and blocks. */
export interface RouteOptions {
  /** The route stays inside this. */
  area?: Area;
  /** The route ends beside a goal, or beside the block that covers it. */
  nextTo?: boolean;
  /** Eight directions, with no corner cut. */
  diagonal?: boolean;
  /** A cost from 1 to 255 by terrain, or null for an obstacle. */
  terrain?: Partial<Record<Terrain, number | null>>;
  throughBlocks?: boolean;
  /** Layers by name, tests such as "heat>65", and flags by name or number: no way is where one holds. */
  avoid?: string | number | readonly (string | number)[];
  /** Layers by whose value a step's cost is multiplied. An edge layer's is added. */
  cost?: string | readonly string[];
  /** A cost to add, by layer or test, where that holds. */
  extraCost?: Record<string, number>;
  /** The side of a square agent, which is placed by its top-left cell. */
  width?: number;
  /** The most cells to look at, before it throws a "limit" error. */
  budget?: number;
  /** The bytes that the search may use: 1 GiB by default. */
  memoryLimit?: number;
}

export interface Route {
  /** From the start to the goal, with both. */
  cells: Point[];
  cost: number;
  /** The index of the goal that it came to. */
  reached: number;
}

export type Format =
  "tiled" | "ldtk" | "csv" | "png" | "png-values" | "movingai" | "maze" | "mines" | "lbreakout";

export interface ImportOptions {
  /** Where the file's cell [0, 0] goes. */
  at?: Point;
  /** By default the content tells. */
  format?: Format;
  /** The layer that CSV and PNG fill: "values" by default. */
  layer?: string;
  /** That layer's type: by default the smallest that will do. */
  type?: ValueType;
  /** That layer's blank value, which missing values in CSV also get. */
  blank?: number;
  /** Whether CSV has labels above its columns, where the file leaves that in doubt. */
  header?: boolean;
  /** Whether CSV has a label before each row, where the file leaves that in doubt. */
  rowLabels?: boolean;
  /** One level of an LDtk project or an LBreakout set, counted from 1. */
  level?: number;
  /** One world of an LDtk project. */
  world?: string;
  /** Whether a world with no bounds gets those of the file. */
  setBounds?: boolean;
}

/** An object of a Tiled map, such as a place to start from. */
export interface MapObject {
  layer: string;
  name: string;
  class: string;
  cell: Point | null;
  properties: [name: string, value: string][];
}

export interface Report {
  format: Format;
  area: Area;
  layers: string[];
  /** What the user should know, such as what was left out. */
  notes: string[];
  objects: MapObject[];
}

export interface ExportOptions {
  /** By default the bounds, or else the extent. */
  area?: Area;
  /** The layer to write as CSV, as PNG or as tiles. */
  layer?: string;
  /** A picture's pixels for each side of a cell. */
  scale?: number;
  /** The tileset file that a new Tiled map names. */
  tileset?: string;
  /** The number of the tileset's first tile: 0 where -1 is no tile, or 1 where 0 is. */
  firstTile?: number;
  /** Whether to drop what the format cannot hold, which is otherwise a "format" error. */
  lossy?: boolean;
}
