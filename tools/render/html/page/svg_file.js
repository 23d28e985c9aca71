// A plot as a file for a paper: light, with its legend, and free of the page's styles.

import { element } from "./dom.js";
import { fitted, kPaperFont, textWidth } from "./format.js";

export const kPaperWidth = 680;
const kLegendLine = 18;

export function svgNode(name, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) node.setAttribute(key, value);
  node.append(...children);
  return node;
}

function paperLegend(series) {
  const group = svgNode("g", { "text-anchor": "start" });
  let x = 4;
  let y = kLegendLine;
  for (const { name, colour, opacity = 1 } of series) {
    const text = fitted(name, kPaperWidth - 40);
    const width = 30 + textWidth(text);
    if (x > 4 && x + width > kPaperWidth) [x, y] = [4, y + kLegendLine];
    group.append(
      svgNode("rect", { x, y: y - 13, width: 10, height: 10, rx: 2, fill: colour, opacity }),
      svgNode("text", { x: x + 15, y: y - 4 }, text),
    );
    x += width;
  }
  return { group, height: series.length > 0 ? y + 4 : 0 };
}

/** Editors and LaTeX's converters know neither CSS variables nor, always, currentColor. */
function resolveColours(root) {
  const paper = getComputedStyle(document.getElementById("paper"));
  for (const node of [root, ...root.querySelectorAll("[fill], [stroke]")]) {
    for (const attribute of ["fill", "stroke"]) {
      const value = node.getAttribute(attribute) ?? "";
      const name = value === "currentColor" ? "--ink" : value.match(/^var\((.*)\)$/)?.[1];
      if (name) node.setAttribute(attribute, paper.getPropertyValue(name).trim());
    }
  }
}

export function saveSvg(plot, series, title) {
  const legend = paperLegend(series);
  const height = legend.height + Number(plot.getAttribute("height"));
  plot.querySelector("style")?.remove();
  const root = svgNode(
    "svg",
    {
      width: kPaperWidth,
      height,
      viewBox: `0 0 ${kPaperWidth} ${height}`,
      fill: "currentColor",
      "font-family": kPaperFont,
      "font-size": 12,
      "text-anchor": "middle",
    },
    svgNode("title", {}, title),
    svgNode("rect", { width: kPaperWidth, height, fill: "var(--card)" }),
    legend.group,
    svgNode("g", { transform: `translate(0,${legend.height})` }, ...plot.childNodes),
  );
  resolveColours(root);
  const text = new XMLSerializer().serializeToString(root);
  const href = URL.createObjectURL(new Blob([text], { type: "image/svg+xml" }));
  const name = title
    .toLowerCase()
    .match(/[a-z0-9]+/g)
    .join("-")
    .slice(0, 100);
  element("a", { href, download: `${name}.svg` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}
