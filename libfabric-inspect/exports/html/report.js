// What stands on top: the verdict, what it rests on, and the findings.
const report = document.getElementById("report");
const openedInReport = new Set();
const ON_SCREEN = { findings: 10, faults: 3, remarks: 5, isOpen: false };
const ON_PAPER = { findings: Infinity, faults: 40, remarks: 40, isOpen: true };

function drawHeading() {
  const hosts = new Set(nodes.map((node) => node.host).filter(Boolean));
  const tags = [fabric.source === "demo" && "Simulated", fabric.is_part && "Only a part of the fabric",
    (fabric.gaps.length || fabric.unseen.length) && "Not all was seen"];
  const counts = [
    counted(hosts.size, "host"),
    counted(nodes.filter((node) => node.kind === "adapter").length, "adapter"),
    counted(nodes.filter(isSwitch).length, "switch", "switches"),
    counted(fabric.cables.length, "cable"),
  ];
  const tone = { clean: "clean", unknown: "unseen" }[fabric.verdict] ?? fabric.findings[0]?.severity;
  document.getElementById("heading").append(
    element("h1", { className: tone }, fabric.headline),
    element("p", { id: "source" }, tags.filter(Boolean).map((tag) => [element("b", { className: "tag" }, tag), " "]),
      fabric.basis.map((fact, index) => [index && " \u00b7 ", element("span", {}, fact)])),
    element("p", { id: "counts" }, dotted(counts)));
}

const remedyOf = (finding) => element("p", { className: "remedy" }, element("b", {}, "Do: "), finding.remedy);
const textOrLink = (place, text) => (place ? linkTo(place, text) : text);

function bullets(key, items, shown, contentOf) {
  const build = (item) => element("li", {}, contentOf(item));
  return shortList({ holder: element("ul", {}), items, build, shown, key, opened: openedInReport });
}

// The evidence comes once where all the faults have the same.
function findingRow(finding, limits) {
  const { faults, count, severity } = finding;
  const isOne = count === 1;
  const haveOneEvidence = faults.every((fault) => fault.evidence === faults[0].evidence);
  const faultLine = (fault) => [textOrLink(fault.place, fault.summary), !haveOneEvidence && `; ${fault.evidence}`];
  return element("article", {},
    element("b", { className: severity }, severity),
    element("div", {},
      element("h3", {}, textOrLink(isOne && faults[0].place, finding.summary), " ", element("small", {}, `[${finding.check}]`)),
      haveOneEvidence && element("p", {}, faults[0].evidence),
      !isOne && bullets(finding, faults, severity === "note" ? ON_SCREEN.faults : limits.faults, faultLine),
      count > faults.length && element("p", {}, `This page holds ${withCommas(faults.length)} of the ${withCommas(count)}; ibdoctor -v lists all.`),
      remedyOf(finding)));
}

function findingList(key, findings, limits) {
  const build = (finding) => findingRow(finding, limits);
  return shortList({ holder: element("div", {}), items: findings, build, shown: limits.findings, key, opened: openedInReport });
}

function remarks(title, items, limits, contentOf = (line) => line) {
  return items.length && element("div", { className: "remarks" }, element("b", {}, title),
    element("div", {}, bullets(title, items, limits.remarks, contentOf)));
}

function reportOf(limits) {
  const notes = fabric.findings.filter((finding) => finding.severity === "note");
  return element("div", {},
    findingList("faults", fabric.findings.filter((finding) => finding.severity !== "note"), limits),
    remarks("Not seen", fabric.unseen, limits),
    remarks("Gaps", fabric.gaps, limits, (gap) => textOrLink(gap.place, gap.text)),
    remarks("Not checked", fabric.skipped, limits),
    remarks("Ignore file", fabric.ignored, limits),
    notes.length && element("details", { open: limits.isOpen },
      element("summary", {}, counted(notes.length, "note")), findingList("notes", notes, limits)));
}
