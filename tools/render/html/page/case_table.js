// Every case, a page at a time, to sort, filter and open.

import { allFacts, distinct, partsOf } from "./cases.js";
import { colourOf } from "./colours.js";
import { button, element, factList, menu, present, swatch } from "./dom.js";
import { grouped, percentage, rounded } from "./format.js";
import { cellsOf, meter, tableOf } from "./tables.js";

const kPageRows = 50;

function commandOf(device, one) {
  return `ridgebench run ${one.name}${device.flags}`;
}

function copyButton(text) {
  async function copy(event) {
    event.stopPropagation();
    const self = event.currentTarget;
    try {
      await navigator.clipboard.writeText(text);
      self.textContent = "Copied";
      setTimeout(() => self.replaceChildren("Copy"), 1500);
    } catch {
      // Browsers keep the clipboard from pages that come over plain HTTP.
      prompt("Copy this command:", text);
    }
  }
  return button("button.tool", "Copy", copy, { title: text });
}

function caseCell(one) {
  const badge = (kind, text) => element(`span.badge.${kind}`, {}, text);
  return [
    element("strong", {}, one.op),
    ` ${partsOf(one).sizes.join(", ")} `,
    element("span.phone", {}, `${partsOf(one).modes.join(" ")} `),
    one.label && element("span.soft", {}, one.label),
    one.status !== "ok" && badge(one.status === "unsupported" ? "soft" : "fault", one.status),
    one.above_peak && badge("caution", "above peak"),
    one.marks?.split(", ").map((mark) => mark && badge("caution", mark)),
  ];
}

function columnsOf(device) {
  const figure = (key, title, style = ".number.minor", format = rounded) =>
    device.has(key) && { key, title, style, cell: (one) => format(one[key]) };
  const text = (key, title, style, cell) => device.has(key) && { key, title, style, cell };
  const modes = (one) => partsOf(one).modes.join(" ");
  const bound = (one) => one.bound && [swatch(colourOf(one.bound)), one.bound];
  return present([
    text("name", "Case", ".wraps", caseCell),
    text("precision", "Mode", ".mode.minor", modes),
    device.cases.some((one) => one.count > 1) && figure("count", "Calls", undefined, grouped),
    figure("time_us", "Time µs", ".number"),
    figure("interval_percent", "±", undefined, percentage),
    figure("best_us", "Tuned µs"),
    device.isEstimate && figure("floor_us", "Floor µs", ".number"),
    figure("tflops", "TFLOP/s"),
    figure("gb_per_s", "GB/s"),
    figure("bus_gb_per_s", "Bus GB/s", ".number.minor.extra"),
    figure("gflops_per_watt", "GFLOP/J"),
    figure("intensity", "FLOP/B", ".number.minor.extra"),
    text("bound", "Bound", ".minor", bound),
    figure("percent", "Roofline", ".number", meter),
    figure("recoverable_us", "To gain µs", ".number.minor.extra"),
    text("algorithm", "Algorithm", ".clipped.minor.extra", (one) => one.algorithm),
    { title: "Run", style: ".tool.minor", cell: (one) => copyButton(commandOf(device, one)) },
  ]);
}

/** Unknown values come last in either direction. Numbers within texts count as numbers. */
function sortedBy(cases, key, sign) {
  const isKnown = (one) => one[key] != null && one[key] !== "";
  const sortable = (value) =>
    typeof value === "string" ? value.replace(/\d+/g, (digits) => digits.padStart(12, "0")) : value;
  const keyed = cases.filter(isKnown).map((one) => [sortable(one[key]), one]);
  keyed.sort(([a], [b]) => sign * (Number(a > b) - Number(a < b)));
  return [...keyed.map(([, one]) => one), ...cases.filter((one) => !isKnown(one))];
}

/** A word such as "n:16" must be a whole field of the name, so it does not find n:160. */
function wordTest(word) {
  if (/^\w+:\d+$/.test(word)) return (one) => `${one.name}/`.includes(`/${word}/`);
  const keys = ["name", "label", "algorithm", "reason", "marks", "above_peak"];
  return (one) => keys.some((key) => one[key]?.toLowerCase().includes(word));
}

