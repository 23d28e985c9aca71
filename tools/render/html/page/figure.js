// A card that holds a plot, with its legend, its tip under the pointer and a button that saves it.

import { kInk } from "./colours.js";
import { button, element, factList, present, swatch } from "./dom.js";
import { kPaperWidth, saveSvg, svgNode } from "./svg_file.js";

const kRedraw = "ridgebench-redraw";
export const kShowCase = "ridgebench-show-case";

/** Draws the figures whose width has changed, or all of them at the width given. */
export function drawFigures(width) {
  for (const canvas of document.querySelectorAll(".canvas")) {
    canvas.dispatchEvent(new CustomEvent(kRedraw, { detail: width }));
  }
}

export function hideTip() {
  document.getElementById("tip").hidden = true;
  document.querySelector(".ring")?.remove();
}

function showTip({ title, subtitle, facts, x, y }, svg, event) {
  const tip = document.getElementById("tip");
  const lines = [element("strong", {}, title), subtitle && element("p.soft", {}, subtitle)];
  tip.replaceChildren(...present([lines, factList(facts)]));
  tip.hidden = false;
  const beside = (at, size, room) => Math.max(8, at + size + 24 < room ? at + 16 : at - size - 16);
  tip.style.left = `${beside(event.clientX, tip.offsetWidth, innerWidth)}px`;
  tip.style.top = `${beside(event.clientY, tip.offsetHeight, innerHeight)}px`;
  if (x === undefined) return;
  const look = { class: "ring", r: 7, fill: "none", stroke: kInk, "stroke-width": 1.5 };
  svg.append(svgNode("circle", { cx: x, cy: y, ...look }));
}

/** A tap only shows the tip. A mouse's click also opens the case in the table. */
function followPointer({ svg, pick }) {
  const point = (event) => {
    const box = svg.getBoundingClientRect();
    const zoom = svg.viewBox.baseVal.width / box.width;
    const picked = pick((event.clientX - box.left) * zoom, (event.clientY - box.top) * zoom);
    hideTip();
    if (picked) showTip(picked, svg, event);
    svg.style.cursor = picked?.index === undefined ? "" : "pointer";
    return picked;
  };
  svg.addEventListener("pointermove", point);
  svg.addEventListener("pointerleave", (event) => event.pointerType === "mouse" && hideTip());
  svg.addEventListener("pointerup", (event) => {
    const index = point(event)?.index;
    if (event.pointerType !== "mouse" || event.button !== 0 || index === undefined) return;
    svg.dispatchEvent(new CustomEvent(kShowCase, { bubbles: true, detail: index }));
  });
}

/**
 * `series()` lists the legend as {name, colour}. `draw(width, isShown)` returns {svg, pick}, and
 * perhaps a `note` for the caption; `pick(x, y)` gives the tip for that place, if there is one.
 * `lead` goes above the plot, `findings` below it, and `subject` into a saved file's name.
 * With `hides`, the legend hides series. `controls(refresh)` makes further controls.
 */
export function figure({ title, subject, lead, findings, caption, series, hides, controls, draw }) {
  const hidden = new Set();
  const isShown = (name) => !hidden.has(name);
  const legend = element("div.row.legend", {});
  const canvas = element("div.canvas", { role: "img", "aria-label": title });
  const footnote = element("figcaption.caption", {}, caption);
  let drawnWidth = 0;

  function paint() {
    const drawn = draw(drawnWidth, isShown);
    followPointer(drawn);
    canvas.replaceChildren(drawn.svg);
    footnote.textContent = present([caption, drawn.note]).join(" ");
  }

  function legendEntry({ name, colour, opacity }) {
    if (!hides) return element("span", {}, swatch(colour, opacity), name);
    const toggle = ({ currentTarget }) => {
      if (!hidden.delete(name)) hidden.add(name);
      currentTarget.setAttribute("aria-pressed", isShown(name));
      paint();
    };
    return button("button", [swatch(colour), name], toggle, { "aria-pressed": true });
  }

  function refresh() {
    hidden.clear();
    legend.replaceChildren(...series().map(legendEntry));
    if (drawnWidth > 0) paint();
  }

  function save() {
    const shown = series().filter(({ name }) => isShown(name));
    saveSvg(draw(kPaperWidth, isShown).svg, shown, `${title}, ${subject}`);
  }

  canvas.addEventListener(kRedraw, ({ detail }) => {
    const width = detail ?? canvas.clientWidth;
    if (width === 0 || width === drawnWidth) return;
    drawnWidth = width;
    paint();
  });
  refresh();
  const head = element(
    "div.row",
    {},
    element("h3.grow", {}, title),
    controls?.(refresh),
    button("button.tool.save", "Save SVG", save),
  );
  return element("figure.card", {}, head, lead, legend, canvas, findings, footnote);
}
