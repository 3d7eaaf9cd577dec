// The entry point under Node, which loads the WebAssembly as it is imported.

import { readFileSync } from "node:fs";

import { initFrom } from "./engine.js";
import { readFormatsWith } from "./formats.js";

const read = (name: string) => readFileSync(new URL(`wasm/${name}`, import.meta.url));

initFrom(read("bytegrid_bg.wasm"));
readFormatsWith(() => read("formats.wasm"));

export * from "./index.js";
export { default } from "./index.js";
