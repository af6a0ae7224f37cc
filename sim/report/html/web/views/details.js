// Every figure of a launch and every parameter of the GPU, with its meaning.
"use strict";
{
  // Those of an object within are named "outer.inner". Lists of objects belong to other views.
  function flattened(fields, prefix = "") {
    return Object.entries(fields).flatMap(([name, value]) => {
      if (value?.constructor === Object) return flattened(value, `${prefix}${name}.`);
      const isPlain = Array.isArray(value) ? value.length > 0 && typeof value[0] !== "object" : value !== "";
      return isPlain ? [[prefix + name, value]] : [];
    });
  }

  const meaningOf = (name) => terms.get(name) ?? terms.get(name.replace(/^occupancy\./, "")) ?? "";
  const printed = (value) =>
    Number.isInteger(value) ? commas(value) : Array.isArray(value) ? value.join(", ") : `${value}`;
  const COLUMNS = [
    { title: "Name", kind: "mono", of: ([name]) => name },
    { title: "Value", kind: "value", of: ([, value]) => printed(value) },
    { title: "Meaning", kind: "muted", of: ([name]) => meaningOf(name) },
  ];

  function render(launch) {
    const { recorded, counters = {}, stalls = {}, utilization, limit, name, signature, index, ...rest } = launch;
    const { version, gpu, changes, mode, config } = report;
    const groups = [
      ["Counters", flattened(counters)],
      ["Stall reasons, in warp-cycles", flattened(stalls)],
      ["The launch", flattened(rest)],
      ["The run", flattened({ version, gpu, changes, mode })],
      ["The GPU's parameters", flattened(config)],
    ];
    const results = html("div.stack", { id: "details" });
    function filter(text) {
      const matches = ([key]) => `${key} ${meaningOf(key)}`.toLowerCase().includes(text.trim().toLowerCase());
      const found = groups.map(([title, rows]) => [title, rows.filter(matches)]).filter(([, rows]) => rows.length > 0);
      refill(
        results,
        found.map(([title, rows]) => card(title, table(COLUMNS, rows))),
        found.length === 0 && note("Nothing matches."),
      );
    }
    const field = { type: "search", placeholder: "Filter by name or meaning", "aria-label": "Filter" };
    const search = html("input", field, { oninput: () => filter(search.value) });
    viewKeys = { "/": () => search.focus() };
    filter("");
    return [search, results];
  }

  views.push({ id: "details", title: "Details", keyHints: { "/": "filter" }, render });
}
