import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { World } from "bytegrid";

import { drawn, inBrowser } from "./browser.js";
import { inPackage, worldWith } from "./helpers.js";

const [GRASS, WATER, LAVA] = [
  [176, 208, 140],
  [96, 158, 214],
  [232, 104, 52],
];

/** Drives the page as a person does. Points are in cells, while the map shows all of `area`. */
class Viewer {
  area = [-72, -48, 144, 96];

  static async open(context, url) {
    const viewer = Object.assign(new Viewer(), { page: await context.newPage(), errors: [] });
    viewer.page.on("pageerror", (error) => viewer.errors.push(error));
    await viewer.page.goto(url);
    await viewer.shows("#state", "commit");
    return viewer;
  }

  shows(selector, text) {
    return this.page.locator(selector, { hasText: text }).waitFor();
  }

  press(name) {
    return this.page.getByText(name, { exact: true }).click();
  }

  give(name, bytes) {
    return this.page.setInputFiles("#file", { name, mimeType: "", buffer: Buffer.from(bytes) });
  }

  async pixel([x, y]) {
    const [box, [left, top, width, height]] = [
      await this.page.locator("#map").boundingBox(),
      this.area,
    ];
    const scale = Math.min(64, 0.96 * Math.min(box.width / width, box.height / height));
    const across = box.x + box.width / 2 + (x - left - width / 2) * scale;
    return [across, box.y + box.height / 2 + (y - top - height / 2) * scale];
  }

  async drag(from, to = from) {
    await this.page.mouse.move(...(await this.pixel(from)));
    await this.page.mouse.down();
    await this.page.mouse.move(...(await this.pixel(to)));
    await this.page.mouse.up();
  }

  /** Waits until the map has this colour at a point. */
  async hasColour(point, colour) {
    const isThere = ([[x, y], colour]) => {
      const map = document.getElementById("map");
      const { left, top } = map.getBoundingClientRect();
      const { data } = map.getContext("2d").getImageData(x - left, y - top, 1, 1);
      return colour.every((part, at) => part === data[at]);
    };
    await this.page.waitForFunction(isThere, [await this.pixel(point), colour], { polling: 100 });
  }

  async download() {
    const [file] = await Promise.all([this.page.waitForEvent("download"), this.press("Download")]);
    return World.fromBytes(readFileSync(await file.path()));
  }
}

