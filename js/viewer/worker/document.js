// An open world. It is read where it came from until its first edit, which copies it into the browser's storage.

import { loadFormats, Snapshot, World } from "../../dist/index.js";

const LARGEST_IMPORT = 2 ** 30;
const MOST_UNDONE = 200;

export class Document {
  /** @type {import("../../dist/index.js").Changes[]} */
  done = [];
  /** @type {import("../../dist/index.js").Changes[]} */
  undone = [];
  notes = [];

  /**
   * @param {Snapshot | World} present
   * @param {Blob | Uint8Array} [source] The file that it is read from, until it is stored.
   */
  constructor(title, present, source) {
    this.title = title;
    this.present = present;
    this.source = source;
  }

  static fromSource(title, source) {
    return new Document(title, Snapshot.fromSource(source), source);
  }

  /** @param {File} file */
  static async fromFile(file) {
    const title = file.name.replace(/\.[^.]*$/, "").replace(/^\.*$|[/\\]/g, "_");
    try {
      return Document.fromSource(title, file);
    } catch (error) {
      const mayBeAnother = !/\.bworld$/i.test(file.name) && file.size <= LARGEST_IMPORT;
      if (error.kind !== "format" || !mayBeAnother) throw error;
    }
    await loadFormats();
    const [world, bytes] = [new World(), new Uint8Array(await file.arrayBuffer())];
    try {
      // A table of six columns could be taken for a maze.
      const format = /\.csv$/i.test(file.name) ? "csv" : undefined;
      const report = world.transaction((tx) => tx.importFile(bytes, { format, setBounds: true }));
      return Object.assign(Document.fromSource(title, world.toBytes()), { notes: report.notes });
    } catch (error) {
      throw new Error(`${file.name}: ${error.message}`, { cause: error });
    } finally {
      world.free();
    }
  }

  /** After a reload, the last page's worker may hold the world for a moment longer. */
  static async fromStorage(title) {
    for (let tries = 10; ; tries--) {
      try {
        return new Document(title, await World.open(title));
      } catch (error) {
        if (error.kind !== "inUse" || tries === 0) throw error;
        await new Promise((resolve) => setTimeout(resolve, 250));
      }
    }
  }

  get isStored() {
    return !this.source;
  }

  /** Returns the world, once it is stored under a name that no other has. */
  async writable() {
    if (!this.isStored) {
      const taken = await World.list();
      let title = this.title;
      for (let number = 2; taken.includes(title); number++) title = `${this.title} ${number}`;
      const world = await World.open(title, { from: this.source });
      this.present.free();
      Object.assign(this, { title, present: world, source: undefined });
    }
    return /** @type {World} */ (this.present);
  }

  /** Commits one edit that can be undone, and returns the areas that changed. */
  async edit(edit, note) {
    const world = await this.writable();
    const before = world.snapshot();
    try {
      world.transaction(edit, { note });
      const changes = world.changesSince(before);
      if (changes.isEmpty) return [];
      this.done.push(changes);
      [...this.undone.splice(0), ...this.done.splice(0, this.done.length - MOST_UNDONE)].forEach(
        (dropped) => dropped.free(),
      );
      return changes.areas();
    } finally {
      before.free();
    }
  }

  /** Takes back the last changes of one list, and puts what that did on the other. */
  async takeBack(from, to, note) {
    if (from.length === 0) return [];
    const [world, inverse] = [await this.writable(), from.at(-1).inverted()];
    world.transaction((tx) => tx.apply(inverse), { note });
    from.pop().free();
    to.push(inverse);
    return inverse.areas();
  }

  close() {
    [...this.done, ...this.undone, this.present].forEach((it) => it.free());
  }
}
