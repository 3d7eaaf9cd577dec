// The package as its users get it: installed from the tarball, outside the checkout.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { gzipSync } from "node:zlib";

import { build } from "vite";

import { inBrowser } from "./browser.js";
import { inPackage, native, scratch } from "./helpers.js";

const folder = scratch();
const at = (name) => join(folder, name);
const run = (program, args, cwd = folder) => execFileSync(program, args, { cwd, encoding: "utf8" });

const tarball = run(
  "npm",
  ["pack", "--silent", "--pack-destination", folder],
  inPackage(""),
).trim();
fs.writeFileSync(at("package.json"), '{ "type": "module" }');
fs.writeFileSync(at("entry.js"), 'export * from "bytegrid";');
run("npm", ["install", "--offline", "--no-audit", "--no-fund", at(tarball)]);
const { World } = await import(pathToFileURL(at("entry.js")));

test("each WebAssembly module is under 600 KB gzipped", (t) => {
  const modules = at("node_modules/bytegrid/dist/wasm");
  const names = fs.readdirSync(modules).filter((name) => name.endsWith(".wasm"));
  assert.deepEqual(names, ["bytegrid_bg.wasm", "formats.wasm"]);
  for (const name of names) {
    const { length } = gzipSync(fs.readFileSync(join(modules, name)));
    t.diagnostic(`${name} has ${length} bytes`);
    assert(length < 600_000, `${name} has ${length} bytes`);
  }
});

test("files go both ways", () => {
  const [world, area, path] = [new World(), [-2, -2, 4, 4], at("file.bworld")];
  const heat = Float32Array.from({ length: 16 }, (_, index) => index / 4);
  world.transaction((tx) => {
    tx.addLayer("heat", "f32", 20);
    tx.write(area, "heat", heat);
  });
  fs.writeFileSync(path, world.toBytes());
  assert.deepEqual(JSON.parse(native("heat", path)), [...heat]);
  native("edit", path);
  const back = World.fromBytes(fs.readFileSync(path));
  assert.deepEqual([back.value([1, 1], "heat"), back.get([-900, 70]).terrain], [1.5, "rock"]);
});

test("history goes both ways", () => {
  const [world, path] = [new World(), at("history.bworld")];
  world.keepHistory("all");
  world.transaction((tx) => tx.setTerrain([0, 0], "lava"), { author: "web" });
  fs.writeFileSync(path, world.toBytes());
  native("edit", path);
  assert.deepEqual(JSON.parse(native("authors", path)), ["native", "web"]);
  const back = World.fromBytes(fs.readFileSync(path));
  const [{ author, time }] = back.log([-900, 70, 1, 1]);
  assert.deepEqual([author, back.asOf(time).commit], ["native", 2]);
  assert.equal(back.asOf(1).get([-900, 70]).terrain, "grass");
});

test("updates go both ways", () => {
  const [primary, mirror, middle] = [at("primary.bworld"), at("mirror.bworld"), new World()];
  for (const expected of [0.5, 1.5]) {
    native("edit", primary);
    assert(middle.applyUpdate(native("update", primary, middle.replicaVersion)));
    assert.equal(middle.value([1, 1], "heat"), expected);
    const update = middle.updateSince(native("version", mirror));
    assert.equal(String(native("apply", mirror, update)), "true");
    assert.equal(JSON.parse(native("heat", mirror))[15], expected);
  }
});

test("what an earlier release stored opens", () => {
  const world = World.fromBytes(fs.readFileSync(inPackage("../tests/fixtures/1.1/killed.bworld")));
  assert(world.commit > 0 && world.extent);
});

test("two instances that make the same commit have different versions", () => {
  const program = `
    import { World } from "bytegrid";
    const world = new World();
    world.transaction((tx) => tx.setTerrain([0, 0], "lava"));
    console.log(world.version.join());`;
  const version = () => run(process.execPath, ["--input-type=module", "-e", program]);
  assert.notEqual(version(), version());
});

test("the manual's examples have the right types, and run", () => {
  const manual = fs.readFileSync(inPackage("../docs/javascript.md"), "utf8");
  const examples = [...manual.matchAll(/```js\n(.*?)```/gs)].map((match) => match[1]);
  const forNode = examples.filter((example) => !example.includes("World.open("));
  fs.writeFileSync(at("manual.ts"), forNode.join("\n"));
  const options = ["--strict", "--module", "nodenext", "--target", "es2022", "manual.ts"];
  run(process.execPath, [inPackage("node_modules/typescript/bin/tsc"), ...options]);
  assert.match(run(process.execPath, ["manual.js"]), /35.5/);
});

test("it works under a bundler, and fetches the formats only when asked", async () => {
  const program = `
    import init, { loadFormats, World } from "bytegrid";
    const toCsv = () => {
      const world = new World();
      world.transaction((tx) => tx.importFile("1;2\\n3;4\\n"));
      return new TextDecoder().decode(world.export("csv").bytes);
    };
    Object.assign(window, { loadFormats, toCsv });
    init().then(() => (document.body.textContent = new World().route([0, 0], [3, 4]).cost));`;
  fs.writeFileSync(at("index.html"), `<body><script type="module">${program}</script></body>`);
  await build({ root: folder, base: "./", logLevel: "error", configFile: false });
  await inBrowser({ root: folder, folders: ["dist"] }, async (context, url) => {
    const page = await context.newPage();
    let fetches = 0;
    await page.route(/formats.*wasm$/, (route) =>
      fetches++ ? route.continue() : route.fulfill({ status: 503 }),
    );
    await page.goto(`${url}/dist/`);
    await page.getByText("7", { exact: true }).waitFor();
    await assert.rejects(page.evaluate("toCsv()"), /await loadFormats/);
    assert.equal(fetches, 0);
    await assert.rejects(page.evaluate("loadFormats()"), /cannot load the formats.*503/);
    await page.evaluate("Promise.all([loadFormats(), loadFormats()])");
    assert.match(await page.evaluate("toCsv()"), /^1.2\n3.4\n$/);
    assert.equal(fetches, 2);
  });
});
