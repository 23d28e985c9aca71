// Numbers as the terminal shows them: three significant digits. An unknown one is "".

export function rounded(value) {
  if (value == null) return "";
  if (value === 0) return "0";
  const magnitude = Math.floor(Math.log10(Math.abs(Number(value.toPrecision(3)))));
  return value.toFixed(Math.min(Math.max(2 - magnitude, 0), 6));
}

/** For ticks, which are round already. */
export function plain(value) {
  return String(Number(value.toPrecision(6)));
}

export function withUnit(value, unit) {
  return value == null ? "" : `${rounded(value)} ${unit}`;
}

function scaled(value, units, digits) {
  if (value == null) return "";
  const power = Math.min(Math.floor(Math.log10(Math.max(value / 0.9995, 1)) / 3), units.length - 1);
  return `${digits(value / 1000 ** power)} ${units[power]}`;
}

export function duration(microseconds, digits = rounded) {
  return scaled(microseconds, ["µs", "ms", "s"], digits);
}

export function prefixed(value, unit, digits = value < 1000 ? plain : rounded) {
  const units = ["", "k", "M", "G", "T", "P", "E"].map((prefix) => prefix + unit);
  return scaled(value, units, digits);
}

export function percentage(percent) {
  return percent == null ? "" : `${percent.toFixed(percent < 9.95 ? 1 : 0)}%`;
}

export function factor(ratio) {
  return ratio == null ? "" : `${rounded(ratio)}×`;
}

export function grouped(count) {
  return count.toLocaleString("en");
}

export function counted(count, noun) {
  return `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;
}

export const kPaperFont = "Helvetica, Arial, sans-serif";
const ruler = document.createElement("canvas").getContext("2d");

/** In a plot, whether that is on this page or in a saved file. */
export function textWidth(text) {
  const widthIn = (family) => {
    ruler.font = `12px ${family}`;
    return ruler.measureText(text).width;
  };
  return Math.max(widthIn(getComputedStyle(document.body).fontFamily), widthIn(kPaperFont));
}

export function widest(texts) {
  return Math.max(...texts.map(textWidth));
}

/** As much of the text as has room. */
export function fitted(text, pixels) {
  let letters = Array.from(text);
  let shown = text;
  for (
    let width = textWidth(text);
    width > pixels && letters.length > 1;
    width = textWidth(shown)
  ) {
    letters = letters.slice(0, Math.max(Math.floor((letters.length * pixels) / width) - 1, 1));
    shown = `${letters.join("")}…`;
  }
  return shown;
}
