// The address says what is shown. Each entry of the browser's history is a step, which remembers how it was left.
const panel = document.getElementById("panel");
const search = document.getElementById("search");
const main = document.querySelector("main");
const nodesByGuid = new Map(allNodes.map((node) => [node.guid, node]));
const steps = new Map(); // by the id in history.state
let step = null;
let view = {};
let chosen = null;

// Besides its own addresses, it reads such as "#leaf01" and "#leaf01:3", which people write.
function readAddress() {
  const fields = new URLSearchParams(location.hash.slice(1));
  if (!["node", "search"].some((name) => fields.has(name))) return { node: [...fields.keys()][0] };
  return { node: fields.get("node"), port: fields.get("port"), search: fields.get("search") };
}

function placeOfView() {
  const places = nodesByGuid.has(view.node) ? [{ node: nodesByGuid.get(view.node) }] : exactPlaces(view.node);
  if (places.length !== 1) return null;
  return (view.port && findPort(places[0].node, keyOf(String(view.port)))) || places[0];
}

function backBar() {
  const back = history.state.depth > 0 && element("button", { onclick: () => history.back() }, "\u2190 Back");
  return element("nav", {}, back, element("span", {}, chosen && nameOfPlace(chosen)),
    element("button", { onclick: () => go({}) }, "Close"));
}

const focusables = () => [...panel.querySelectorAll("a, button, [tabindex]")];

function rememberStep() {
  const focus = document.activeElement;
  step.left = { panelTop: panel.scrollTop, mainTop: main.scrollTop, focus, focusIndex: focusables().indexOf(focus) };
}

function returnToStep({ panelTop, mainTop, focus, focusIndex }) {
  (focusables()[focusIndex] ?? focus).focus({ preventScroll: true });
  panel.scrollTop = panelTop;
  main.scrollTop = mainTop;
}

function arriveAtStep(found) {
  const current = panel.querySelector("[aria-current]");
  const first = chosen ?? found[0];
  panel.scrollTop = 0;
  current?.scrollIntoView({ block: "center" });
  if (first) marksOf(first.node)[0]?.scrollIntoView({ block: "nearest" });
  if (chosen || (document.activeElement !== search && history.state.depth > 0)) {
    (current ?? panel.querySelector("h2")).focus({ preventScroll: true });
  }
}

// An id that a reload has left in the history must not be given again.
const newState = (depth) => ({ id: Math.random(), depth });

function show(next = readAddress()) {
  // An address that was typed makes an entry of its own.
  if (!history.state) history.replaceState(newState(step ? step.depth + 1 : 0), "");
  if (!steps.has(history.state.id)) steps.set(history.state.id, { depth: history.state.depth, opened: new Set() });
  step = steps.get(history.state.id);
  view = next;
  chosen = view.node ? placeOfView() : null;
  const wanted = (!chosen && view.node) || view.search || "";
  const groups = wanted.trim() ? find(wanted) : null;
  const found = groups?.flatMap((group) => group.places) ?? [];
  if (search.value !== wanted) search.value = wanted;

  const content = chosen ? details(chosen, step.opened) : groups ? results(groups, step.opened) : overview(step.opened);
  panel.replaceChildren(element("div", {}, chosen && backBar(), content));
  panel.className = chosen ? "details" : groups ? "results" : "overview";
  document.getElementById("status").textContent = groups && !chosen ? describeMatches(found.length) : "";
  document.title = dotted([chosen ? nameOfPlace(chosen) : wanted, fabric.headline]);
  markOnMap(chosen, found);
  if (step.left) returnToStep(step.left);
  else arriveAtStep(found);
}

function go(next, { replace = false } = {}) {
  const address = new URL(addressOf(next), location.href).href;
  rememberStep();
  try {
    if (replace || addressOf(next) === addressOf(view)) history.replaceState(newState(step.depth), "", address);
    else history.pushState(newState(step.depth + 1), "", address);
  } finally {
    // A browser ignores or refuses changes of address that come too fast, as from a key that is held.
    show(next);
  }
}

// What the search found stays marked while its list is followed.
const goToPlace = (place) => go({ ...viewOf(place), search: view.search });

document.addEventListener("click", (event) => {
  const target = event.target.closest("a, .switch");
  if (!target?.place || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  goToPlace(target.place);
});

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const isInSearch = event.target === search;
  const firstMatch = isInSearch && search.value.trim() && (event.key === "Enter" || event.key === "ArrowDown") &&
    find(search.value)[0]?.places[0];
  if (event.key === "Escape" && (view.node || view.search)) go({ search: chosen && view.search });
  else if (event.key === "/" && !isInSearch) {
    search.focus();
    search.select();
  } else if (event.key === "Enter" && firstMatch) goToPlace(firstMatch);
  else if (event.key === "ArrowDown" && firstMatch) panel.querySelector("a")?.focus();
  else return;
  event.preventDefault();
});

// A search is one step, however many keys it takes.
search.addEventListener("input", () => {
  go({ search: search.value }, { replace: step.isTyped });
  step.isTyped = true;
});
window.addEventListener("popstate", () => {
  rememberStep();
  show();
});
window.addEventListener("beforeprint", () => {
  rememberStep();
  layOutForPaper(chosen);
});
window.addEventListener("afterprint", () => {
  layOutForScreen();
  drawWires(chosen);
  returnToStep(step.left);
});

for (const part of document.querySelectorAll("body > [hidden]")) part.hidden = false;
history.scrollRestoration = "manual";
drawHeading();
report.append(reportOf(ON_SCREEN));
drawMap();
show();
new ResizeObserver(() => drawWires(chosen)).observe(map);
