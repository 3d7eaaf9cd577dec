import assert from "node:assert/strict";
import { test } from "node:test";

import { World } from "bytegrid";

import { refuses, worldWith } from "./helpers.js";

const ROW = [0, 0, 3, 1];
const at = (hour) => new Date(Date.UTC(2026, 2, 1, hour));
const commits = (entries) => entries.map(({ commit }) => commit);

/** Commits 1 to 4, an hour apart. The second is tagged. */
function vandalised() {
  const world = new World();
  world.keepHistory("all");
  const edits = [
    ["mallory", 0, "lava"],
    ["mallory", 1, "lava"],
    ["alice", 1, "water"],
    ["mallory", 2, "lava"],
  ];
  edits.forEach(([author, x, terrain], index) => {
    const options = { author, note: terrain, time: at(index + 1) };
    world.transaction((tx) => tx.setTerrain([x, 0], terrain), options);
    if (index === 1) world.tag("burning");
  });
  return World.fromBytes(world.toBytes());
}

test("each commit can be read, by its number or by a time", () => {
  const world = vandalised();
  const cells = (revision) => [...world.asOf(revision).readCells(ROW)].join("");
  assert.deepEqual([0, 1, "burning", at(3), 4].map(cells), ["000", "200", "220", "210", "212"]);
  assert.equal(cells(new Date(at(3) - 1)), "220");
  refuses("invalid", /5 has not been made/, () => world.asOf(5));
  refuses("invalid", /a Date from 1970/, () => world.asOf(new Date(NaN)));
  refuses("invalid", /a tag's name or a Date/, () => world.asOf([1]));
  refuses("invalid", /before that of commit 4/, () => world.transaction(() => {}, { time: at(0) }));
  refuses("limit", /author/, () => world.transaction(() => {}, { author: "x".repeat(256) }));
});

test("the log tells who changed what", () => {
  const world = vandalised();
  const [newest, older] = world.log([1, 0, 1, 1]);
  const fields = { commit: 2, time: at(2), author: "mallory", note: "lava", tags: ["burning"] };
  assert.deepEqual({ ...older }, fields);
  assert.deepEqual([...newest.changes().cells()], [{ cell: [1, 0], before: 2, after: 1 }]);

  const found = (options) => commits(world.log(undefined, options));
  assert.deepEqual(found({ author: "mallory", limit: 2 }), [4, 2]);
  assert.deepEqual(found({ since: "burning" }), [4, 3]);
  assert.deepEqual(found({ since: at(2), until: at(3) }), [3, 2]);
  refuses("invalid", /"autor"/, () => found({ autor: "mallory" }));
  assert.deepEqual(worldWith((tx) => tx.fill(ROW, "rock")).log(), []);
});

test("a revert leaves what others have changed since", () => {
  const world = vandalised();
  const entries = world.log(undefined, { author: "mallory" });
  const skipped = world.transaction((tx) => tx.revert(entries.filter(({ commit }) => commit > 1)));
  assert.deepEqual([...world.readCells(ROW)], [2, 1, 0]);
  assert.deepEqual([commits(skipped), skipped[0].area], [[2], [1, 0, 1, 1]]);

  const stranger = worldWith((tx) => tx.fill(ROW, "rock"));
  stranger.transaction((tx) => refuses("invalid", /not among/, () => tx.revert(entries)));
  world.transaction((tx) => {
    refuses("invalid", /one call/, () => tx.revert([entries[0], ...world.log()]));
    refuses("invalid", /one call/, () => tx.revert([null]));
  });
  world.forgetBefore(3);
  refuses("invalid", /no longer has commit 2/, () => entries[1].changes());
  refuses("invalid", /oldest commit that is kept is 3/, () => world.asOf(1));
});

test("the policy says what is kept, and a copy can go without it", (t) => {
  const world = worldWith((tx) => tx.addLayer("heat", "f32", 20));
  assert.equal(world.historyPolicy, null);
  world.keepHistory(60_000, { maxSize: 1 << 20, exceptLayers: "heat" });
  assert.deepEqual(world.historyPolicy, { age: 60_000, maxSize: 1 << 20, exceptLayers: ["heat"] });
  world.transaction((tx) => tx.fillValue(ROW, "heat", 90));
  assert(world.oldestCommit === 1 && world.historySize > 0);

  const [then, warn] = [world.asOf(1), t.mock.method(console, "warn", () => {})];
  world.transaction((tx) => tx.restore(ROW, then));
  assert.deepEqual([then.layersLeftOut, world.value([0, 0], "heat")], [["heat"], 90]);
  assert.match(warn.mock.calls[0].arguments[0], /heat/);

  assert.equal(World.fromBytes(world.toBytes({ history: false })).historyPolicy, null);
  refuses("invalid", /milliseconds/, () => world.keepHistory("30d"));
  world.keepHistory("none");
  assert.equal(world.oldestCommit, world.commit);
});
