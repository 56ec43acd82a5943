// No script runs while sheets are laid out, and wires are drawn by script. So the map is first given a layout that no
// paper can change, and is kept in one piece. A map too large for that runs over several sheets, without wires.
const SHEET = { width: 690, height: 900 }; // in pixels; it fits A4 and Letter
const SCALES = [1, 0.8, 0.65];
const figure = document.getElementById("figure");
const frame = document.getElementById("frame");

function fitMapToSheet() {
  const scale = SCALES.find((each) => {
    map.style.width = `${Math.floor(SHEET.width / each)}px`;
    return map.offsetHeight * each <= SHEET.height;
  });
  if (!scale) return false;
  // Text is a little wider or narrower in print, which would wrap the cards differently.
  const cards = [...map.querySelectorAll(".switch")];
  const widths = cards.map((each) => each.offsetWidth + 4);
  cards.forEach((each, index) => (each.style.width = `${widths[index]}px`));
  map.style.transform = `scale(${scale})`;
  frame.style.height = `${Math.ceil(map.offsetHeight * scale) + 2}px`;
  return true;
}

function layOutForPaper(chosen) {
  layOutForScreen();
  report.append(Object.assign(reportOf(ON_PAPER), { id: "paper-report" }));
  const fits = fitMapToSheet();
  if (!fits) map.style.width = "";
  figure.className = fits ? "one-sheet" : "many-sheets";
  drawWires(chosen);
}

function layOutForScreen() {
  document.getElementById("paper-report")?.remove();
  figure.className = "";
  for (const each of [frame, map, ...map.querySelectorAll(".switch[style]")]) each.removeAttribute("style");
}
