// What the page tells of one cell.

import { SIDES } from "../../dist/index.js";
import { entryText } from "./timeline.js";

const MOST_BYTES_SHOWN = 2000;
const MOST_CHANGES_SHOWN = 3;

/**
 * Returns rows of a name and a text.
 * @param {import("../../dist/index.js").Committed} view
 */
export function describe(view, cell) {
  const { terrain, flags, walls } = view.get(cell);
  const block = view.blockAt(cell);
  const rows = [
    ["Cell", cell.join(", ")],
    ["Terrain", terrain],
    ["Walls", walls.join(", ")],
    ["Flags", flags.map((flag) => view.flagNames[flag] || flag).join(", ")],
    ...[...view.layers.values()].map((layer) => [layer.name, valueText(view, cell, layer)]),
    ["Data", dataText(view.data(cell))],
    ["Block", block && (view.kinds.get(block.id)?.name ?? `id ${block.id}`)],
    ["Block's data", dataText(view.blockData(cell))],
    ["Changed", lastChanges(view, [...cell, 1, 1])],
  ];
  return rows.filter(([, text]) => text);
}

function valueText(view, cell, { name, type, edges, blank }) {
  const text = (value) => (type === "f32" ? shortest(value) : String(value));
  if (!edges) return text(view.value(cell, name));
  const values = SIDES.map((side) => [side, view.edge(cell, side, name)]);
  const written = values.filter(([, value]) => !Object.is(value, blank));
  return written.map(([side, value]) => `${side} ${text(value)}`).join(", ");
}

/** The fewest digits that tell this 32-bit float from the others. */
function shortest(value) {
  const rounded = [6, 7, 8, 9].map((digits) => Number(value.toPrecision(digits)));
  return String(rounded.find((number) => Math.fround(number) === value) ?? value);
}

/** UTF-8 is shown as text, and other bytes in hexadecimal. */
function dataText(bytes) {
  if (!bytes) return "";
  const start = bytes.subarray(0, MOST_BYTES_SHOWN);
  const isCut = start.length < bytes.length;
  const text = new TextDecoder().decode(start, { stream: isCut });
  const isText = !/[\ufffd\p{Cc}]/u.test(text.replace(/[\t\r\n]/g, ""));
  const hex = () => Array.from(start, (byte) => byte.toString(16).padStart(2, "0")).join(" ");
  return (isText ? text : hex()) + (isCut ? `… (${bytes.length} bytes)` : "");
}

/** Tells who changed a cell last, or else between which tags it changed. */
function lastChanges(view, area) {
  const lines = [];
  try {
    for (let until = view.commit; lines.length < MOST_CHANGES_SHOWN;) {
      const [entry] = view.log(area, { until, limit: 1 });
      if (!entry) break;
      lines.push(entryText(entry));
      until = entry.commit - 1;
    }
    return lines.join("\n") || lastChangeByTags(view, area);
  } catch (error) {
    return [...lines, error.message].join("\n");
  }
}

/** Names the newest tag at which the cell was different. */
function lastChangeByTags(view, area) {
  let later = null;
  for (const name of [...view.tags.keys()].reverse()) {
    const then = view.asOf(name);
    const changes = view.changesSince(then, area);
    const isDifferent = changes.cellCount > 0;
    [then, changes].forEach((it) => it.free());
    if (isDifferent) return later ? `between “${name}” and “${later}”` : `since “${name}”`;
    later = name;
  }
  return later && `not since “${later}”`;
}
