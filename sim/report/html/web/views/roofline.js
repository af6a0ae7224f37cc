// A launch's rate of arithmetic against its arithmetic for each byte, under the roofs that the GPU sets.
"use strict";
{
  const LEVELS = { dram: "DRAM", l2: "L2", l1: "L1" };
  const RADII = { dram: 10, l2: 7, l1: 4.5 }; // So that dots which coincide all show.
  const GUIDE = [
    "Each dot is this launch, placed by its traffic at one level of memory.",
    "A dot near its sloping roof is limited by that memory. Reusing data moves it right, where the roof is higher.",
    "Near the flat roof, arithmetic is the limit. If every dot is far below, the warps are waiting, or are too few.",
  ];
  const levelColour = (level) => seriesColour(1 + Object.keys(LEVELS).indexOf(level));

  // The kinds of work that the launch did, most first. Instructions serve for a kernel that only has integers.
  function kindsOf(launch) {
    const { flops, peak_flops_per_cycle: peaks } = launch.profile.roofline;
    const kinds = Object.keys(flops).map((id) => ({
      id,
      name: id === "tensor" ? "Tensor" : id.toUpperCase(),
      unit: "FLOP",
      done: flops[id],
      peak: peaks[id],
    }));
    const instructions = {
      id: "instructions",
      name: "Instructions",
      unit: "OP",
      done: launch.thread_instructions,
      peak: launch.peak.ipc * WARP_SIZE,
    };
    return [...kinds.filter((kind) => kind.done > 0).sort((a, b) => b.done / b.peak - a.done / a.peak), instructions];
  }

  // Rates are by the nanosecond.
  function measure(launch, kind) {
    const { bytes, peak_bytes_per_cycle: peaks } = launch.profile.roofline;
    const gigahertz = launch.cycles / launch.nanoseconds;
    const peak = kind.peak * gigahertz;
    const levels = Object.entries(LEVELS).map(([id, name]) => {
      const [bandwidth, intensity] = [peaks[id] * gigahertz, ratio(kind.done, bytes[id])];
      return { id, name, bandwidth, intensity, roof: Math.min(peak, bandwidth * intensity) };
    });
    return { peak, rate: kind.done / launch.nanoseconds, levels, used: levels.filter((level) => level.intensity > 0) };
  }

  // A logarithmic axis that holds the values with room to spare.
  function decades(values, label) {
    const span = [Math.min(...values) / 2, Math.max(...values) * 2];
    const [low, high] = [Math.ceil(Math.log10(span[0])), Math.floor(Math.log10(span[1]))];
    return { log: true, span, ticks: range(high - low + 1).map((i) => 10 ** (low + i)), label };
  }

  function plot(kind, { peak, rate, levels, used }) {
    const ridges = levels.map((level) => peak / level.bandwidth);
    const intensities = [...ridges.flatMap((ridge) => [ridge / 8, ridge * 3]), ...used.map((level) => level.intensity)];
    const x = { title: `${kind.unit}s for each byte`, ...decades(intensities, threeDigits) };
    const y = {
      title: `${kind.unit}s a second`,
      ...decades([rate, peak / 50, peak], (value) => perSecond(value, "").replace("/s", "")),
    };

    const roof = (level, xOf, yOf) => {
      const start = Math.max(x.span[0], y.span[0] / level.bandwidth);
      const [x1, y1, x2, y2] = [xOf(start), yOf(start * level.bandwidth), xOf(peak / level.bandwidth), yOf(peak)];
      const along = `translate(${x2} ${y2}) rotate(${(Math.atan2(y2 - y1, x2 - x1) * 180) / Math.PI})`;
      const style = { fill: levelColour(level.id) };
      return [
        svg("line", { x1, y1, x2, y2, stroke: levelColour(level.id), "stroke-width": 2 }),
        svg(
          "text",
          { transform: along, x: -40, y: -5, "text-anchor": "end", style },
          `${level.name} ${perSecond(level.bandwidth, "B")}`,
        ),
      ];
    };
    const point = (level, xOf, yOf) => {
      const [cx, cy, colour] = [xOf(level.intensity), yOf(rate), levelColour(level.id)];
      const text = `${level.name}: ${share(rate, level.roof)} of its roof`;
      return [
        svg("line", { x1: cx, x2: cx, y1: cy, y2: yOf(level.roof), stroke: colour, "stroke-dasharray": "3 4" }),
        svg("circle.point", { cx, cy, r: RADII[level.id], fill: colour, tip: text, tabindex: 0 }),
      ];
    };
    return chart({ width: 860, height: 520, x, y }, (xOf, yOf) => [
      levels.map((level) => roof(level, xOf, yOf)),
      svg("line.curve", { x1: xOf(Math.min(...ridges)), x2: xOf(x.span[1]), y1: yOf(peak), y2: yOf(peak) }),
      svg(
        "text",
        { x: xOf(x.span[1]) - 6, y: yOf(peak) - 7, "text-anchor": "end" },
        `${kind.name} ${perSecond(peak, kind.unit)}`,
      ),
      used.map((level) => point(level, xOf, yOf)),
    ]);
  }

  function figures(kind, { rate, used }) {
    const columns = [
      { title: "Level", of: (level) => [swatch(levelColour(level.id)), term(level.id, level.name)] },
      { title: term("intensity", `${kind.unit}s a byte`), kind: "number", of: (level) => threeDigits(level.intensity) },
      { title: "Roof", kind: "number", of: (level) => perSecond(level.roof, kind.unit) },
      { title: "Reached", kind: "number", of: (level) => share(rate, level.roof) },
    ];
    return used.length > 0 ? table(columns, used) : note("This launch moved no data, so only the flat roof limits it.");
  }

  function render(launch, where) {
    const kinds = kindsOf(launch);
    const kind = kinds.find(({ id }) => id === where.kind) ?? kinds[0];
    const measured = measure(launch, kind);
    const button = ({ id, name }) => {
      const onclick = () => goTo("roofline", launch, { kind: id });
      return html("button", { id: `kind-${id}`, "aria-pressed": `${id === kind.id}`, onclick }, name);
    };
    const picture = html("div.scrolls", fill(plot(kind, measured), [{ style: { "min-width": "620px" } }]));
    const reading = card(
      [
        html("span", { id: "rate" }, perSecond(measured.rate, kind.unit)),
        `, ${share(measured.rate, measured.peak)} of the peak`,
      ],
      kinds.length > 1 && html("div.joined", kinds.map(button)),
      figures(kind, measured),
      GUIDE.map((text) => html("p.muted", glossed(text))),
      kind.id === "instructions" && html("p.muted", "An OP here is one instruction of one thread, of any kind."),
    );
    return html("div.beside", card(term("roofline", "Roofline"), picture), reading);
  }

  const needsWork = (launch) => (launch.thread_instructions > 0 ? null : "This launch ran no instructions.");
  views.push({ id: "roofline", title: "Roofline", needs: [needsTiming, needsProfile, needsWork], render });
}
