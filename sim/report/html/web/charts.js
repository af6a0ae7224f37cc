// Scales and axes for charts in SVG, and canvases for those with too many marks for it.
"use strict";

// Round values from `least` to `greatest`, about `wanted` of them, and whole numbers all.
function ticks(least, greatest, wanted) {
  const rough = Math.max(1, (greatest - least) / wanted);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
  const first = Math.ceil(least / step);
  return range(Math.floor(greatest / step) - first + 1).map((i) => (first + i) * step);
}

// A function that takes `from` to `to`. Each is [first, last].
const linear = (from, to) => (value) => to[0] + ratio(value - from[0], from[1] - from[0]) * (to[1] - to[0]);

// An SVG chart. `x` and `y` are { title, span, ticks, label, log }, and `marks(xOf, yOf)` gives what is drawn on it.
function chart({ width, height, x, y }, marks) {
  const [left, right, top, bottom] = [y.title ? 66 : 44, width - 16, 12, height - 42];
  const scale = (axis, to) => {
    const warp = axis.log ? Math.log : Number;
    const place = linear(axis.span.map(warp), to);
    return (value) => place(warp(value));
  };
  const [xOf, yOf] = [scale(x, [left, right]), scale(y, [bottom, top])];
  const middle = { "text-anchor": "middle" };
  const axes = svg(
    "g.axis",
    x.ticks.map((value) => [
      svg("line", { x1: xOf(value), x2: xOf(value), y1: top, y2: bottom }),
      svg("text", { x: xOf(value), y: bottom + 17 }, middle, x.label(value)),
    ]),
    y.ticks.map((value) => [
      svg("line", { x1: left, x2: right, y1: yOf(value), y2: yOf(value) }),
      svg("text", { x: left - 7, y: yOf(value) + 4, "text-anchor": "end" }, y.label(value)),
    ]),
    svg("text", { x: (left + right) / 2, y: height - 5 }, middle, x.title),
    svg("text", { transform: `translate(13 ${(top + bottom) / 2}) rotate(-90)` }, middle, y.title),
  );
  const label = [y.title, x.title].filter(Boolean).join(" against ");
  return svg("svg", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": label }, axes, marks(xOf, yOf));
}

// A canvas cannot read CSS variables, so each colour is resolved once for the theme.
const paints = new Map();
function paint(colour) {
  if (!paints.has(colour)) {
    const probe = document.body.appendChild(html("span", { style: { color: colour } }));
    paints.set(colour, getComputedStyle(probe).color);
    probe.remove();
  }
  return paints.get(colour);
}

function repaintCanvases() {
  paints.clear();
  for (const node of document.querySelectorAll("canvas")) node.redraw();
}

// What is drawn on a canvas, in CSS pixels and CSS colours.
class Pen {
  constructor(context, width, height) {
    Object.assign(this, { context, width, height });
    context.font = `11px ${getComputedStyle(document.body).fontFamily}`;
    context.textBaseline = "middle";
  }

  box(colour, x, y, width, height) {
    this.context.fillStyle = paint(colour);
    this.context.fillRect(x, y, width, height);
  }

  frame(colour, x, y, width, height) {
    this.context.strokeStyle = paint(colour);
    this.context.strokeRect(x + 0.5, y + 0.5, width - 1, height - 1);
  }

  text(colour, text, x, y, align = "left") {
    this.context.fillStyle = paint(colour);
    this.context.textAlign = align;
    this.context.fillText(text, x, y);
  }

  // Centred on a box of `colour`, in whichever of black and white shows better, if it fits.
  label(colour, text, x, y, width, height) {
    if (height < 11 || width < 8 || !this.fits(text, width)) return;
    const [red, green, blue] = paint(colour).match(/\d+/g);
    const isLight = 0.299 * red + 0.587 * green + 0.114 * blue > 135;
    this.text(isLight ? "#000c" : "#fff", text, x + width / 2, y + height / 2 + 0.5, "center");
  }

  fits(text, width) {
    return this.context.measureText(text).width + 4 <= width;
  }

  // Labels along the top, and a line down from each.
  cycleAxis(from, to, xOf) {
    for (const cycle of ticks(from, to, (xOf(to) - xOf(from)) / 90)) {
      const x = Math.round(xOf(cycle));
      this.box("var(--rule)", x, 4, 1, this.height);
      if (this.fits(commas(cycle), this.width - x)) this.text("var(--muted)", commas(cycle), x + 4, 9);
    }
  }
}

// A canvas as wide as its parent. `draw(pen)` runs when its size or the theme changes, and on `redraw()`.
// `describe(x, y)` gives the tip for a point.
function canvas({ label, height, draw, describe }, ...parts) {
  const node = html("canvas", { role: "img", "aria-label": label }, parts);
  node.redraw = () => {
    node.style.height = `${height()}px`;
    node.width = Math.round(node.clientWidth * devicePixelRatio);
    node.height = Math.round(node.clientHeight * devicePixelRatio);
    if (node.width === 0) return;
    const context = node.getContext("2d");
    context.scale(devicePixelRatio, devicePixelRatio);
    draw(new Pen(context, node.clientWidth, node.clientHeight));
  };
  node.style.height = `${height()}px`;
  node.onpointermove = (event) => showTip(describe?.(event.offsetX, event.offsetY), event.clientX, event.clientY);
  new ResizeObserver(node.redraw).observe(node);
  return node;
}
