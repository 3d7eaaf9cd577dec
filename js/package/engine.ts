// Loading the WebAssembly, calling it, and owning its objects.

import { BytegridError, type ErrorKind } from "./errors.js";
import load, { type InitOutput, initSync, panic_message } from "./wasm/bytegrid.js";

/** Where a WebAssembly module is, or the module itself. */
export type ModuleSource = string | URL | Response | BufferSource | WebAssembly.Module;

/** The main module's exports, once it is loaded. */
let main: InitOutput | undefined;
let loading: Promise<InitOutput> | undefined;
let trap: BytegridError | undefined;

/**
 * Loads the WebAssembly, by default from beside this module. Under Node it is loaded already.
 * Calling it again does nothing.
 */
export async function init(source?: ModuleSource): Promise<void> {
  try {
    main = await (loading ??= load({ module_or_path: source as never }));
  } catch (cause) {
    loading = undefined;
    throw new BytegridError("io", `cannot load the WebAssembly: ${String(cause)}`, { cause });
  }
}

/** @internal */
export function initFrom(bytes: BufferSource): void {
  main = initSync({ module: bytes });
}

/** The main module's exports. @internal */
export function mainExports(): InitOutput {
  if (!main) throw new BytegridError("state", "call `await init()` first");
  return main;
}

/** Runs a call into the WebAssembly, and turns its failure into an exception. @internal */
export function engine<T>(call: () => T): T {
  if (trap) throw trap;
  mainExports();
  try {
    return call();
  } catch (thrown) {
    if (thrown instanceof WebAssembly.RuntimeError) {
      // A trap may have left anything half changed, so nothing more may be read or stored.
      const message = `bytegrid has stopped: ${panic_message() ?? "its memory may have run out"}`;
      throw (trap = new BytegridError("internal", message, { cause: thrown }));
    }
    if (thrown instanceof Error) throw thrown;
    const { kind, message } = thrown as { kind: ErrorKind; message: string };
    throw new BytegridError(kind, message);
  }
}

/** An object with memory in the WebAssembly. `using`, `free` or else the collector frees it. */
export abstract class Owner<Handle extends { free(): void }> implements Disposable {
  #handle: Handle | string;

  /** @internal */
  constructor(handle: Handle) {
    this.#handle = handle;
  }

  /** Frees it now. Any later call, except this one, throws. */
  free(): void {
    this.release("the object has been freed");
  }

  [Symbol.dispose](): void {
    this.free();
  }

  /** @internal */
  get handle(): Handle {
    if (typeof this.#handle === "string") throw new BytegridError("state", this.#handle);
    return this.#handle;
  }

  /** @internal */
  get isFreed(): boolean {
    return typeof this.#handle === "string";
  }

  /** @internal */
  call<T>(call: (handle: Handle) => T): T {
    return engine(() => call(this.handle));
  }

  /** `message` is what later calls will throw. @internal */
  release(message: string): void {
    if (this.isFreed) return;
    if (!trap) this.call((handle) => handle.free());
    this.#handle = message;
  }
}

/** The handle of an argument, which must be of this class. @internal */
export function handleOf<Handle extends { free(): void }>(
  argument: Owner<Handle>,
  type: abstract new (...args: never[]) => Owner<Handle>,
  what: string,
): Handle {
  if (argument instanceof type) return argument.handle;
  throw new BytegridError("invalid", `the argument is not ${what}`);
}
