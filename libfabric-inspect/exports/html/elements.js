// What the report, the map and the panel are built from.
const withCommas = (count) => count.toLocaleString("en");
const counted = (count, one, many = `${one}s`) => `${withCommas(count)} ${count === 1 ? one : many}`;
const dotted = (parts) => parts.filter(Boolean).join(" \u00b7 ");

// Strings among the children become text, never markup. A child may be an array, or nothing.
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  for (const child of children.flat(Infinity)) if (child) made.append(child);
  return made;
}

// A view is what the address holds: { node, port, search }, each of them optional text.
const addressOf = (view) => `#${new URLSearchParams(Object.entries(view).filter(([, value]) => value))}`;
const viewOf = (place) => ({ node: place.node.guid, port: place.number });

const placeText = (place) =>
  [place.node.short, place.number && [" ", element("span", { className: "port" }, `port ${numberAndLabel(place)}`)]];

function linkTo(place, text = placeText(place), properties = {}) {
  return element("a", { href: addressOf(viewOf(place)), title: place.node.name, place, ...properties }, text);
}

// Puts the first `shown` items into `holder`, and below it a button for the rest. `opened` is the set of the keys
// whose button was pressed.
function shortList({ holder, items, build, shown, key, opened }) {
  const add = (some) => some.forEach((item) => holder.append(build(item)));
  const isWhole = opened.has(key) || items.length <= shown + 1;
  add(isWhole ? items : items.slice(0, shown));
  if (isWhole) return holder;
  const onclick = () => {
    const last = holder.lastElementChild;
    opened.add(key);
    add(items.slice(shown));
    more.remove();
    last.nextElementSibling.querySelector("a")?.focus({ preventScroll: true });
  };
  const more = element("p", { className: "more" }, `and ${withCommas(items.length - shown)} more `,
    element("button", { onclick }, "Show all"));
  return [holder, more];
}
