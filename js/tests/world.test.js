import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { Changes, merge, Publisher, Snapshot, World } from "bytegrid";

import { inPackage, refuses, worldWith } from "./helpers.js";
import { noise } from "./pages/noise.js";

const text = (bytes) => new TextDecoder().decode(bytes);
const ROW = [-1, 0, 2, 1];

test("each type of layer keeps its extremes, and refuses what does not fit", () => {
  const cases = [
    ["u8", Uint8Array, [0, 255], [-1, 256, 1.5, NaN]],
    ["i8", Int8Array, [-128, 127], [-129, 128]],
    ["u16", Uint16Array, [0, 65535], [65536]],
    ["i16", Int16Array, [-32768, 32767], [32768]],
    ["u32", Uint32Array, [0, 2 ** 32 - 1], [2 ** 32, -1n]],
    ["i32", Int32Array, [-(2 ** 31), 2 ** 31 - 1], [2 ** 31]],
    ["u64", BigUint64Array, [0n, 2n ** 64n - 1n], [2n ** 64n, -1, 0.5]],
    ["i64", BigInt64Array, [-(2n ** 63n), 2n ** 63n - 1n], [2n ** 63n, Infinity]],
    ["f32", Float32Array, [NaN, -Infinity], [1e39]],
    ["f64", Float64Array, [-0, Number.MAX_VALUE], ["1", null]],
    ["bool", Uint8Array, [0, 1], [2]],
    ["side", Uint8Array, [0, 3], [4]],
  ];
  for (const [type, Typed, good, bad] of cases) {
    const world = worldWith((tx) => {
      tx.addLayer("v", type);
      tx.write(ROW, "v", good);
      tx.write([-1, 1, 2, 1], "v", new Typed([good[0], ...good]).subarray(1));
      good.forEach((value, x) => tx.setValue([x - 1, 2], "v", value));
      for (const value of bad) {
        refuses("invalid", /./, () => tx.write(ROW, "v", [good[1], value]));
        refuses("invalid", /./, () => tx.setValue([0, 0], "v", value));
      }
    });
    const copy = World.fromBytes(world.toBytes());
    assert.deepEqual(copy.read([-1, 0, 2, 3], "v"), new Typed([...good, ...good, ...good]));
    assert.equal(copy.value([0, 0], "v"), { bool: true, side: "left" }[type] ?? good[1]);
  }
});

