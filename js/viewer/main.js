// Joins the controls, the map and the worker.

import { ask } from "./client.js";
import { listen } from "./input.js";
import { MapView } from "./map.js";
import { byId, showBrush, showError, showSummary } from "./panels.js";
import { Tools } from "./tools.js";

/** The key in `localStorage` of the world that a reload opens. */
const LAST = "bytegrid-last-world";
/** A world is first shown no smaller than this, so that opening a large one reads only a part. */
const FIRST_SCALE = 1 / 4;

const map = new MapView(byId("map"), showError);
const tools = new Tools(map, edit, showError);
let shown = null;

/** Runs a method of the session, and shows the summary that it returns, or its error. */
async function act(method, ...args) {
  try {
    const summary = await ask(method, ...args);
    const isAnother = summary.serial !== shown?.serial;
    showSummary((shown = summary));
    showError(summary.warning && new Error(summary.warning));
    if (summary.isStored) localStorage.setItem(LAST, summary.title);
    map.bounds = summary.bounds;
    if (isAnother) {
      map.pictures.clear();
      map.fit(summary.area, FIRST_SCALE);
      tools.choose();
    } else {
      map.pictures.outdate(summary.changed);
      tools.refresh();
    }
  } catch (error) {
    showError(error);
  }
}

function edit(method, ...args) {
  // Without this, the browser may evict the stored worlds when space is short.
  if (!shown?.isStored) navigator.storage?.persist?.();
  return act(method, ...args);
}

async function download() {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([await ask("toBytes")]));
  link.download = `${shown.title}.bworld`;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

listen(map, tools);

byId("open").onclick = () => byId("file").click();
byId("file").onchange = ({ target }) => {
  if (target.files.length) act("openFile", target.files[0]);
  target.value = "";
};
document.ondragover = (event) => event.preventDefault();
document.ondrop = (event) => {
  event.preventDefault();
  if (event.dataTransfer.files.length) act("openFile", event.dataTransfer.files[0]);
};
byId("download").onclick = () => download().catch(showError);
byId("stored").onchange = ({ target }) => target.value && act("openStored", target.value);
byId("remove").onclick = () => confirm(`Delete “${shown.title}” for good?`) && act("remove");
byId("dismiss").onclick = () => showError(null);

byId("zoom-in").onclick = () => map.zoom(2);
byId("zoom-out").onclick = () => map.zoom(1 / 2);
byId("fit").onclick = () => ask("area").then((area) => map.fit(area), showError);

byId("tools").onchange = ({ target }) => {
  byId("brush-row").hidden = target.value !== "paint";
  tools.choose(target.value);
};
byId("brush").onchange = showBrush;
byId("layers").onchange = ({ target }) => act("showLayer", target.value, target.checked);
byId("undo").onclick = () => edit("undo");
byId("redo").onclick = () => edit("redo");
document.onkeydown = (event) => {
  const isTyping = event.target instanceof HTMLInputElement && event.target.type === "text";
  if (!(event.ctrlKey || event.metaKey) || event.key.toLowerCase() !== "z" || isTyping) return;
  event.preventDefault();
  byId(event.shiftKey ? "redo" : "undo").click();
};

byId("timeline").oninput = ({ target }) => act("goTo", target.valueAsNumber);
byId("restore").onclick = () => edit("restore");
byId("keep").onclick = () => edit("keepHistory");
byId("tag").onsubmit = (event) => {
  event.preventDefault();
  edit("tag", byId("tag-name").value.trim());
  event.target.reset();
};

await act("start", localStorage.getItem(LAST));
