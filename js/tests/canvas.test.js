// The example of a shared canvas, with its server and its page.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { request } from "node:http";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { buffer } from "node:stream/consumers";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { World } from "bytegrid";
import { chromium } from "playwright-core";

import { chromiumPath, nativeProgram, QUIET_BROWSER, scratch } from "./helpers.js";

const [WHITE, RED, GREEN, BLUE] = ["ffffff", "ff0000", "00ff00", "0000ff"];
const [SECRET_LAYER, CASE] = ["moderation-cases", 0x5ec2e7c0ffee1234n];

/** Starts the server, and returns its address and the means to moderate it and to kill it. */
async function start(file, port) {
  const child = spawn(nativeProgram("canvas"), [file, `127.0.0.1:${port}`], {
    stdio: ["pipe", "pipe", 2],
  });
  const exited = once(child, "exit");
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  const line = async () => (await lines.next()).value;
  return {
    url: new URL((await line()).replace("listening on ", "")),
    moderate: (command) => (child.stdin.write(`${command}\n`), line()),
    kill: () => (child.kill("SIGKILL"), exited),
  };
}

test("a canvas is painted, killed and moderated", { timeout: 120_000 }, async (t) => {
  const folder = scratch();
  let server, browser;
  t.after(async () => {
    await browser?.close();
    await server?.kill();
  });
  server = await start(join(folder, "canvas.bworld"), 0);
  const { url } = server;
  browser = await chromium.launch({ executablePath: chromiumPath(), args: QUIET_BROWSER });
  const page = await browser.newPage();

  // Every answer is recorded, whether it goes to the page or to a request of this test.
  const answers = [];
  page.on("requestfinished", async (sent) => {
    const response = await sent.response().catch(() => null);
    const body = await response?.body().catch(() => null);
    if (body) answers.push({ path: sent.url(), status: response.status(), body });
  });
  async function send(path, body, headers) {
    const method = body === undefined ? "GET" : "POST";
    const sent = request(url, { path, method, headers: { origin: url.origin, ...headers } });
    const [response] = await once(sent.end(body), "response");
    answers.push({ path, status: response.statusCode, body: await buffer(response) });
    return response.statusCode;
  }
  async function click(name, colour, ...columns) {
    await page.fill("#name", name);
    await page.fill("#colour", `#${colour}`);
    for (const x of columns) {
      const painted = page.waitForResponse(/paint/);
      await page.click("canvas", { position: { x: 10 * x + 5, y: 5 } });
      assert.equal((await painted).status(), 200);
    }
  }
  async function shows(y, expected) {
    const read = ([y, count]) => {
      const row = document.querySelector("canvas").getContext("2d").getImageData(0, y, count, 1);
      return [...row.data];
    };
    const wanted = [...Buffer.from(expected.map((rgb) => `${rgb}ff`).join(""), "hex")];
    const drawn = () => page.evaluate(read, [y, expected.length]);
    for (let i = 0; i < 200 && `${await drawn()}` !== `${wanted}`; i++) await sleep(50);
    assert.deepEqual(await drawn(), wanted);
  }
  async function pan(key, corner) {
    await page.press("canvas", key);
    await page.getByText(`You are at ${corner}.`).waitFor();
  }

  // Mallory and Eve paint over Alice. Bob then paints over Mallory, once in the very same colour.
  await page.goto(url.href);
  await shows(0, [WHITE]);
  await click("alice", GREEN, 0, 1);
  await click("mallory", BLUE, 1);
  await click("eve", RED, 1);
  await click("mallory", RED, 2, 3, 4);
  assert.equal(await server.moderate(`mark 0,0,8x8 ${CASE}`), "marked");
  await click("bob", BLUE, 3);
  await click("bob", RED, 4);
  await shows(0, [GREEN, RED, RED, BLUE, RED, WHITE]);

  // Ground that leaves the viewport comes back as it was.
  await pan("ArrowLeft", "-8,0");
  await click("alice", BLUE, 0);
  await shows(0, [BLUE, ...Array(7).fill(WHITE), GREEN]);
  await pan("ArrowRight", "0,0");
  await pan("ArrowLeft", "-8,0");
  await shows(0, [BLUE, WHITE]);
  await pan("ArrowRight", "0,0");

  // Bad requests are refused.
  const version = new World().replicaVersion;
  const paint = `/paint/5,0/${RED}`;
  assert.equal(await send(paint, "eve", { origin: "http://other.invalid" }), 403);
  assert.equal(await send("/", undefined, { host: `other.invalid:${url.port}` }), 403);
  assert.equal(await send(paint, "e".repeat(300)), 413);
  assert.equal(await send(paint, "\x1b[2J"), 400);
  assert.equal(await send(`/paint/9999,0/${RED}`, "eve"), 400);
  assert.equal(await send("/update/0,0,257x1", version), 400);
  assert.equal(await send("/update/0,0,8x8", "not a version"), 400);
  assert.equal(await send("/bytegrid/../package.json"), 404);
  assert.equal(await send("/revert/0,0,8x8", "alice"), 405);

  // Many paints arrive at once, and the server is killed as soon as it has acknowledged them.
  const crowd = Array.from({ length: 64 }, (_, x) => send(`/paint/${x},9/${BLUE}`, "crowd"));
  assert.deepEqual(await Promise.all(crowd), Array(64).fill(200));
  await server.kill();
  await page.getByText("reconnecting").waitFor();
  server = await start(join(folder, "canvas.bworld"), url.port);
  assert.equal(await server.moderate("who 0,9,64x1"), '{"crowd": 64}');
  await shows(9, Array(64).fill(BLUE));

  // The moderator finds the vandals and reverts them, and the open page follows.
  assert.equal(
    await server.moderate("who 0,0,8x1"),
    '{"alice": 2, "bob": 2, "eve": 1, "mallory": 4}',
  );
  const reverted = await server.moderate("revert 0,0,8x1 mallory eve");
  assert.equal(reverted, 'found 5 paints by ["mallory", "eve"], and left 2 that were painted over');
  await shows(0, [GREEN, GREEN, WHITE, BLUE, RED, WHITE]);
  assert.equal(await server.moderate("case 1,0"), `${CASE}`);

  // No answer has the secret. Updates are compressed, so a search of their bytes is not enough,
  // and each one that the page received is also applied to a replica here.
  const secrets = [SECRET_LAYER, `${CASE}`, Buffer.from(BigUint64Array.of(CASE).buffer)];
  const replica = new World();
  for (const { path, status, body } of answers) {
    assert(!secrets.some((secret) => body.includes(secret)), `${path} has the secret`);
    if (status === 200 && path.includes("/update/")) {
      replica.applyUpdate(body);
      assert.deepEqual([...replica.layers.keys()], ["colours"]);
    }
  }
  assert.equal(replica.countValue([0, 9, 64, 1], "colours", 0xffffff), 0);

  // If the server comes back with another canvas, the page starts a new replica.
  await server.kill();
  server = await start(join(folder, "other.bworld"), url.port);
  await shows(0, Array(6).fill(WHITE));
});
