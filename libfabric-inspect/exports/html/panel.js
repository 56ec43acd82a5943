// The panel shows the chosen node, else what the search found, else what needs attention.
const FIRST_ROWS = 100;
const panel = document.getElementById("panel");
const search = document.getElementById("search");
let chosen = null;

const linkTo = (node, text = node.short ?? node.name) => element("button", { node, title: node.name }, text);
const portLink = (port) => linkTo(port.node, `${port.node.short ?? port.node.name} port ${port.number}`);
const marked = (className, text) => element("span", { className }, text);
const faultsOf = (portOrNode) => (portOrNode.faults ?? []).map((fault) =>
  element("p", { className: "faulty", title: fault.evidence }, `${fault.finding.state}: ${fault.summary}`));

function table(headings, items, cellsOf, shown = FIRST_ROWS) {
  const row = (tag, cells) => element("tr", {}, ...cells.map((cell) => element(tag, {}, cell)));
  const made = element("table", {}, row("th", headings));
  for (const item of items.slice(0, shown)) made.append(row("td", cellsOf(item)));
  if (items.length > shown) {
    const onclick = () => made.replaceWith(table(headings, items, cellsOf, Infinity));
    made.append(row("td", [element("button", { onclick }, `Show all ${items.length.toLocaleString("en")}`)]));
  }
  return made;
}

const section = (title, headings, items, cellsOf) => [
  element("h2", {}, title),
  ...(items.length ? [table(headings, items, cellsOf)] : []),
];

function placeOf(node) {
  const port = isSwitch(node) ? null : node.ports.find((each) => each.peer);
  return port ? portLink(port.peer) : (fabric.tiers[node.tier - 1] ?? "");
}

function findingCells(finding) {
  const placeLink = (fault) => (fault.places.length ? linkTo(fault.places[0].node, fault.summary) : fault.summary);
  const [first] = finding.faults;
  const places = finding.faults.length > 1 ? [table([], finding.faults, (fault) => [placeLink(fault)], 3)] : [];
  return [
    marked(finding.severity === "note" ? "" : "faulty", finding.severity),
    element("div", {}, places.length || !first.places.length ? finding.summary : placeLink(first), ...places,
      element("p", {}, first.evidence), element("p", {}, `Do: ${finding.remedy}`)),
  ];
}

const remarks = (title, lines) => (lines.length ? [element("h2", {}, title), ...lines.map((line) => element("p", {}, line))] : []);

function overview() {
  const unnamed = nodes.filter(isUnnamed);
  const gapText = (gap) => (gap.node ? linkTo(gap.node, gap.text) : gap.text);
  return [
    element("p", {}, "Click a switch, or the square of an adapter, for its ports and cables. " +
      "What ibdoctor finds is marked ! and a gap in the walk is marked ?. A hollow square names no host."),
    ...section(counted(fabric.findings.length, "finding"), [], fabric.findings, findingCells),
    ...remarks("Not checked", fabric.skipped),
    ...remarks("Not seen", fabric.unseen),
    ...section(counted(fabric.gaps.length, "gap"), ["Not seen"], fabric.gaps, (gap) => [gapText(gap)]),
    ...section(`${counted(unnamed.length, "adapter names", "adapters name")} no host`, ["Adapter", "Cabled to"], unnamed,
      (node) => [linkTo(node, node.guid), placeOf(node)]),
  ];
}

function details(node) {
  const facts = [fabric.tiers[node.tier - 1] ?? node.kind, node.model, node.guid, node.lid && `LID ${node.lid}`,
    node.firmware && `firmware ${node.firmware}`];
  const cellsOf = (port) => [
    String(port.number),
    port.peer ? portLink(port.peer) : port.gap ? "" : "no link",
    element("span", {}, port.cable?.rate ?? "", port.gap ? marked("gap", ` not seen: ${port.gap.text}`) : "", ...faultsOf(port)),
  ];
  const others = nodes.filter((other) => other !== node && node.host !== null && other.host === node.host);
  return [
    element("button", { onclick: () => choose(null) }, "\u2190 Back"),
    element("h2", {}, node.name),
    element("p", {}, facts.filter(Boolean).join(" \u00b7 ")),
    ...(node.hosts ? [element("p", {}, node.hosts)] : []),
    ...faultsOf(node),
    table(["Port", "Cabled to", "Rate"], node.ports, cellsOf, Infinity),
    ...(others.length ? nodeList("Other adapters of this host", others) : []),
  ];
}

const nodeList = (title, members) => section(title, ["Node", "Where"], members, (node) => [linkTo(node), placeOf(node)]);

function matches() {
  const wanted = search.value.trim().toLowerCase();
  if (!wanted) return null;
  const byLid = nodes.filter((node) => String(node.lid ?? "") === wanted.replace(/^lid\s*/, ""));
  return [...new Set([...byLid, ...nodes.filter((node) => node.words.includes(wanted))])];
}

function choose(node) {
  chosen = node;
  const found = matches();
  panel.replaceChildren(...(node ? details(node) : found ? nodeList(counted(found.length, "match", "matches"), found) : overview()));
  panel.scrollTop = 0;
  highlight("found", found ?? []);
  highlight("chosen", node ? [node] : []);
  highlight("near", node ? node.ports.filter((port) => port.peer).map((port) => port.peer.node) : []);
  (node ?? found?.[0])?.marks[0].scrollIntoView({ block: "nearest" });
  drawWires(node);
}

document.addEventListener("click", (event) => {
  const node = event.target.closest(".adapter, .switch, aside button")?.node;
  if (node) choose(node);
});
document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") choose(null);
  if (event.key === "Enter" && event.target === search) choose(matches()?.[0] ?? null);
});
search.addEventListener("input", () => choose(null));
window.addEventListener("resize", () => drawWires(chosen));

document.getElementById("counts").textContent = [
  fabric.source === "demo" && "SIMULATED",
  fabric.gaps.length && "PARTIAL",
  counted(new Set(nodes.map((node) => node.host).filter(Boolean)).size, "host"),
  counted(nodes.filter((node) => node.kind === "adapter").length, "adapter"),
  counted(nodes.filter(isSwitch).length, "switch", "switches"),
  counted(fabric.cables.length, "cable"),
  fabric.taken_at?.replace(/T(\d\d:\d\d).*/, " $1 UTC"),
].filter(Boolean).join(" \u00b7 ");
drawMap();
choose(null);
