// Arithmetic on lists, and numbers as the page prints them.
"use strict";

const WARP_SIZE = 32;
const SECTOR_BYTES = 32;

const range = (length) => Array.from({ length }, (_, i) => i);
const sum = (items, of = (item) => item) => items.reduce((total, item) => total + of(item), 0);
const most = (items, of = (item) => item) => items.reduce((best, item) => Math.max(best, of(item)), 0);
const clamp = (value, least, greatest) => Math.max(least, Math.min(greatest, value));
const ratio = (part, whole) => (whole ? part / whole : 0);
const volume = ([x, y, z]) => x * y * z;
const hasLane = (mask, lane) => ((mask >>> lane) & 1) === 1;
const lanesOf = (mask) => range(WARP_SIZE).filter((lane) => hasLane(mask, lane));

// The index of the first item that passes `test`, which every later one passes too. The length if none does.
function firstPassing(items, test) {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (test(items[middle])) high = middle;
    else low = middle + 1;
  }
  return low;
}

const commas = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 }).format;
const threeDigits = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 3 }).format;
const compact = new Intl.NumberFormat("en-US", { notation: "compact", maximumSignificantDigits: 3 }).format;
const percent = (pct) => `${pct.toFixed(1)}%`;
const share = (part, whole) => percent(100 * ratio(part, whole));
const hex = (value) => `0x${value.toString(16)}`;
const inWords = (name) => name.replaceAll("_", " ");
const sentences = (...parts) => parts.filter(Boolean).join(" ");
const baseName = (path) => path.split("/").pop();

// "1 warp", "1,024 warps"
function counted(number, noun) {
  return `${commas(number)} ${noun}${number === 1 ? "" : /(ch|ss)$/.test(noun) ? "es" : "s"}`;
}

function scaled(value, step, units) {
  let unit = 0;
  for (; value >= step && unit + 1 < units.length; unit++) value /= step;
  return `${value >= 100 ? commas(value) : threeDigits(value)} ${units[unit]}`;
}
const size = (bytes) => scaled(bytes, 1024, ["B", "KiB", "MiB", "GiB", "TiB"]);
const duration = (nanoseconds) => scaled(nanoseconds, 1000, ["ns", "µs", "ms", "s"]);
const perSecond = (perNanosecond, unit) =>
  scaled(
    perNanosecond * 1e3,
    1000,
    [..."MGTP"].map((p) => `${p}${unit}/s`),
  );

// "256" or "16 × 16"
function shape([x, y, z]) {
  return (z > 1 ? [x, y, z] : y > 1 ? [x, y] : [x]).map(commas).join(" × ");
}