test("a wrong argument is an error that names it, and never a wrap", () => {
  const world = worldWith((tx) => tx.addLayer("v", "u8"));
  refuses("invalid", /4294967296 is not a coordinate/, () => world.get([2 ** 32, 0]));
  refuses("invalid", /0.5 is not a coordinate/, () => world.get([0.5, 0]));
  refuses("invalid", /-1 is not a width/, () => world.read([0, 0, -1, 1], "v"));
  refuses("invalid", /is not an area/, () => world.read([0, 0], "v"));
  refuses("invalid", /undefined is not a layer's name/, () => world.read(ROW));
  refuses("invalid", /"sid" is not one of the options/, () => world.read(ROW, "v", { sid: "up" }));
  refuses("invalid", /not a snapshot or a world/, () => world.changesSince({}));
  refuses("noSuchLayer", /heat/, () => world.read(ROW, "heat"));
  refuses("limit", /1 GiB/, () => world.read([0, 0, 2 ** 30, 2 ** 30], "v"));
  refuses("format", /world/, () => World.fromBytes(new Uint8Array(9000)));
  world.transaction((tx) => {
    refuses("invalid", /3 bytes/, () => tx.write(ROW, "v", [1, 2, 3]));
    refuses("invalid", /300, at index 1/, () => tx.write(ROW, "v", new Int32Array([1, 300])));
    refuses("invalid", /257 is not a block id/, () => tx.placeBlock([0, 0], 257, "#"));
  });
  assert.equal(world.commit, 1);
});

test("an array that was read stays whole when the module's memory grows", () => {
  const values = noise(1, 4096);
  const world = worldWith((tx) => {
    tx.addLayer("v", "u32");
    tx.write([0, 0, 64, 64], "v", values);
  });
  const read = world.read([0, 0, 64, 64], "v");
  world.read([0, 0, 4096, 4096], "v");
  assert.deepEqual(read, values);
  assert.equal(read.buffer.byteLength, read.byteLength);
});

test("a transaction rolls back on an exception, and ends when its function does", () => {
  const world = new World();
  let kept;
  const edit = (tx) => {
    (kept = tx).setTerrain([0, 0], "lava");
    assert.deepEqual([tx.get([0, 0]).terrain, world.get([0, 0]).terrain], ["lava", "grass"]);
    refuses("state", /open transaction/, () => world.transaction(() => {}));
  };
  assert.throws(() => world.transaction((tx) => assert.fail(edit(tx) ?? "mine")), /mine/);
  refuses("state", /finished/, () => kept.setTerrain([0, 0], "rock"));
  refuses("invalid", /async/, () => world.transaction(async (tx) => edit(tx)));
  refuses("invalid", /"lasy"/, () => world.transaction(edit, { lasy: true }));
  assert.equal(world.commit, 0);
  world.transaction(edit);
  assert.equal(world.get([0, 0]).terrain, "lava");

  const snapshot = world.snapshot();
  refuses("state", /closed/, () => world.transaction(() => world[Symbol.dispose]()));
  refuses("state", /closed/, () => world.commit);
  assert.equal(snapshot.commit, 1);
  [snapshot, snapshot].forEach((it) => it.free());
  refuses("state", /freed/, () => snapshot.commit);
});

test("walls, edges, blocks and data are listed as changes, which can be undone", () => {
  const world = new World();
  const before = world.snapshot();
  world.transaction((tx) => {
    tx.addEdgeLayer("doors", "u8");
    tx.setEdge([0, 0], "left", "doors", 7);
    tx.setWall([0, 0], "up");
    tx.setFlag([0, 0], 2);
    tx.setData([0, 0], "héllo");
    tx.setMetadata("seed", new Uint8Array([1]));
    tx.declareKind("stove", "##/#.", { hits: 2, colour: [1, 2, 3] });
    tx.placeKind([5, 5], "stove");
    refuses("conflict", /5/, () => tx.placeBlock([5, 5], 9, "#"));
    tx.setBlockData([6, 5], "lit");
    tx.turnBlock(tx.moveBlock([5, 5], [8, 8]).origin, "flipVertical");
    assert.equal(tx.hit([8, 8]), "damaged");
  });
  assert.deepEqual(world.get([0, 0]), { terrain: "grass", flags: [2], walls: ["up"], byte: 64 });
  assert.equal(world.edge([-1, 0], "right", "doors"), 7);
  assert.deepEqual([...world.read(ROW, "doors", { side: "left" })], [0, 7]);
  const [block] = world.blocksIn([0, 0, 20, 20]);
  assert.deepEqual([block.area, block.shape], [[8, 8, 2, 2], "#./##"]);
  assert.deepEqual([world.kinds.get(block.id).hits, text(world.blockData([9, 9]))], [1, "lit"]);

  const changes = Changes.fromBytes(world.changesSince(before).toBytes());
  assert.deepEqual(changes.walls(), [{ cell: [0, -1], side: "down", on: true }]);
  assert.deepEqual(
    [...changes.edges("doors")],
    [{ cell: [-1, 0], side: "right", before: 0, after: 7 }],
  );
  refuses("invalid", /edge layer/, () => changes.values("doors"));
  assert.equal(changes.blocks()[0].after.kind, "stove");
  assert.equal(text(changes.data()[0].after), "héllo");
  assert.deepEqual(changes.selected({ metadata: false }).metadata(), []);
  world.transaction((tx) => tx.apply(changes.inverted()));
  assert(!changes.isEmpty && world.changesSince(before).isEmpty);
});

test("a tag keeps a commit, also in the world's bytes", () => {
  const world = worldWith((tx) => tx.addLayer("heat", "f32", 20));
  world.tag("before");
  world.transaction((tx) => tx.fillValue(ROW, "heat", 90));
  const copy = World.fromBytes(world.toBytes());
  assert.deepEqual([...copy.tags], [["before", 1]]);
  copy.transaction((tx) => tx.restore([0, 0, 1, 1], copy.asOf("before")));
  assert.deepEqual([...copy.read(ROW, "heat"), copy.asOf(1).value([-1, 0], "heat")], [90, 20, 20]);
  refuses("invalid", /already names commit 1/, () => copy.tag("before"));
  assert.deepEqual([copy.tag("before", { replace: true }), ...copy.tags], [3, ["before", 3]]);
  copy.deleteTag("before");
  refuses("invalid", /before/, () => copy.asOf("before"));
});

test("a merge takes both sides, and settles a conflict only when told how", () => {
  const base = new World();
  const [ours, theirs] = [World.fork(base), World.fork(base)];
  ours.transaction((tx) => tx.setTerrain([0, 0], "lava"));
  theirs.transaction((tx) => tx.fill(ROW, "water"));
  const merged = merge(base, ours, theirs);
  assert.deepEqual(
    merged.conflicts.map(({ area }) => area),
    [[0, 0, 1, 1]],
  );
  refuses("conflict", /the terrain of cell \(0, 0\)/, () => merged.changes());
  ours.transaction((tx) => tx.apply(merged.changes({ prefer: "ours" })));
  assert.deepEqual([...ours.readCells(ROW)], [1, 2]);
});

test("a replica gets only its selection, and notices a lost update", () => {
  const server = worldWith((tx) => ["floors", "ore"].forEach((name) => tx.addLayer(name, "u8")));
  const [client, publisher] = [new World(), new Publisher(server)];
  const visible = { area: [0, 0, 80, 45], withoutLayers: ["ore"] };
  const tick = (value, from) => {
    server.transaction((tx) => tx.fillValue([79, 0, 2, 1], "floors", value));
    publisher.publish(server);
    return publisher.update(from, visible);
  };
  assert(client.applyUpdate(tick(1, client.replicaVersion)));
  assert.deepEqual(
    [...client.layers.keys(), ...client.read([79, 0, 2, 1], "floors")],
    ["floors", 1, 0],
  );

  const ahead = World.fromBytes(client.toBytes());
  ahead.applyUpdate(tick(2, ahead.replicaVersion));
  refuses("updateGap", /./, () => client.applyUpdate(tick(3, ahead.replicaVersion)));
  client.applyUpdate(server.updateSince(client.replicaVersion, visible));
  assert.equal(client.value([79, 0], "floors"), 3);
});

test("a route goes round walls and hot ground", () => {
  const world = worldWith((tx) => {
    tx.addLayer("heat", "f32", 20);
    tx.setValue([100, 0], "heat", 90);
    tx.setBorder([5, 5, 1, 1]);
    tx.fill([0, 20, 3, 1], "water");
  });
  assert.equal(world.route([-100, 0], [200, 0]).cost, 300);
  assert.equal(world.route([-100, 0], [200, 0], { avoid: "heat>65" }).cost, 302);
  assert.equal(world.route([0, 0], [5, 5]), null);
  assert.equal(
    world.route(
      [-100, 0],
      [
        [200, 0],
        [-90, 0],
      ],
    ).reached,
    1,
  );
  assert.deepEqual(
    world.route(
      [0, 0],
      [
        [9, 9],
        [1, 1],
      ],
      { diagonal: true },
    ).cells,
    [
      [0, 0],
      [1, 1],
    ],
  );
  assert.equal(world.route([1, 19], [1, 21], { terrain: { water: 3 } }).cost, 4);
  refuses("invalid", /from 1 to 255/, () =>
    world.route([0, 0], [1, 0], { terrain: { water: 256 } }),
  );
});

test("a zoom follows the world's changes", () => {
  const world = worldWith((tx) => tx.addLayer("heat", "f32", 20));
  const minimap = () => world.zoom([-16, 0, 48, 16], "heat", 16);
  assert.deepEqual(minimap(), { squares: [-1, 0, 3, 1], values: new Float32Array([20, 20, 20]) });
  world.transaction((tx) => {
    tx.setValue([5, 5], "heat", 90);
    tx.fill([0, 0, 16, 9], "rock");
  });
  assert.deepEqual([...minimap().values], [20, 90, 20]);
  assert.deepEqual([...world.zoom([0, 0, 32, 16], null, 16, "mode").values], [3, 0]);
});

test("each importer runs, and what is exported reads back", () => {
  const map = (name) => readFileSync(inPackage(`../examples/maps/${name}`));
  const layer = { __identifier: "Walls", __type: "IntGrid", __gridSize: 16, __cWid: 2, __cHei: 1 };
  const level = { identifier: "L", worldX: 0, worldY: 0, pxWid: 32, pxHei: 16 };
  const levels = [{ ...level, layerInstances: [{ ...layer, intGridCsv: [4, 0] }] }];
  const files = [
    ["tiled", map("garden.tmx"), (world) => world.value([8, 2], "Ground"), 2],
    [
      "ldtk",
      JSON.stringify({ jsonVersion: "1.5.3", levels }),
      (it) => it.value([0, 0], "Walls"),
      4,
    ],
    ["csv", "\ufeff1,2\r\n3,400\r\n", (world) => world.value([1, 1], "values"), 400],
    [
      "movingai",
      "type octile\nheight 1\nwidth 2\nmap\n.W\n",
      (it) => it.get([1, 0]).terrain,
      "water",
    ],
  ];
  for (const [format, file, read, expected] of files) {
    const world = worldWith((tx) =>
      assert.equal(tx.importFile(file, { setBounds: true }).format, format),
    );
    assert.equal(read(world), expected);
    if (format === "ldtk") continue;
    const { bytes } = world.export(format === "csv" ? "png-values" : format);
    assert.equal(read(worldWith((tx) => tx.importFile(bytes))), expected);
  }
  const world = worldWith((tx) => tx.setTerrain([0, 0], "lava"));
  assert.equal(text(world.export("png").bytes.subarray(1, 4)), "PNG");
  refuses("invalid", /file system/, () => world.export("bgrid"));
  world.transaction((tx) => {
    refuses("format", /line 2/, () => tx.importFile("1,2\n3,x\n4,5\n", { format: "csv" }));
  });
});

test("a grid file is imported at the last commit of its log, unless it is damaged", () => {
  const file = readFileSync(inPackage("../tests/fixtures/v1-pending-log.bgrid"));
  const world = worldWith((tx) => assert.equal(tx.importFile(file).format, "bgrid"));
  assert.deepEqual([world.get([8, 8]).terrain, world.get([129, 39]).byte], ["water", 0x4c]);
  assert.equal(world.kinds.get(world.blockAt([11, 3]).id).name, "chest");
  assert.equal(world.wall([0, 5], "left"), false);
  world.transaction((tx) => {
    refuses("damaged", /truncated/, () => tx.importFile(file.subarray(0, 20_000)));
    file[file.indexOf(Buffer.alloc(8, 1))] ^= 2;
    refuses("damaged", /cells/, () => tx.importFile(file));
  });
});

test("a source is read on demand, and its failure is an error", () => {
  const [area, values] = [[0, 0, 1024, 1024], noise(2, 1 << 20)];
  const bytes = worldWith((tx) => {
    tx.addLayer("v", "u32");
    tx.write(area, "v", values);
  }).toBytes();
  let fetched = 0;
  let serve = (offset, length) => bytes.subarray(offset, offset + length);
  const read = (offset, length) => ((fetched += length), serve(offset, length));
  const snapshot = Snapshot.fromSource({ size: bytes.length, read });
  assert.equal(snapshot.value([0, 1], "v"), values[1024]);
  assert(fetched < bytes.length / 8, `${fetched} bytes were fetched`);

  serve = () => assert.fail("the network is down");
  refuses("io", /the network is down/, () => snapshot.read(area, "v"));
  serve = (offset, length) => new Uint8Array(length);
  refuses("damaged", /layer "v"/, () => snapshot.read(area, "v"));
});
