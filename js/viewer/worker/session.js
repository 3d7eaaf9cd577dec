// All that the page can ask for. A method that changes what is shown returns a summary of it.

import { SIDES, World } from "../../dist/index.js";
import { describe } from "./describe.js";
import { Document } from "./document.js";
import { isBare, Legend, TERRAIN_LEGEND } from "./legend.js";
import { picture } from "./picture.js";
import { sample } from "./sample.js";
import { Timeline } from "./timeline.js";

/** The most cells that a route looks at, so that a hopeless one ends within seconds. */
const ROUTE_BUDGET = 20_000_000;
const MOST_SHOWN_AT_FIRST = 8;
/** The size limit of a history that the page starts. */
const HISTORY_BYTES = 64 << 20;

export class Session {
  /** @type {Document} */
  #document;
  #serial = 0;
  /** The moment that the timeline is on, with its index and its snapshot, or null for now. */
  #past = null;
  /** @type {Map<string, Legend>} */
  #legends = new Map();

  /** @returns {import("../../dist/index.js").Committed} */
  get #shown() {
    return this.#past?.snapshot ?? this.#document.present;
  }

  /** Opens the world that was last kept, or else the sample. */
  async start(title) {
    let warning;
    try {
      if (title && (await World.list()).includes(title)) return await this.openStored(title);
    } catch (error) {
      warning = `${error.message}. This is the sample instead.`;
    }
    return { ...(await this.#open(Document.fromSource("Sample island", sample()))), warning };
  }

  async openFile(file) {
    return this.#open(await Document.fromFile(file));
  }

  async openStored(title) {
    return this.#open(await Document.fromStorage(title));
  }

  async remove() {
    const { title } = this.#document;
    const summary = await this.start(null);
    await World.remove(title);
    return { ...summary, stored: await World.list() };
  }

  /** A world that cannot be shown leaves the last one open. */
  async #open(document) {
    const [view, legends] = [document.present, new Map()];
    let area;
    try {
      area = areaOf(view);
      // A world with no terrain would look empty without its layers.
      const layers = isBare(view, area) ? [...view.layers.values()] : [];
      for (const layer of layers.slice(0, MOST_SHOWN_AT_FIRST)) {
        legends.set(layer.name, new Legend(view, layer, area));
      }
    } catch (error) {
      document.close();
      throw error;
    }
    this.#leavePast();
    const last = this.#document;
    [this.#document, this.#legends] = [document, legends];
    this.#serial++;
    last?.close();
    return { ...(await this.#summary()), area };
  }

  /** `changed` has the areas that must be drawn again. Without it, all must. */
  async #summary(changed) {
    const { title, isStored, present, notes, done, undone } = this.#document;
    const timeline = new Timeline(present);
    const leftOut = this.#shown.layersLeftOut.map((name) => `History leaves out “${name}”.`);
    const layers = [...this.#shown.layers.values()].map(({ name, type, edges }) => {
      return { name, type, edges, legend: this.#legends.get(name)?.entries };
    });
    return {
      ...{ serial: this.#serial, title, isStored, changed, layers },
      notes: [...notes, ...leftOut],
      commit: present.commit,
      bounds: this.#shown.bounds,
      timeline: {
        end: timeline.end,
        marks: timeline.marks,
        index: this.#past?.index ?? timeline.end,
        lines: timeline.describe(this.#shown.commit),
      },
      hasHistory: present.historyPolicy !== null,
      canUndo: !this.#past && done.length > 0,
      canRedo: !this.#past && undone.length > 0,
      terrain: TERRAIN_LEGEND,
      stored: await World.list().catch(() => []),
      warning: present instanceof World ? present.upkeepError()?.message : undefined,
    };
  }

  area() {
    return areaOf(this.#shown);
  }

  picture(place) {
    return picture(this.#shown, place, this.#legends);
  }

  describe(cell) {
    return describe(this.#shown, cell);
  }

  route(start, goal) {
    return this.#shown.route(start, goal, { budget: ROUTE_BUDGET });
  }

  toBytes() {
    return this.#shown.toBytes();
  }

  showLayer(name, isOn) {
    const view = this.#shown;
    if (isOn) this.#legends.set(name, new Legend(view, view.layers.get(name), areaOf(view)));
    else this.#legends.delete(name);
    return this.#summary();
  }

  /** Shows the moment of the timeline that has this index. */
  goTo(index) {
    const { present } = this.#document;
    const timeline = new Timeline(present);
    const isPast = index < timeline.end;
    const past = isPast ? { index, snapshot: present.asOf(timeline.commitAt(index)) } : null;
    this.#leavePast();
    this.#past = past;
    return this.#summary();
  }

  #leavePast() {
    this.#past?.snapshot.free();
    this.#past = null;
  }

  /** Makes the present as the moment that is shown, in a new commit. */
  async restore() {
    const { present } = this.#document;
    const changes = this.#shown.changesSince(present);
    const note = `went back to commit ${this.#shown.commit}`;
    await this.#document.edit((tx) => tx.apply(changes), note).finally(() => changes.free());
    this.#leavePast();
    return this.#summary();
  }

  async tag(name) {
    (await this.#document.writable()).tag(name);
    return this.#summary([]);
  }

  async keepHistory() {
    (await this.#document.writable()).keepHistory("all", { maxSize: HISTORY_BYTES });
    return this.#summary([]);
  }

  async paint(cells, { terrain, name, text }) {
    const inside = cells.filter((cell) => this.#isInside(cell));
    const note = `painted ${terrain ?? name}`;
    if (terrain)
      return this.#edit(note, (tx) => inside.forEach((cell) => tx.setTerrain(cell, terrain)));
    const value = parsed(text);
    await this.#edit(note, (tx) => inside.forEach((cell) => tx.setValue(cell, name, value)));
    return this.showLayer(name, true);
  }

  /** The first edge decides whether the walls go up or come down. */
  toggleWalls(edges) {
    return this.#edit("drew walls", (tx) => {
      let isOn;
      for (let [[x, y], side] of edges) {
        // An edge on the right or lower border belongs only to the cell before it.
        if (!this.#isInside([x, y])) {
          [x, y, side] = side === "up" ? [x, y - 1, "down"] : [x - 1, y, "right"];
        }
        if (this.#isInside([x, y])) tx.setWall([x, y], side, (isOn ??= !tx.wall([x, y], side)));
      }
    });
  }

  async undo() {
    await this.#document.takeBack(this.#document.done, this.#document.undone, "undid an edit");
    return this.#summary();
  }

  async redo() {
    await this.#document.takeBack(this.#document.undone, this.#document.done, "redid an edit");
    return this.#summary();
  }

  async #edit(note, edit) {
    if (this.#past) throw new Error("The past cannot be edited. Restore it, or go back to now.");
    return this.#summary(await this.#document.edit(edit, note));
  }

  #isInside([x, y]) {
    const [left, top, width, height] = this.#shown.bounds ?? [x, y, 1, 1];
    return x >= left && y >= top && x < left + width && y < top + height;
  }
}

function areaOf(view) {
  return view.bounds ?? view.extent ?? [-16, -16, 32, 32];
}

/** A value as a person typed it. The layer checks that it fits. */
function parsed(typed) {
  const text = typed.trim().toLowerCase();
  if (/^-?\d+$/.test(text)) return BigInt(text);
  if (text === "true" || text === "false") return text === "true";
  if (SIDES.includes(text)) return text;
  if (text === "nan" || (text && !Number.isNaN(Number(text)))) return Number(text);
  throw new Error(`“${typed}” is not a number, true, false or a side.`);
}
