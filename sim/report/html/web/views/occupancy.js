// How many warps fit on an SM, what stops more, and how that would change.
"use strict";
{
  const CURVES = {
    block_size: { title: "Threads in a block", label: commas, unit: 32 },
    registers: { title: "Registers a thread", label: commas, unit: 1 },
    shared_bytes: { title: "Shared memory a block", label: size, unit: 1024 },
  };

  function verdict(launch) {
    const { occupancy } = launch;
    const room = occupancy.blocks_per_sm * report.config["sm.count"];
    const text = sentences(
      `An SM holds ${counted(occupancy.blocks_per_sm, "block")} of this kernel at once,`,
      `which is ${counted(occupancy.warps_per_sm, "warp")}.`,
      isTimed(launch) && `The occupancy achieved was ${percent(occupancy.achieved_pct)}.`,
      volume(launch.grid) < room &&
        `The grid has ${counted(volume(launch.grid), "block")}, and the GPU has room for ${commas(room)}.`,
    );
    const title = `${percent(occupancy.theoretical_pct)} possible, limited by ${inWords(occupancy.limiter)}`;
    return html("section.card.verdict", html("h2", { id: "limiter" }, title), html("p", glossed(text)));
  }

  function limits(launch) {
    const { block_limits: room, limiter } = launch.occupancy;
    const needs = {
      warps: `${commas(Math.ceil(volume(launch.block) / WARP_SIZE))} a block`,
      registers: `${launch.registers_per_thread} a thread`,
      shared_memory: `${size(launch.shared_bytes_per_block)} a block`,
    };
    const row = ([resource, blocks]) => ({
      label: term(`block_limits.${resource}`, inWords(resource)),
      aside: needs[resource],
      fraction: blocks / room.blocks,
      colour: resource === limiter ? "var(--series-1)" : "var(--series-0)",
      figure: counted(blocks, "block"),
    });
    return card(
      "What each resource has room for",
      note("The least of these decides."),
      meters(Object.entries(room).map(row)),
    );
  }

  function slots({ occupancy }) {
    const [schedulers, each] = [report.config["sm.sub_cores"], report.config["sm.warps_per_sub_core"]];
    const blockOf = (slot) => Math.floor(slot / (occupancy.warps_per_sm / occupancy.blocks_per_sm));
    const cell = (slot) =>
      slot < occupancy.warps_per_sm
        ? html("span", { tip: `A warp of block ${blockOf(slot)}`, style: { background: seriesColour(blockOf(slot)) } })
        : html("span", { tip: "An empty slot" });
    const layout = { "grid-template-rows": `repeat(${schedulers}, auto)`, "grid-auto-flow": "column" };
    return card(
      "One SM, when full",
      note(glossed(`Its ${schedulers * each} warp slots: a row for each scheduler, and a colour for each block.`)),
      html("div.slots", { style: layout }, range(schedulers * each).map(cell)),
    );
  }

  // A point holds until the next.
  function curve(launch, name) {
    const { title, label, unit } = CURVES[name];
    const { current, points } = launch.profile.occupancy[name];
    const last = Math.max(current, points.at(-1)[0]);
    const stride = 2 ** Math.ceil(Math.log2(Math.max(unit, last / 4)));
    const x = { title, span: [0, last], ticks: range(Math.floor(last / stride) + 1).map((i) => i * stride), label };
    const y = { span: [0, 100], ticks: [0, 25, 50, 75, 100], label: (pct) => `${pct}%` };
    const steps = points.map(([from, pct], i) => ({ from, to: points[i + 1]?.[0] ?? last, pct }));
    const marks = (xOf, yOf) => [
      svg("path.curve", { d: `M${steps.map(({ from, to, pct }) => `${xOf(from)},${yOf(pct)}H${xOf(to)}`).join("L")}` }),
      steps.map(({ from, to, pct }) => {
        const box = { x: xOf(from), y: yOf(100), width: Math.max(4, xOf(to) - xOf(from)), height: yOf(0) - yOf(100) };
        return svg("rect.probe", box, { tip: `From ${label(from)}: ${percent(pct)}` });
      }),
      svg(
        "circle.point",
        { cx: xOf(current), cy: yOf(launch.occupancy.theoretical_pct), r: 6, fill: "var(--series-1)" },
        { tabindex: 0, tip: `This launch: ${label(current)}, ${percent(launch.occupancy.theoretical_pct)}` },
      ),
    ];
    return chart({ width: 420, height: 250, x, y }, marks);
  }

  function curves(launch) {
    const lack = needsProfile(launch);
    return card(
      "If one thing changed",
      note(lack ?? "The occupancy that would be possible, with all else the same. The dot is this launch."),
      !lack &&
        html(
          "div.columns",
          Object.keys(CURVES).map((name) => curve(launch, name)),
        ),
    );
  }

  const render = (launch) => [verdict(launch), html("div.columns", limits(launch), slots(launch)), curves(launch)];
  views.push({ id: "occupancy", title: "Occupancy", render });
}
