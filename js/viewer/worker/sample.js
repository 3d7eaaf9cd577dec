// The world that the page starts on: an island, with a history and a tag at each stage of its story.

import { World } from "../../dist/index.js";

/** @type {[number, number, number, number]} */
const ISLAND = [-72, -48, 144, 96];
const DAY = 86_400_000;
const VOLCANO = [30, -12];
const HOUSES = [
  ["Ada", -38, -4, 8, 6],
  ["Brin", -27, -6, 7, 7],
  ["Cato", -36, 7, 9, 6],
  ["Dara", -23, 6, 7, 6],
  ["Emil", -15, -3, 8, 6],
];

/** Returns the bytes of its file. */
export function sample() {
  const world = new World({ bounds: ISLAND });
  world.keepHistory("all");
  let time = Date.now() - 10 * DAY;
  const commit = (author, note, edit) => {
    world.transaction(edit, { author, note, time: new Date((time += 0.9 * DAY)) });
  };
  commit("generator", "raised the island", raiseIsland);
  world.tag("Wild island");
  for (const [owner, ...area] of HOUSES) {
    commit(owner, "built a house", (tx) => buildHouse(tx, owner, area.map(Number)));
  }
  world.tag("First houses");
  commit("Brin", "planted the fields", plantFields);
  world.tag("Farms");
  commit("volcano", "erupted", erupt);
  const bytes = world.toBytes();
  world.free();
  return bytes;
}

function eachCell(valueAt) {
  const [left, top, width, height] = ISLAND;
  const length = width * height;
  return Array.from({ length }, (_, at) =>
    valueAt(left + (at % width), top + Math.floor(at / width)),
  );
}

const fromVolcano = (x, y) => Math.hypot(x - VOLCANO[0], y - VOLCANO[1]);

/** In metres. The sea is at 0. */
function heightAt(x, y) {
  const coast = Math.sin(x / 9 + 2 * Math.cos(y / 11)) + Math.sin(y / 6 + x / 17 + 1) / 1.5;
  const land =
    1 - Math.hypot(x / 62, y / 38) ** 2 + 0.13 * coast + Math.sin(x / 2.7 - y / 3.1) / 40;
  return Math.max(0, Math.round(120 * land + 700 * Math.exp(-((fromVolcano(x, y) / 11) ** 2))));
}

function raiseIsland(tx) {
  const heights = eachCell(heightAt);
  tx.addLayer("height", "u16");
  tx.write(ISLAND, "height", heights);
  tx.writeCells(
    ISLAND,
    heights.map((height) => (height === 0 ? 1 : height > 230 ? 3 : 0)),
  );
  const tree = tx.declareKind("tree", "#", { colour: [62, 116, 78] });
  eachCell((x, y) => {
    const isForest = Math.hypot(x - 18, 1.6 * (y - 17)) < 19 || Math.hypot(x + 8, y + 22) < 10;
    const luck = Math.abs(Math.sin(x * 12.9898 + y * 78.233) * 43758.5453) % 1;
    if (isForest && luck < 0.3 && tx.get([x, y]).terrain === "grass") tx.placeKind([x, y], tree);
  });
}

function buildHouse(tx, owner, area) {
  if (!tx.layers.has("doors")) {
    tx.addEdgeLayer("doors", "u8");
    tx.declareKind("bed", "#/#", { colour: [96, 120, 226] });
    tx.declareKind("stove", "##/#.", { colour: [226, 84, 76] });
    tx.declareKind("table", "###", { colour: [238, 156, 58] });
  }
  const [x, y, width, height] = area;
  const door = [x + 3, y + height - 1];
  tx.setBorder(area);
  tx.setWall(door, "down", false);
  tx.setEdge(door, "down", "doors", 1);
  tx.setData(door, `${owner}'s house`);
  tx.placeKind([x, y], "stove");
  tx.placeKind([x + 2, y + 3], "table");
  tx.setBlockData(tx.placeKind([x + width - 1, y], "bed").origin, `owner: ${owner}`);
}

function plantFields(tx) {
  tx.addLayer("crop", "u8");
  for (let field = 0; field < 4; field++) {
    tx.fillValue([-38 + 8 * field, 16, 7, 6], "crop", 1 + (field % 3));
  }
  tx.setBorder([-39, 15, 33, 8]);
  tx.setWall([-25, 15], "up", false);
}

function erupt(tx) {
  tx.addLayer("heat", "f32", 20);
  const fromLava = (x, y) => {
    const fromStream =
      y > VOLCANO[1] ? Math.abs(x - VOLCANO[0] - (y + 12) * 0.5 - 2 * Math.sin(y / 3)) : 99;
    return Math.min(fromVolcano(x, y) - 4, fromStream - 1.4);
  };
  const heat = eachCell((x, y) => {
    const distance = fromLava(x, y);
    if (heightAt(x, y) === 0 || distance > 8) return 20;
    if (distance < 3) tx.removeBlock([x, y]);
    if (distance < 0) tx.setTerrain([x, y], "lava");
    return 20 + 1100 * Math.exp(-Math.max(0, distance) / 2.5);
  });
  tx.write(ISLAND, "heat", heat);
}
