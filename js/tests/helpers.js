import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";

import { BytegridError, World } from "bytegrid";

export const inPackage = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));

/** A folder that is deleted when the process ends. */
export function scratch() {
  const folder = fs.mkdtempSync(join(tmpdir(), "bytegrid-"));
  process.on("exit", () => fs.rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  return folder;
}

export function refuses(kind, message, call) {
  assert.throws(call, (error) => {
    assert(error instanceof BytegridError, error.stack);
    assert.equal(error.kind, kind, error.message);
    assert.match(error.message, message);
    return true;
  });
}

export function worldWith(edit) {
  const world = new World();
  world.transaction(edit);
  return world;
}

/** The path of a program that `.ci/js` has built on the native crate. */
export const nativeProgram = (name) => inPackage(`../target/js/cargo/debug/bytegrid-${name}`);

/** Runs an action of `peer/`, and returns its answer. */
export function native(action, path, input = "") {
  return execFileSync(nativeProgram("peer"), [action, path], { input });
}

/** The path of the browser, which is `chromium` on the PATH unless CHROMIUM names it. */
export function chromiumPath() {
  const onPath = process.env.PATH.split(delimiter).map((folder) => join(folder, "chromium"));
  return process.env.CHROMIUM ?? onPath.find(fs.existsSync) ?? assert.fail("install chromium");
}

export const QUIET_BROWSER = [
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-gpu",
  "--disable-quic",
  "--disable-sync",
  "--no-first-run",
];
