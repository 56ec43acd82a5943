// The fabric, with references in place of indices. A place is a port, or { node } for a node as a whole.
const fabric = JSON.parse(document.getElementById("data").textContent);
const allNodes = fabric.order.map((index) => fabric.nodes[index]);
const nodes = allNodes.filter((node) => !node.is_inner); // those on the map
const portOf = (node, number) => node.ports.find((port) => port.number === number);
const placeAt = ([index, number]) => portOf(fabric.nodes[index], number) ?? { node: fabric.nodes[index] };

for (const node of allNodes) {
  node.short ??= node.name;
  node.ports = [
    ...(node.free ?? []).map((number) => ({ node, number })),
    ...(node.unexplored ?? []).map((number) => ({ node, number, isUnexplored: true })),
  ];
  node.marks = []; // its card or its squares
}

for (const link of fabric.cables.concat(fabric.inner_links)) {
  const [lower, lowerPort, upper, upperPort] = link.ends;
  link.lower = { node: fabric.nodes[lower], number: lowerPort, link };
  link.upper = { node: fabric.nodes[upper], number: upperPort, link, peer: link.lower };
  link.lower.peer = link.upper;
  for (const end of [link.lower, link.upper]) if (!portOf(end.node, end.number)) end.node.ports.push(end);
}
for (const link of fabric.inner_links) link.isInner = true;

const panels = new Map(fabric.panels.map((each) => [each.id, new Map(each.ports.map((label) => [label.port, label]))]));
for (const node of allNodes) {
  node.ports.sort((a, b) => a.number - b.number);
  for (const port of node.ports) port.panel = panels.get(node.panel)?.get(port.number);
  node.addresses = node.addresses.map(([number, guid, lid, lmc]) => {
    const port = portOf(node, number);
    // A node that did not tell its address may well have a LID.
    const address = { place: port ?? { node }, guid, lid, lids: 1 << (lmc & 7), lacksLid: lid === null && lmc !== null };
    return ((port ?? node).address = address);
  });
}

// Faults and gaps are kept at their port, else at their node.
const holderOf = (place) => (place.number ? place : place.node);
for (const gap of fabric.gaps.filter((each) => each.at)) {
  gap.place = placeAt(gap.at);
  const hidden = fabric.nodes[gap.hides];
  if (hidden) hidden.isUnseen = true;
  for (const holder of [holderOf(gap.place), hidden ?? gap.place.peer]) if (holder) (holder.gaps ??= []).push(gap);
}
for (const finding of fabric.findings) {
  for (const fault of finding.faults) {
    fault.finding = finding;
    const places = fault.places.map((place) => placeAt([place.node, place.port]));
    fault.place = fault.at ? placeAt(fault.at) : places[0];
    for (const holder of new Set(places.map(holderOf))) (holder.faults ??= []).push(fault);
  }
}

const isSwitch = (node) => node.kind === "switch";
const isUnnamed = (node) => node.kind === "adapter" && node.host === null;
const lacksLid = (node) => node.addresses.some((address) => address.lacksLid);
const hasGap = (holder) => Boolean(holder.gaps || holder.isUnexplored);

// The worst of the faults at these ports and nodes, if they have any.
const severityAt = (holders) => ["error", "warning"].find((severity) =>
  holders.some((holder) => holder.faults?.some((fault) => fault.finding.severity === severity)));

function numberAndLabel({ number, panel }) {
  return panel && panel.label !== String(number) ? `${number} (${panel.label})` : String(number);
}
const nameOfPlace = (place) => (place.number ? `${place.node.short} port ${numberAndLabel(place)}` : place.node.short);
