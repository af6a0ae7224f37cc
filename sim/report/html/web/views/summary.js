// What limits a launch, what to do about it, and its main figures.
"use strict";
{
  const MOST_STALL_ROWS = 7;
  const UNJUDGED = { title: "Cut short", text: "Nothing can be said of what limits it." };

  function verdict(launch) {
    const untimed = { title: "Run with no timing", text: `Run ${timingCure()} to see what limits this kernel.` };
    const { title, text } = launch.limit ?? ("cycles" in launch ? UNJUDGED : untimed);
    return html(
      "section.card.verdict",
      html("h2", { id: "limit" }, title),
      html("p", glossed(text)),
      !launch.finished && html("p.warn", "This launch did not finish, so its figures are partial."),
    );
  }

  function tiles(launch) {
    const { occupancy, counters } = launch;
    const lanes = ratio(launch.thread_instructions, launch.warp_instructions).toFixed(1);
    const always = [
      tile(
        "warp_instructions",
        term("warp_instructions", "Warp instructions"),
        commas(launch.warp_instructions),
        `${compact(launch.thread_instructions)} by threads`,
      ),
      tile("active_lanes", term("active_lanes", "Active lanes"), lanes, `of ${WARP_SIZE}, on average`),
    ];
    if (!isTimed(launch)) {
      const possible = percent(occupancy.theoretical_pct);
      return [always, tile("occupancy", term("theoretical_pct", "Occupancy"), possible, "at most")];
    }
    const dramBytes = counters.dram_read_bytes + counters.dram_write_bytes;
    return [
      tile("cycles", term("cycles", "Cycles"), commas(launch.cycles), [
        `${duration(launch.nanoseconds)}; ${commas(launch.launch_cycles)} are `,
        term("launch_cycles", "fixed"),
      ]),
      always,
      tile("ipc", term("ipc", "IPC"), threeDigits(launch.ipc), `of a peak ${commas(launch.peak.ipc)}`),
      tile(
        "occupancy",
        term("achieved_pct", "Occupancy"),
        percent(occupancy.achieved_pct),
        `${percent(occupancy.theoretical_pct)} possible`,
      ),
      tile("dram", term("dram", "DRAM traffic"), size(dramBytes), perSecond(dramBytes / launch.nanoseconds, "B")),
    ];
  }

  const worth = ({ speedup, simulated }) => `worth ${simulated ? "" : "up to "}${speedup.toFixed(2)}×`;

  function finding(launch, advice) {
    const text = sourceText(launch, advice.file, advice.line) ?? launch.profile?.code[advice.pc]?.text;
    const gain = advice.explained && html("span.pill.good", worth(advice.explained));
    return html(
      "section.card.advice",
      html(
        "div.row",
        html("h2.warn", glossed(advice.title)),
        advice.line > 0 && html("span.mono", placeLink(launch, advice)),
        gain,
        watchLink(launch, advice.pc),
      ),
      text && html("code.quote.clipped", coloured(text.trim())),
      html("p", glossed(advice.evidence), advice.explained && ` ${advice.explained.text}`),
      html("p", html("b", "Try: "), glossed(advice.cure)),
    );
  }

  // A short word is an abbreviation: "L2 writes".
  const unitName = (unit) => inWords(unit).replace(/^\w{1,4}\b/, (letters) => letters.toUpperCase());

  function utilization(launch) {
    const units = Object.entries(launch.utilization)
      .filter(([, pct]) => pct >= 0.05)
      .sort((a, b) => b[1] - a[1]);
    const row = ([unit, pct]) => ({
      label: term(`unit.${unit}`, unitName(unit)),
      aside: terms.get(`unit.${unit}`),
      fraction: pct / 100,
      colour: unit === launch.limit.kind ? "var(--series-1)" : "var(--series-0)",
      figure: percent(pct),
    });
    return card(
      "How busy each unit was",
      note("As a share of its peak rate, leaving out the fixed cost of the launch."),
      meters(units.map(row)),
    );
  }

  function stalls(launch) {
    const ranked = stallsByRank(launch.stalls).filter(([reason], i) => i < MOST_STALL_ROWS || reason === "selected");
    const row = ([reason, cycles]) => ({
      label: stallLabel(reason),
      aside: terms.get(reason),
      fraction: cycles / launch.warp_cycles,
      colour: stallColour(reason),
      figure: html("span", { id: `stall-${reason}` }, share(cycles, launch.warp_cycles)),
    });
    const intro = note(glossed("Each cycle of each resident warp has one reason. Only selected does work."));
    return card("Where the warps' time went", intro, meters(ranked.map(row)));
  }

  function hotLines(launch) {
    const greatest = most(launch.lines, (line) => stallTotal(line.stalls));
    const columns = [
      { title: "Line", kind: "mono", of: (line) => placeLink(launch, line) },
      {
        title: "Source",
        kind: "clipped",
        of: ({ file, line }) => html("code", coloured(sourceText(launch, file, line)?.trim() ?? "")),
      },
      {
        title: term("warp_cycles", "Warp-cycles"),
        kind: "number",
        of: (line) => share(stallTotal(line.stalls), launch.warp_cycles),
      },
      { title: "", of: (line) => stallBar(line.stalls, greatest) },
      {
        title: "Mostly",
        of: (line) =>
          html(
            "span.number",
            stallsByRank(line.stalls)
              .slice(0, 1)
              .map(([reason]) => stallLabel(reason)),
          ),
      },
    ];
    return card("Lines where warps wait most", table(columns, launch.lines.slice(0, 6)));
  }

  function render(launch) {
    const advice = launch.advice ?? [];
    return [
      verdict(launch),
      advice.length > 0 &&
        html(
          "div.columns",
          advice.map((each) => finding(launch, each)),
        ),
      html("div.tiles", tiles(launch)),
      isTimed(launch) && html("div.columns", launch.utilization && utilization(launch), stalls(launch)),
      launch.lines?.length > 0 && hotLines(launch),
      [launch.code_reason, ...report.notes].filter(Boolean).map((text) => note(`Note: ${text}`)),
    ];
  }

  views.push({ id: "summary", title: "Summary", render });
}
