// The panel shows the chosen node, else what the search found, else how to read the page. `opened` holds the titles
// of the lists that were opened in full.
const FIRST_ROWS = 15;

const row = (tag, cells, properties = {}) => element("tr", properties, cells.map((cell) => element(tag, {}, cell)));
const stateWord = (className, text) => [" ", element("b", { className }, text)];

const troubleAt = (holder, isChosen) => [
  (holder.faults ?? []).map(({ finding, summary, evidence }) => [
    element("p", { className: finding.severity, title: evidence }, `${finding.state}: ${summary}`),
    isChosen && [element("p", {}, evidence), remedyOf(finding)],
  ]),
  (holder.gaps ?? []).map((gap) => element("p", { className: "unseen" }, `not seen: ${gap.text}`)),
];

function whereIs(place) {
  const port = place.number ? place : !isSwitch(place.node) && place.node.ports.find((each) => each.peer);
  return port?.peer ? linkTo(port.peer) : place.number ? "" : fabric.tiers[place.node.tier - 1];
}

function placeRow(place, hasStates) {
  const { node } = place;
  const severity = severityAt(place.number ? [place, node] : [node, ...node.ports]);
  const states = [severity && stateWord(severity, severity), node.isUnseen && stateWord("unseen", "not seen in full"),
    lacksLid(node) && stateWord("no-lid", "no LID")];
  return row("td", [[linkTo(place), hasStates && states], whereIs(place)]);
}

function placeList(title, places, opened, hasStates = true) {
  if (!places.length) return [];
  const holder = element("table", {}, row("th", ["Node", "Where"]));
  const build = (place) => placeRow(place, hasStates);
  return [element("h3", {}, `${title} (${withCommas(places.length)})`),
    shortList({ holder, items: places, build, shown: FIRST_ROWS, key: title, opened })];
}

function overview(opened) {
  return [
    element("h2", { tabIndex: -1 }, "InfiniBand fabric"),
    element("p", {}, "Click a finding, a switch or the square of an adapter for its ports and cables. The page's address " +
      "then leads to that place, and can be passed on."),
    element("p", {}, "Press / to search for a name or a part of one, a host list, a GUID, \u201clid 7\u201d, " +
      "\u201cleaf01 port 3\u201d or a label such as \u201cleaf01 24/1\u201d."),
    element("p", {}, element("button", { onclick: () => figure.scrollIntoView() }, "Go to the map")),
    placeList("Not seen in full", placesOfNodes((node) => node.isUnseen), opened, false),
    placeList("Without a LID", placesOfNodes(lacksLid), opened, false),
    placeList("Adapters that name no host", placesOfNodes(isUnnamed), opened, false),
  ];
}

const describeMatches = (count) => (count ? counted(count, "match", "matches") : "No match");

function results(groups, opened) {
  const count = groups.reduce((sum, group) => sum + group.places.length, 0);
  const doubt = fabric.is_part ? "This page holds only a part of the fabric." : fabric.gaps.length && "Not all of the fabric was seen.";
  return [
    element("h2", { tabIndex: -1 }, describeMatches(count)),
    !count && doubt && element("p", {}, doubt),
    groups.map((group) => placeList(group.title, group.places, opened)),
  ];
}

function describeLids({ lid, lids, lacksLid: hasNone }) {
  if (lid === null) return hasNone ? element("b", { className: "no-lid" }, "no LID") : "LID not known";
  return lids > 1 ? `LIDs ${lid}\u2013${lid + lids - 1}` : `LID ${lid}`;
}

// A row for the port, and one below it for what else there is to say.
function portRows(port, isChosen) {
  const farEnd = port.peer ? linkTo(port.peer) : hasGap(port) ? element("b", { className: "unseen" }, "not seen") : "no link";
  const farAddress = port.peer && (port.peer.address ?? port.peer.node.address);
  const states = [port.link?.isInner && " (inside the switch)", farAddress?.lacksLid && stateWord("no-lid", "no LID"),
    port.peer?.node.isUnseen && stateWord("unseen", "not seen in full")];
  const more = [
    port.address && element("p", {}, describeLids(port.address), port.address.guid && ` \u00b7 port GUID ${port.address.guid}`),
    troubleAt(port, isChosen),
  ].flat(Infinity).filter(Boolean);
  const made = element("tbody", { tabIndex: -1 },
    row("td", [linkTo(port, numberAndLabel(port), { tabIndex: -1 }), [farEnd, states], port.link?.rate]),
    more.length && element("tr", {}, element("td", {}), element("td", { colSpan: 2 }, more)));
  if (isChosen) made.setAttribute("aria-current", "true");
  return made;
}

function details(place, opened) {
  const { node } = place;
  const facts = [fabric.tiers[node.tier - 1] ?? node.kind, node.model, node.guid, node.firmware && `firmware ${node.firmware}`];
  const others = placesOfNodes((other) => other !== node && node.host !== null && other.host === node.host);
  return [
    element("h2", { tabIndex: -1 }, node.name),
    element("p", {}, dotted(facts), node.address && [" \u00b7 ", describeLids(node.address)]),
    node.description && node.description !== node.name && element("p", {}, `It calls itself ${node.description}`),
    node.hosts && element("p", {}, node.hosts),
    troubleAt(node, true),
    element("table", { className: "ports" }, element("thead", {}, row("th", ["Port", "Cabled to", "Rate"])),
      node.ports.map((port) => portRows(port, port === place))),
    fabric.is_part && isSwitch(node) && element("p", {}, "Ports outside this part of the fabric are left out."),
    placeList("Other adapters of this host", others, opened),
  ];
}
