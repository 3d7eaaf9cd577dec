import assert from "node:assert/strict";
import * as fs from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { World } from "bytegrid";

import { native, refuses, scratch, worldWith } from "./helpers.js";
import { noise } from "./pages/noise.js";

const AREA = [0, 0, 128, 128];

/** Files in memory. A power cut leaves only what was flushed. */
class Disk {
  files = [0, 1, 2].map(() => ({ bytes: Buffer.alloc(0), flushed: Buffer.alloc(0) }));
  isFull = false;

  handles() {
    return this.files.map((file) => {
      const truncate = (size) => {
        if (this.isFull && size > file.bytes.length)
          throw new DOMException("no room", "QuotaExceededError");
        if (size !== file.bytes.length) file.bytes = Buffer.concat([file.bytes], size);
      };
      return {
        getSize: () => file.bytes.length,
        read: (bytes, { at }) => file.bytes.subarray(at).copy(bytes),
        write: (bytes, { at }) => {
          truncate(Math.max(file.bytes.length, at + bytes.length));
          return Buffer.from(bytes).copy(file.bytes, at);
        },
        truncate,
        flush: () => (file.flushed = Buffer.from(file.bytes)),
        close: () => {},
      };
    });
  }

  afterPowerCut() {
    const disk = new Disk();
    disk.files = this.files.map(({ flushed }) => ({ bytes: Buffer.from(flushed), flushed }));
    return disk;
  }

  get sizes() {
    return this.files.slice(1).map(({ bytes }) => bytes.length);
  }
}

function commitAfterPowerCut(disk) {
  const world = World.openOn(disk.afterPowerCut().handles());
  const { commit } = world;
  world.verify();
  world.close();
  return commit;
}

function noisyWorld(disk) {
  const world = World.openOn(disk.handles());
  world.transaction((tx) => tx.addLayer("v", "u32"));
  const write = (seed) => world.transaction((tx) => tx.write(AREA, "v", noise(seed, 128 * 128)));
  return { world, write };
}

test("upkeep in steps compacts into another file, whose bytes open natively", () => {
  const disk = new Disk();
  const { world, write } = noisyWorld(disk);
  let stepsOfCompactions = 0;
  for (let seed = 0; seed < 150; seed++) {
    write(seed);
    while (world.upkeep(0)) stepsOfCompactions += disk.sizes.every((size) => size > 0);
    assert(disk.sizes[0] + disk.sizes[1] < 6 << 20, `the files grew to ${disk.sizes}`);
  }
  assert(stepsOfCompactions > 1);
  assert.equal(commitAfterPowerCut(disk), 151);
  world.close();

  const path = join(scratch(), "live.bworld");
  fs.writeFileSync(path, disk.files[1 + disk.sizes.findIndex((size) => size > 0)].bytes);
  assert.equal(String(native("edit", path)), "152");
  assert.deepEqual(World.fromBytes(fs.readFileSync(path)).read(AREA, "v"), noise(149, 128 * 128));
});

test("the timer makes a lazy commit durable", async () => {
  const disk = new Disk();
  const world = World.openOn(disk.handles());
  world.transaction((tx) => tx.setTerrain([0, 0], "lava"), { lazy: true });
  assert.equal(commitAfterPowerCut(disk), 0);
  for (let tries = 0; tries < 60 && commitAfterPowerCut(disk) === 0; tries++) await sleep(500);
  assert.equal(commitAfterPowerCut(disk), 1);
  world.close();
});

test("full storage refuses a commit, and loses none", () => {
  const disk = new Disk();
  const { world, write } = noisyWorld(disk);
  disk.isFull = true;
  refuses("io", /no room/, () => {
    for (let seed = 0; seed < 100; seed++) write(seed);
  });
  const { commit } = world;
  assert.equal(commitAfterPowerCut(disk), commit);
  disk.isFull = false;
  write(0);
  world.close();
  assert.equal(commitAfterPowerCut(disk), commit + 1);
});

test("a new world can start as a file, and never replaces one that exists", () => {
  const [disk, first] = [new Disk(), worldWith((tx) => tx.setTerrain([3, 4], "rock"))];
  refuses("format", /world/, () => World.openOn(disk.handles(), { from: new Uint8Array(9) }));
  const world = World.openOn(disk.handles(), { from: first.toBytes() });
  assert.deepEqual(world.version, first.version);
  world.close();
  const from = new World().toBytes();
  refuses("alreadyExists", /already exists/, () => World.openOn(disk.handles(), { from }));
  assert.equal(commitAfterPowerCut(disk), 1);
});
