// The page holds a replica of its viewport, and draws only what the server has put into it.

import init, { BytegridError, World } from "bytegrid";

const POLL_MILLISECONDS = 200;
/** @type {Record<string, [number, number] | undefined>} */
const STEPS = { ArrowLeft: [-8, 0], ArrowRight: [8, 0], ArrowUp: [0, -8], ArrowDown: [0, 8] };

const canvas = /** @type {HTMLCanvasElement} */ (document.querySelector("canvas"));
const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
const name = /** @type {HTMLInputElement} */ (document.querySelector("#name"));
const colour = /** @type {HTMLInputElement} */ (document.querySelector("#colour"));
const status = /** @type {HTMLOutputElement} */ (document.querySelector("#status"));
const refusal = /** @type {HTMLOutputElement} */ (document.querySelector("#refusal"));
const { width, height } = canvas;

await init();
let replica = new World();

// These are the top left corners of the viewport that is wanted and of the one that is drawn.
let wanted = { x: 0, y: 0 };
let drawn = wanted;

/**
 * Sends a request, and returns the body of the answer.
 * @param {string} path
 * @param {BodyInit} body
 */
async function post(path, body) {
  const response = await fetch(path, { method: "POST", body, signal: AbortSignal.timeout(10_000) });
  if (response.status === 409) throw new BytegridError("diverged", "The canvas was replaced.");
  if (!response.ok) throw new Error(`The server answered ${response.status}.`);
  return new Uint8Array(await response.arrayBuffer());
}

/** Brings the replica up to date for the wanted viewport, and draws it. */
async function refresh() {
  const { x, y } = wanted;
  const version = new Uint8Array(replica.replicaVersion);
  replica.applyUpdate(await post(`/update/${x},${y},${width}x${height}`, version));

  const image = context.createImageData(width, height);
  const pixels = new DataView(image.data.buffer);
  const colours = /** @type {Uint32Array} */ (replica.read([x, y, width, height], "colours"));
  // The shift drops the server's bit above the colour, and makes room for the opacity.
  colours.forEach((rgb, index) => pixels.setUint32(4 * index, (rgb << 8) | 0xff));
  context.putImageData(image, 0, 0);
  drawn = { x, y };
}

canvas.addEventListener("click", async ({ offsetX, offsetY }) => {
  if (!name.reportValidity()) return;
  const x = drawn.x + Math.floor((offsetX * width) / canvas.clientWidth);
  const y = drawn.y + Math.floor((offsetY * height) / canvas.clientHeight);
  try {
    await post(`/paint/${x},${y}/${colour.value.slice(1)}`, name.value);
    refusal.value = "";
  } catch (error) {
    refusal.value = `The paint was not confirmed. ${error}`;
  }
});

canvas.addEventListener("keydown", (event) => {
  const step = STEPS[event.key];
  if (!step) return;
  event.preventDefault();
  wanted = { x: wanted.x + step[0], y: wanted.y + step[1] };
});

// Only one poll is under way at a time, since each update fits the version that asked for it.
while (true) {
  try {
    await refresh();
    status.value = `You are at ${drawn.x},${drawn.y}.`;
  } catch (error) {
    if (error instanceof BytegridError && error.kind === "diverged") {
      replica.free();
      replica = new World();
    }
    status.value = `The page is reconnecting. ${error}`;
  }
  await new Promise((resolve) => setTimeout(resolve, POLL_MILLISECONDS));
}
