// A band for each tier, in which a switch is a card and each adapter on it a square. Bands wrap, so the map grows
// downwards and its text keeps its size.
const MOST_WIRES = 600; // more than this hide each other, and are drawn only for the chosen node
const map = document.getElementById("map");
const wires = document.getElementById("wires");
const trunks = fabric.cables.filter((cable) => isSwitch(cable.lower.node) && cable.lower.node !== cable.upper.node);
const pairOf = (cable) => `${cable.ends[0]} ${cable.ends[2]}`;
const bundles = [...new Map(trunks.map((cable) => [pairOf(cable), cable])).values()];

function adapterSquare(port) {
  const node = port.peer.node;
  const square = element("button", { className: "adapter", title: `${port.number}: ${node.name}`, tabIndex: -1, node });
  square.classList.toggle("unnamed", isUnnamed(node));
  square.classList.toggle("faulty", isFaulty(port) || isFaulty(node));
  node.marks.push(square);
  return square;
}

function card(node) {
  const made = element("div", { className: "switch", node }, element("button", { title: node.name }, node.short ?? node.name));
  const adapters = isSwitch(node) ? node.ports.filter((port) => port.peer && !isSwitch(port.peer.node)) : [];
  if (node.hosts) made.append(element("small", { title: node.hosts }, node.hosts));
  if (adapters.length) made.append(element("div", { className: "adapters" }, ...adapters.map(adapterSquare)));
  made.classList.toggle("faulty", isFaulty(node) || node.ports.some(isFaulty));
  made.classList.toggle("gap", node.ports.some((port) => port.gap));
  node.marks.push(made);
  return made;
}

function band(title, members) {
  if (!members.length) return [];
  const cards = element("div", { className: "tier" });
  for (const node of members) cards.append(card(node));
  return [element("h2", {}, `${title} (${members.length.toLocaleString("en")})`), cards];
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
}

function drawWires(chosen) {
  const origin = map.getBoundingClientRect();
  const point = (node, edge) => {
    const box = node.marks[0].getBoundingClientRect();
    return `${box.left + box.width / 2 - origin.left} ${box[edge] - origin.top}`;
  };
  const layers = {
    plain: map.classList.contains("roomy") ? bundles : [],
    chosen: bundles.filter((cable) => cable.lower.node === chosen || cable.upper.node === chosen),
    faulty: trunks.filter((cable) => isFaulty(cable.lower)).slice(0, MOST_WIRES),
  };
  const paths = Object.entries(layers).map(([name, cables]) => {
    const path = document.createElementNS(wires.namespaceURI, "path");
    const lines = cables.map((cable) => `M${point(cable.upper.node, "bottom")}L${point(cable.lower.node, "top")}`);
    path.setAttribute("class", name);
    path.setAttribute("d", lines.join(""));
    return path;
  });
  wires.replaceChildren(...paths);
}

function highlight(name, members) {
  for (const mark of map.querySelectorAll(`.${name}:not(path)`)) mark.classList.remove(name);
  for (const node of members) node.marks.forEach((mark) => mark.classList.add(name));
}
