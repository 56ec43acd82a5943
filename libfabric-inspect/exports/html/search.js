// The search takes what `ibwalk show` takes, and also parts of names and of GUIDs, host lists and models.
const FEW_GUIDS = 5;
const keyOf = (text) => text.trim().replace(/\s+/g, " ").toLowerCase();

for (const node of allNodes) {
  const whole = [node.name, node.description].filter(Boolean).map(keyOf);
  const within = whole.map((name) => /^mf0;([^;:]+)/.exec(name)?.[1]);
  // A GUID that stands in for a name is no name: any digits would match it.
  const isName = (name) => name && name !== node.guid;
  node.mainName = [keyOf(node.host ?? node.short)].find(isName) ?? "";
  node.names = [...new Set([node.mainName, ...whole, ...within].filter(isName))];
  node.guids = [node.guid, node.system_guid, ...node.addresses.map((address) => address.guid)].filter(Boolean);
}
const searched = nodes.concat(allNodes.filter((node) => node.is_inner));
const placesOfNodes = (test) => searched.filter(test).map((node) => ({ node }));

// "n1" is "n1.example.org", but "10" is not "10.0.0.1".
function isSameHost(a, b) {
  const [shorter, longer] = a.length < b.length ? [a, b] : [b, a];
  return a === b || (longer.startsWith(`${shorter}.`) && /[^\d.]/.test(longer));
}

const isCalled = (node, text) => node.names.includes(text) || (node.host !== null && isSameHost(node.mainName, text));

// Best first: a whole word of the host's or the switch's name, its end or its start, any part of it, and last the rest
// of the description, which thousands of nodes may share.
function byPartOfName(text) {
  const rankOf = ({ mainName, names }) => {
    if (!mainName.includes(text)) return names.some((name) => name.includes(text)) ? 3 : null;
    if (mainName.split(/[^a-z\d]+/).includes(text)) return 0;
    return mainName.endsWith(text) || mainName.startsWith(text) ? 1 : 2;
  };
  const ranks = [[], [], [], []];
  for (const node of searched) ranks[rankOf(node)]?.push({ node });
  return ranks.flat();
}

// Whether a name fits one item of a host list, such as "rack[1-2]n[01-16,20]". The list is never expanded.
function fitsPattern(name, pattern) {
  const [, before, ranges, after] = /^([^[]*)\[([\d,-]+)\](.*)$/.exec(pattern) ?? [];
  if (!ranges) return name === pattern;
  const digits = name.startsWith(before) ? /^\d{0,18}/.exec(name.slice(before.length))[0] : "";
  return [...digits].some((_, last) => {
    const number = digits.slice(0, last + 1);
    const isWithin = ([from, to = from]) =>
      +from <= +number && +number <= +to && String(+number).padStart(from.length, "0") === number;
    return ranges.split(",").some((range) => isWithin(range.split("-"))) &&
      fitsPattern(name.slice(before.length + number.length), after);
  });
}

function byHostList(text) {
  if (!/[[,]/.test(text)) return [];
  const patterns = text.match(/(?:\[[^\]]*\]|[^, ])+/g) ?? [];
  const fits = (name) => patterns.some((pattern) => fitsPattern(name, pattern));
  return placesOfNodes(({ mainName }) => fits(mainName) || (mainName.includes(".") && fits(mainName.split(".")[0])));
}

const placesOfAddresses = (test) => searched.flatMap((node) => node.addresses.filter(test).map((each) => each.place));

function byLid(text) {
  const number = /^(?:lid[ :=-]*)?(\d+|0x[\da-f]+)$/.exec(text)?.[1];
  return number ? placesOfAddresses(({ lid, lids }) => lid !== null && lid <= +number && +number < lid + lids) : [];
}

// "0x0002c90300001000", "2c90300001000", "0002:c903:0000:1000" and ibnetdiscover's "S-0002c90300001000".
const digitsOfGuid = (text) => /^(?:[shr]-)?(?:0x)?([\da-f]{1,16}|[\da-f]{4}(?::[\da-f]{4}){1,3})$/.exec(text)?.[1].replaceAll(":", "");

function byGuid(text) {
  const digits = digitsOfGuid(text);
  const guid = digits ? `0x${digits.padStart(16, "0")}` : text;
  const owners = placesOfNodes((node) => node.guid === guid || node.guid.startsWith(`${guid}#`));
  const found = owners.concat(placesOfAddresses((each) => each.guid === guid && !each.place.node.guid.startsWith(guid)));
  return found.length ? found : placesOfNodes((node) => node.system_guid === guid);
}

function byPartOfGuid(text) {
  const digits = digitsOfGuid(text);
  const part = text.startsWith("0x") ? `0x${digits}` : digits;
  return digits?.length >= 3 ? placesOfNodes((node) => node.guids.some((guid) => guid.includes(part) || guid.endsWith(digits))) : [];
}

// The numbers of "1/24/1", "ib1/24/1", "24/1" or "sw24p1", with slashes between them.
function parseLabel(text) {
  const numbers = /^(?:(?:ib)?\d+(?:\/\d+){1,3}|sw\d+p\d+(?:s\d+)?)$/.test(text) ? text.match(/\d+/g) : null;
  return numbers?.map(Number).join("/");
}

// By its number, or by a label in any spelling.
function findPort(node, text) {
  if (/^\d+$/.test(text)) return portOf(node, +text);
  const label = parseLabel(text);
  const rankOf = (port) => port.panel.spellings.indexOf(label);
  const fitting = node.ports.filter((port) => port.panel && rankOf(port) >= 0);
  return fitting.sort((a, b) => rankOf(a) - rankOf(b))[0] ?? node.ports.find((port) => port.panel?.label.toLowerCase() === text);
}

function exactNodes(text) {
  const named = placesOfNodes((node) => isCalled(node, text));
  return named.length ? named : byLid(text).concat(byGuid(text));
}

// "leaf01 port 3", "leaf01 port 47 (1/24/1)", "leaf01:3" and "leaf01 24/1". A label alone is that port of every switch.
function byPort(text) {
  const [, name, mark, port] = /^(.*?)( port | ?:| |^(?:port )?)([^ :]+)(?: \([^()]*\))?$/.exec(text) ?? [];
  if (!port || !(parseLabel(port) || (name && mark !== " "))) return [];
  const exact = name ? exactNodes(name) : placesOfNodes(isSwitch);
  return (exact.length ? exact : byPartOfName(name)).map(({ node }) => findPort(node, port)).filter(Boolean);
}

// What the text names exactly.
function exactPlaces(typed) {
  const found = exactNodes(keyOf(typed));
  return found.length ? found : byPort(keyOf(typed));
}

// The groups of matches, names first, as { title, places }. Each node is in one.
function find(typed) {
  const text = keyOf(typed);
  const groups = {
    "By name": placesOfNodes((node) => isCalled(node, text)).concat(byPartOfName(text), byHostList(text)),
    "By port": byPort(text),
    "By LID": byLid(text),
    "By GUID": byGuid(text),
    "By model": placesOfNodes((node) => node.model?.toLowerCase().includes(text)),
  };
  // Most GUIDs of a fabric share most of their digits, and would bury what was meant.
  const byDigits = byPartOfGuid(text);
  if (byDigits.length <= FEW_GUIDS || Object.values(groups).every((places) => !places.length)) groups["By part of a GUID"] = byDigits;
  const seen = new Set();
  const isFirst = ({ node }) => !seen.has(node) && seen.add(node);
  return Object.entries(groups).map(([title, places]) => ({ title, places: places.filter(isFirst) }))
    .filter((group) => group.places.length);
}
