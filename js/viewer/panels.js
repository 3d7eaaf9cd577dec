// The page around the map. All that comes from a world is set as text, never as markup.

/** @returns {any} */
export const byId = (id) => document.getElementById(id);

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function showError(error) {
  byId("error").hidden = !error;
  byId("error-text").textContent = error?.message ?? "";
}

export function showHint(text) {
  byId("hint").textContent = text;
}

/** @param {[string, string][]} rows */
export function showCell(rows) {
  const parts = rows.flatMap(([name, text]) => [element("dt", {}, name), element("dd", {}, text)]);
  byId("cell").replaceChildren(...parts);
}

/** What to paint: a terrain, or a layer and the text of a value. */
export function brush() {
  return { ...JSON.parse(byId("brush").value), text: byId("brush-value").value };
}

export function showBrush() {
  byId("brush-value").hidden = "terrain" in brush();
}

/** Shows a summary from the worker's `Session`. */
export function showSummary(summary) {
  const { title, isStored, commit, timeline, notes, stored } = summary;
  byId("title").textContent = title;
  document.title = `${title} – bytegrid`;
  byId("state").textContent = `commit ${commit}${isStored ? ", kept in this browser" : ""}`;
  byId("undo").disabled = !summary.canUndo;
  byId("redo").disabled = !summary.canRedo;

  const { end, index, marks, lines } = timeline;
  const isPast = index < end;
  Object.assign(byId("timeline"), { max: end, value: index, disabled: end === 0 });
  byId("marks").replaceChildren(...marks.map((value) => element("option", { value })));
  byId("moment").textContent = lines.join("\n");
  byId("keep").hidden = summary.hasHistory || isPast;
  byId("restore").hidden = !isPast;
  byId("tag").hidden = isPast;

  byId("notes").replaceChildren(...notes.map((note) => element("li", {}, note)));
  const options = stored.map((name) => new Option(name, name));
  byId("stored").replaceChildren(new Option("Choose a world…", ""), ...options);
  byId("stored").value = isStored ? title : "";
  byId("remove").disabled = !isStored;
  showLayers(summary);
}

function showLayers({ terrain, layers }) {
  byId("terrain").replaceChildren(...swatches(terrain));
  const focused = byId("layers").querySelector(":focus")?.value;
  const rows = layers.map(({ name, type, edges, legend }) => {
    const box = element("input", { type: "checkbox", value: name, checked: Boolean(legend) });
    const label = element("label", {}, box, ` ${name} (${type}${edges ? ", on edges" : ""})`);
    const key = element("div", { className: "legend" }, ...swatches(legend ?? []));
    return element("div", {}, label, key);
  });
  byId("layers").replaceChildren(...rows);
  [...byId("layers").querySelectorAll("input")].find((box) => box.value === focused)?.focus();

  const option = (text, brush) => new Option(text, JSON.stringify(brush));
  const chosen = byId("brush").value;
  byId("brush").replaceChildren(
    ...terrain.map(({ label }) => option(label, { terrain: label })),
    ...layers.filter(({ edges }) => !edges).map(({ name }) => option(`layer ${name}`, { name })),
  );
  byId("brush").value = chosen;
  if (!byId("brush").value) byId("brush").selectedIndex = 1;
  showBrush();
}

function swatches(entries) {
  return entries.map(({ label, colour }) => {
    return element("span", {}, element("i", { style: `background: rgb(${colour})` }), label);
  });
}