function detailsRow(device, one, span) {
  const command = commandOf(device, one);
  const line = element("div.row", {}, element("code.reproducer", {}, command), copyButton(command));
  return element("tr.details", {}, element("td", { colspan: span }, line, factList(allFacts(one))));
}

/** Returns the card, and `show(index)`, which turns to that case and opens it. */
export function caseTable(device) {
  const columns = columnsOf(device);
  const wanted = new Map();
  const body = element("tbody", {});
  const place = element("span.caption.grow", { "aria-live": "polite" });
  const earlier = button("button.tool", "Previous", () => turnTo(first - kPageRows));
  const later = button("button.tool", "Next", () => turnTo(first + kPageRows));
  const search = element("input.grow", {
    type: "search",
    placeholder: "Filter, as in: conv backward n:16",
    "aria-label": "Filter cases",
    oninput: filter,
  });
  let ordered = device.cases;
  let shown = ordered;
  let first = 0;

  function rowOf(one) {
    const toggle = () => {
      const opens = row.getAttribute("aria-expanded") !== "true";
      row.setAttribute("aria-expanded", opens);
      if (opens) row.after(detailsRow(device, one, columns.length));
      else row.nextSibling.remove();
    };
    const onkeydown = (event) => event.target === row && event.key === "Enter" && toggle();
    const attributes = { tabindex: 0, "aria-expanded": false, onclick: toggle, onkeydown };
    const row = element("tr.case", attributes, cellsOf(columns, one));
    return row;
  }

  function turnTo(row) {
    first = row;
    const page = shown.slice(first, first + kPageRows);
    body.replaceChildren(...page.map(rowOf));
    const range = `${grouped(first + 1)} to ${grouped(first + page.length)}`;
    place.textContent =
      page.length > 0 ? `${range} of ${grouped(shown.length)}` : "No case matches";
    earlier.disabled = first === 0;
    later.disabled = first + kPageRows >= shown.length;
  }

  function filter() {
    const tests = (search.value.toLowerCase().match(/\S+/g) ?? []).map(wordTest);
    for (const [key, value] of wanted) if (value) tests.push((one) => one[key] === value);
    shown = ordered.filter((one) => tests.every((test) => test(one)));
    turnTo(0);
  }

  function headOf({ key, title, style }) {
    const sort = () => {
      const was = head.getAttribute("aria-sort");
      const falls = was ? was === "ascending" : style.includes("number");
      for (const other of heads) other.removeAttribute("aria-sort");
      head.setAttribute("aria-sort", falls ? "descending" : "ascending");
      ordered = sortedBy(device.cases, key, falls ? -1 : 1);
      filter();
    };
    const head = element(`th${style}`, {}, key ? button("button", title, sort) : title);
    return head;
  }

  function menuOf(key) {
    const values = distinct(device.cases, key);
    const options = [["", `Any ${key}`], ...values.map((value) => [value, value])];
    const choose = (value) => {
      wanted.set(key, value);
      filter();
    };
    return values.length > 1 && menu(key, options, choose);
  }

  const heads = columns.map(headOf);
  const menus = present(["op", "precision", "bound", "status"].map(menuOf));

  function show(index) {
    const one = device.cases[index];
    if (!shown.includes(one)) {
      for (const control of [search, ...menus]) control.value = "";
      wanted.clear();
      filter();
    }
    const position = shown.indexOf(one);
    turnTo(position - (position % kPageRows));
    const row = body.children[position % kPageRows];
    row.click();
    row.scrollIntoView({ block: "center" });
    row.focus({ preventScroll: true });
  }

  turnTo(0);
  const card = element(
    "div.card.long",
    {},
    element("div.row.tool", {}, search, menus),
    tableOf(heads, body),
    element("div.row", {}, place, device.cases.length > kPageRows && [earlier, later]),
  );
  return { card, show };
}
