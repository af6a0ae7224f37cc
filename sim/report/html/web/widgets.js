// The small parts that views are made of.
"use strict";

// A word that explains itself.
function term(name, label = inWords(name)) {
  return terms.has(name) ? html("span.term", { tip: terms.get(name), tabindex: 0 }, label) : label;
}

// Prose, in which the first use of each term explains itself.
function glossed(text) {
  const seen = new Set();
  return text.split(/(\w+ (?:memory|conflicts?)|\w+)/).map((words) => {
    const name = words.toLowerCase().replace(" ", "_");
    const known = [name, name.replace(/s$/, "")].find((form) => data.vocabulary.includes(form));
    if (!known || seen.has(known)) return words;
    seen.add(known);
    return term(known, words);
  });
}

const card = (title, ...parts) => html("section.card", html("h2", title), parts);
const note = (...parts) => html("p.muted.small", parts);
const swatch = (colour) => html("span.swatch", { style: { background: colour } });
const seriesColour = (index) => `var(--series-${index % 6})`;
const legend = (entries) =>
  html(
    "div.row.legend",
    entries.map(([colour, label]) => html("span", swatch(colour), label)),
  );

function tile(id, label, figure, detail) {
  return html("div.card", html("span.muted.small", label), html("span.figure", { id }, figure), note(detail));
}

// `pieces` are { fraction, colour }.
function bar(...pieces) {
  const piece = ({ fraction, colour }) =>
    html("span", { style: { width: `${100 * clamp(fraction, 0, 1)}%`, background: colour ?? "" } });
  return html("span.bar", pieces.map(piece));
}

// A bar to each row of { label, aside, fraction, colour, figure }.
function meters(rows) {
  return html(
    "div.meters",
    rows.map((row) => [
      html("span", row.label, html("span.aside", row.aside)),
      bar(row),
      html("span.number", row.figure),
    ]),
  );
}

// `columns` are { title, of, kind }: `of` gives an item's cell, and `kind` is its class.
function table(columns, items) {
  const heading = (column) => html("th", { scope: "col", class: column.kind === "number" && "number" }, column.title);
  const row = (item) =>
    html(
      "tr",
      columns.map((column) => html("td", { class: column.kind }, column.of(item))),
    );
  const head = html("thead", html("tr", columns.map(heading)));
  return html("div.scrolls", html("table", head, html("tbody", items.map(row))));
}

// A list to choose from, of [value, label].
function chooser(label, options, current, choose) {
  const option = ([value, text]) => html("option", { selected: value === current && "" }, text);
  const onchange = (event) => choose(options[event.target.selectedIndex][0]);
  return html("select", { "aria-label": label, onchange }, options.map(option));
}

const stallColour = (reason) => `var(--stall-${reason}, var(--stall-misc))`;
const stallLabel = (reason) => [swatch(stallColour(reason)), term(reason, reason)];
const stallTotal = (stalls) => sum(Object.values(stalls ?? {}));
const stallsByRank = (stalls) =>
  Object.entries(stalls ?? {})
    .filter(([, n]) => n > 0)
    .sort((a, b) => b[1] - a[1]);

// Warp-cycles by reason. The bar is full at `whole`.
function stallBar(stalls, whole = stallTotal(stalls)) {
  const ranked = stallsByRank(stalls);
  const pieces = ranked.map(([reason, cycles]) => ({ fraction: cycles / whole, colour: stallColour(reason) }));
  const lines = ranked.slice(0, 5).map(([reason, n]) => `${share(n, stallTotal(stalls))} ${terms.get(reason)}`);
  return fill(bar(...pieces), [{ tip: lines.join("\n") }]);
}

const TOKENS = {
  comment: /\/\/.*/,
  keyword:
    /(?<!\.)\b(?:__\w+__|if|else|for|while|do|return|break|continue|const|void|int|float|double|unsigned|auto)\b/,
  literal: /(?<![.:])\b(?:0x[\da-f]+|\d[\d.]*f?)\b/,
};
const ANY_TOKEN = new RegExp(Array.from(Object.values(TOKENS), (token) => `(${token.source})`).join("|"));
const LONGEST_LINE = 400;

// A line of source or of ISA, lightly coloured. Splitting gives plain text, and then a group for each kind of token.
function coloured(text) {
  const kinds = [null, ...Object.keys(TOKENS)];
  const parts = text.slice(0, LONGEST_LINE).split(ANY_TOKEN);
  return parts.map((part, i) => {
    const kind = kinds[i % kinds.length];
    return part && kind ? html(`span.${kind}`, part) : part;
  });
}

// A link to the timeline at an instruction, if a recorded warp issued it.
function watchLink(launch, pc) {
  const issues = (warp) => warp.steps.some(([, at, active]) => at === pc && active !== 0);
  if (!launch.profile?.recording?.warps.some(issues)) return null;
  return html("a.small", { href: address("timeline", launch, { pc }) }, "Watch it run");
}

// "file.cu:12", as a link to the source view if that has the launch's code.
function placeLink(launch, { file, line }) {
  const place = `${baseName(file)}:${line}`;
  return launch?.recorded ? html("a", { href: address("source", launch, { file, line }) }, place) : place;
}
