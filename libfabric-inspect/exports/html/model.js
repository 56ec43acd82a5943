// The fabric, with references in place of indices.
const fabric = JSON.parse(document.getElementById("data").textContent);
const nodes = fabric.order.map((index) => fabric.nodes[index]).filter((node) => node.kind !== "aggregation");
for (const node of fabric.nodes) {
  node.ports = (node.free ?? []).map((number) => ({ number }));
  node.lid = node.addresses[0]?.[2];
  node.marks = [];
  node.faults = []; // of the node as a whole
  node.words = `${node.name} ${node.guid} ${node.model ?? ""}`.toLowerCase();
}
for (const cable of fabric.cables) {
  const [lower, lowerPort, upper, upperPort] = cable.ends;
  cable.lower = { node: fabric.nodes[lower], number: lowerPort, cable };
  cable.upper = { node: fabric.nodes[upper], number: upperPort, cable, peer: cable.lower };
  cable.lower.peer = cable.upper;
  for (const end of [cable.lower, cable.upper]) end.node.ports.push(end);
}
for (const gap of fabric.gaps.filter((each) => each.at)) {
  const [index, number] = gap.at;
  gap.node = fabric.nodes[index];
  const port = gap.node.ports.find((each) => each.number === number);
  if (port) port.gap = gap;
  else gap.node.ports.push({ number, gap });
}
for (const finding of fabric.findings) {
  for (const fault of finding.faults) {
    fault.finding = finding;
    for (const place of fault.places) {
      const node = (place.node = fabric.nodes[place.node]);
      const marked = node.ports.find((each) => each.number === place.port) ?? node;
      (marked.faults ??= []).push(fault);
    }
  }
}
for (const node of nodes) node.ports.sort((a, b) => a.number - b.number);

const isSwitch = (node) => node.kind === "switch";
const isUnnamed = (node) => node.kind === "adapter" && node.host === null;
const isFaulty = (portOrNode) => Boolean(portOrNode.faults?.length);
const counted = (count, one, many = `${one}s`) => `${count.toLocaleString("en")} ${count === 1 ? one : many}`;

// Strings among the children become text, never markup.
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}
