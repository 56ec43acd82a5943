// A band for each tier, in which a switch is a card and each adapter on it a square. Bands wrap, so the map grows
// downwards and its text keeps its size.
const MOST_WIRES = 600; // more than this hide each other, and are drawn only for the chosen node
const map = document.getElementById("map");
const wires = document.getElementById("wires");
const trunks = fabric.cables.filter((cable) => isSwitch(cable.lower.node) && isSwitch(cable.upper.node) &&
  cable.lower.node !== cable.upper.node);
const pairOf = (cable) => `${cable.ends[0]} ${cable.ends[2]}`;
const bundles = [...new Map(trunks.map((cable) => [pairOf(cable), cable])).values()];
const trunksWith = (severity) => trunks.filter((cable) => severityAt([cable.lower]) === severity).slice(0, MOST_WIRES);
const faultyTrunks = { warning: trunksWith("warning"), error: trunksWith("error") };

// So that no state is told by colour alone.
const SIGNS = { error: "!", warning: "!", unseen: "?", "no-lid": "\u00d7", unnamed: "", sound: "" };

function square(state, made = element("span", {})) {
  made.className = `adapter ${state}`;
  made.textContent = SIGNS[state];
  return made;
}

// For the adapter on a switch's port, or for whatever is there and was not seen.
function squareAt(port) {
  const end = port.peer;
  const holders = end ? [port, end, end.node] : [port];
  const state = !end ? "unseen" : severityAt(holders) ?? (holders.some(hasGap) ? "unseen"
    : end.address?.lacksLid ? "no-lid" : isUnnamed(end.node) ? "unnamed" : "sound");
  const title = `Port ${numberAndLabel(port)}: ${end?.node.name ?? "not seen"}`;
  const made = square(state, linkTo(end ?? port, "", { title, tabIndex: -1 }));
  end?.node.marks.push(made);
  return (port.square = made);
}

function card(node) {
  const holders = [node, ...node.ports];
  const severity = severityAt(holders);
  const hasSquare = (port) => (port.peer ? !isSwitch(port.peer.node) && !port.link.isInner : port.gaps);
  const squares = isSwitch(node) ? node.ports.filter(hasSquare).map(squareAt) : [];
  const made = element("div", { className: "switch", place: { node } },
    linkTo({ node }),
    node.isUnseen && element("em", { className: "unseen" }, "not seen in full"),
    lacksLid(node) && element("em", { className: "no-lid" }, "no LID"),
    node.hosts && element("small", { title: node.hosts }, node.hosts),
    squares.length && element("div", { className: "adapters" }, squares));
  if (severity) made.classList.add(severity);
  made.classList.toggle("gap", holders.some(hasGap));
  made.classList.toggle("hatched", Boolean(node.isUnseen));
  node.marks.push(made);
  return made;
}

function drawLegend() {
  const meanings = { sound: "adapter", error: "error", warning: "warning", unseen: "not seen, or not in full",
    "no-lid": "no LID", unnamed: "names no host" };
  document.getElementById("legend").append(...Object.entries(meanings).map(([state, meaning]) =>
    element("span", {}, square(state), meaning)));
}

function band(title, members) {
  if (!members.length) return [];
  return [element("h2", {}, `${title} (${withCommas(members.length)})`), element("div", { className: "tier" }, members.map(card))];
}

// From tier `top` down to `bottom`.
function bands(members, top, bottom) {
  return fabric.tiers.slice(bottom - 1, top).map((name, below) =>
    band(`${name[0].toUpperCase()}${name.slice(1)} switches`, members.filter((node) => node.tier === bottom + below)),
  ).reverse().flat();
}

// The groups of switches that reach each other without the top tier.
function pods() {
  const left = new Set(nodes.filter((node) => isSwitch(node) && node.tier < fabric.tiers.length));
  const place = new Map([...left].map((node, index) => [node, index]));
  const found = [];
  for (const first of left) {
    left.delete(first);
    const pod = [first];
    for (const node of pod) {
      for (const port of node.ports) if (left.delete(port.peer?.node)) pod.push(port.peer.node);
    }
    found.push(pod.sort((a, b) => place.get(a) - place.get(b)));
  }
  return found;
}

function drawMap() {
  const switches = nodes.filter(isSwitch);
  const top = fabric.tiers.length;
  const isRoomy = bundles.length <= MOST_WIRES && switches.length <= 100;
  const groups = top > 2 && !isRoomy ? pods() : [];
  map.classList.toggle("roomy", isRoomy);
  map.append(...bands(switches, top, groups.length > 1 ? top : 1));
  if (groups.length > 1) {
    const boxes = element("div", { className: "pods" });
    for (const pod of groups) boxes.append(element("section", {}, ...bands(pod, top - 1, 1)));
    map.append(element("h2", {}, `Groups that meet only in the top tier (${groups.length})`), boxes);
  }
  map.append(...band("On no switch", nodes.filter((node) => !node.marks.length)));
  drawLegend();
}

// `chosen` is a place, or nothing.
function drawWires(chosen) {
  const origin = map.getBoundingClientRect();
  const scale = origin.width / map.offsetWidth || 1;
  const point = (node, edge) => {
    const box = node.marks[0].getBoundingClientRect();
    return `${(box.left + box.width / 2 - origin.left) / scale} ${(box[edge] - origin.top) / scale}`;
  };
  const layers = {
    plain: map.classList.contains("roomy") ? bundles : [],
    near: bundles.filter((cable) => cable.lower.node === chosen?.node || cable.upper.node === chosen?.node),
    chosen: trunks.filter((cable) => cable === chosen?.link),
    ...faultyTrunks,
  };
  wires.replaceChildren(...Object.entries(layers).map(([name, cables]) => {
    const path = document.createElementNS(wires.namespaceURI, "path");
    const lines = cables.map((cable) => `M${point(cable.upper.node, "bottom")}L${point(cable.lower.node, "top")}`);
    path.setAttribute("class", name);
    path.setAttribute("d", lines.join(""));
    return path;
  }));
}

// What lies inside a switch is shown by that switch's card.
const marksOf = (node) => (node.is_inner ? node.ports.flatMap((port) => port.peer?.node.marks ?? []) : node.marks);

function highlight(name, marks) {
  for (const mark of map.querySelectorAll(`.${name}:not(path)`)) mark.classList.remove(name);
  for (const mark of marks) mark?.classList.add(name);
}

function markOnMap(chosen, found) {
  const ports = chosen?.number ? [chosen] : chosen?.node.ports ?? [];
  highlight("found", found.flatMap((place) => marksOf(place.node)));
  highlight("chosen", chosen ? [...marksOf(chosen.node), chosen.square] : []);
  highlight("near", ports.flatMap((port) => port.peer?.node.marks ?? []));
  drawWires(chosen);
}