await inBrowser(
  { viewport: { width: 1200, height: 760 }, hasTouch: true },
  async (context, url) => {
    const viewer = await Viewer.open(context, url);
    const { page } = viewer;

    await test("a click tells a cell's values, its data and who changed it", async () => {
      await viewer.drag([-34.5, 1.5]);
      await viewer.shows("#cell", "Ada's house");
      await viewer.shows("#cell", "by Ada: built a house");
    });

    await test("the timeline shows each commit, with its author and its tags", async () => {
      await viewer.hasColour([30.5, -11.5], LAVA);
      await page.locator("#timeline").fill("1");
      await viewer.shows("#moment", "Wild island");
      await viewer.hasColour([30.5, -11.5], [112, 112, 122]);
      await page.locator("#cell", { hasNotText: "Ada" }).waitFor();
      await page.locator("#timeline").fill("4");
      await viewer.shows("#moment", "by Cato: built a house");
      await page.locator("#timeline").fill("8");
      await viewer.hasColour([30.5, -11.5], LAVA);
    });

    await test("a route goes through the door", async () => {
      await viewer.press("Route");
      await viewer.drag([-33.5, 1.5]);
      await viewer.drag([-33.5, 2.5]);
      await viewer.shows("#hint", "3 steps");
    });

    await test("painted cells and walls can be undone, and survive a reload", async () => {
      await viewer.press("Paint");
      await viewer.drag([0.5, 0.5], [4.5, 0.5]);
      await viewer.hasColour([2.5, 0.5], WATER);
      await viewer.drag([0.5, 3.5]);
      await viewer.shows("#state", "commit 10");
      await viewer.press("Undo");
      await viewer.shows("#state", "commit 11");
      await viewer.hasColour([0.5, 3.5], GRASS);
      await viewer.press("Wall");
      await viewer.drag([0.5, -4], [2.5, -4]);
      await viewer.shows("#state", "commit 12");

      await page.reload();
      await viewer.shows("#state", "commit 12, kept in this browser");
      const world = await viewer.download();
      assert.equal(world.count([0, 0, 8, 8], "water"), 5);
      assert.deepEqual([...world.readCells([0, -5, 4, 1])], [8, 8, 8, 0]);
      assert.equal(world.tags.size, 3);
      const notes = world.log(undefined, { limit: 3 }).map(({ note }) => note);
      assert.deepEqual(notes, ["drew walls", "undid an edit", "painted water"]);
    });

    await test("a second tab is told that the world is in use", async () => {
      const second = await Viewer.open(context, url);
      await second.shows("#error", "open in another tab");
      await second.page.close();
    });

    await test("keys, the wheel and two fingers move the map", async () => {
      const middle = async () => {
        await page.locator("#map").press("Enter");
        await drawn(page);
        return page.locator("#cell dd").first().textContent();
      };
      const moved = async (move) => {
        const before = await middle();
        await move();
        await page.locator("#map").press("Enter");
        await page
          .locator("#cell dd")
          .first()
          .filter({ hasNotText: new RegExp(`^${before}$`) })
          .waitFor();
        return (await middle()).split(", ").map(Number)[0] - Number(before.split(", ")[0]);
      };
      await viewer.press("Look");
      assert((await moved(() => page.locator("#map").press("ArrowRight"))) > 0);
      await page.mouse.move(50, 400);
      assert((await moved(() => page.mouse.wheel(0, -300))) < 0);
      const touch = await context.newCDPSession(page);
      const fingers = (type, ...places) => {
        const touchPoints = places.map((x, id) => ({ x, y: 400, id }));
        return touch.send("Input.dispatchTouchEvent", { type, touchPoints });
      };
      const pinch = async () => {
        await fingers("touchStart", 700, 760);
        await fingers("touchMove", 640, 820);
        await fingers("touchEnd");
      };
      assert((await moved(pinch)) > 0);
    });

    await test("a map is imported, and a bad file gets its error", async () => {
      await viewer.give(
        "old.bgrid",
        readFileSync(inPackage("../tests/fixtures/v1-pending-log.bgrid")),
      );
      await viewer.shows("#title", "old");
      await viewer.give("garden.tmx", readFileSync(inPackage("../examples/maps/garden.tmx")));
      await viewer.shows("#layers", "Ground");
      await viewer.give("bad.csv", "1,2\n3,x\n4,5\n");
      await viewer.shows("#error", "bad.csv: line 2");
      await viewer.give("cut.bworld", new World().toBytes().subarray(0, 5000));
      await viewer.shows("#error", "cut.bworld");
      assert.equal(await page.textContent("#title"), "garden");
    });

    await test("a world with no history has a timeline of tags, and can start one", async () => {
      const world = worldWith((tx) => tx.setBounds((viewer.area = [0, 0, 4, 4])));
      world.tag("empty");
      for (const x of [1, 2]) world.transaction((tx) => tx.setTerrain([x, 1], "lava"));
      await viewer.give("tagged.bworld", world.toBytes());
      await viewer.shows("#title", "tagged");
      await viewer.drag([1.5, 1.5]);
      await viewer.shows("#cell", "since “empty”");
      await viewer.press("Keep history");
      await viewer.shows("#state", "kept in this browser");
      await page.locator("#timeline").fill("0");
      await viewer.shows("#moment", "Commit 1, “empty”");
      await viewer.press("Restore");
      await viewer.shows("#moment", "went back to commit 1");
      assert.equal((await viewer.download()).count(viewer.area, "lava"), 0);
    });

    await test("names, notes and data are shown as text", async () => {
      const markup = "<i id=markup>x</i>";
      const world = new World();
      world.keepHistory("all");
      world.transaction((tx) => {
        tx.setAuthor(markup);
        tx.setNote(markup);
        tx.setBounds((viewer.area = [0, 0, 4, 4]));
        tx.addLayer(markup, "u8");
        tx.setData([1, 1], `data ${markup}`);
      });
      world.tag(markup);
      await viewer.give("names.bworld", world.toBytes());
      await viewer.shows("#layers", markup);
      await viewer.drag([1.5, 1.5]);
      await viewer.shows("#cell", `data ${markup}`);
      await viewer.shows("#cell", `by ${markup}: ${markup}`);
      assert.equal(await page.locator("#markup").count(), 0);
    });

    await test("it fits a phone, and threw nothing", async () => {
      await page.setViewportSize({ width: 360, height: 700 });
      assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
      assert.deepEqual(viewer.errors, []);
    });
  },
);
