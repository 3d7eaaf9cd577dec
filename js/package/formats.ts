// Loading the second WebAssembly module, which holds the importers and exporters.

import { mainExports, type ModuleSource } from "./engine.js";
import { BytegridError } from "./errors.js";

let isLoaded = false;
let loading: Promise<void> | undefined;
let readNow: (() => BufferSource) | undefined;

/**
 * Loads what `importFile` and `export` need, by default from beside this module. Call it after `init`.
 * Under Node there is no need to. Calling it again does nothing.
 */
export async function loadFormats(source?: ModuleSource): Promise<void> {
  if (isLoaded || readNow) return;
  mainExports();
  try {
    await (loading ??= load(source ?? new URL("./wasm/formats.wasm", import.meta.url)));
  } catch (cause) {
    loading = undefined;
    throw new BytegridError("io", `cannot load the formats: ${String(cause)}`, { cause });
  }
}

async function load(source: ModuleSource): Promise<void> {
  const found = typeof source === "string" || source instanceof URL ? await fetch(source) : source;
  if (found instanceof Response && !found.ok) throw new Error(`${found.url} gave ${found.status}`);
  const bytes = found instanceof Response ? await found.arrayBuffer() : found;
  await WebAssembly.instantiate(bytes, imports());
  isLoaded = true;
}

/** The module puts its functions into the main module's table, and its data into that memory. */
function imports(): WebAssembly.Imports {
  return { __wasm_split: mainExports() as never };
}

/** Gives a way to read the module at once, when it is first needed. @internal */
export function readFormatsWith(read: () => BufferSource): void {
  readNow = read;
}

/** @internal */
export function needFormats(): void {
  if (isLoaded) return;
  if (!readNow) throw new BytegridError("state", "call `await loadFormats()` first");
  new WebAssembly.Instance(new WebAssembly.Module(readNow()), imports());
  isLoaded = true;
}
