// What one warp is doing in one cycle: its instruction, its lanes, its waiting paths and its accesses.
"use strict";

const stepPanel = (() => {
  const CONTEXT = 2; // Instructions shown on each side.
  const maskText = (mask) => `0x${mask.toString(16).padStart(8, "0")}`;

  function status({ step, reason, from, to }, cycle) {
    const progress = reason !== "selected" && `, cycle ${commas(cycle - from + 1)} of ${commas(to - from)}`;
    const before =
      reason === "selected" &&
      step.cycle > step.from &&
      `, after ${counted(step.cycle - step.from, "cycle")} of waiting`;
    return html(
      "p",
      html("b", { id: "reason" }, stallLabel(reason)),
      html("span.muted", ` ${terms.get(reason)}`, progress, before),
    );
  }

  function listing(launch, pc) {
    const { code, sources } = launch.profile;
    if (!code[pc]) return null;
    const first = clamp(pc - CONTEXT, 0, Math.max(0, code.length - 2 * CONTEXT - 1));
    const rows = code
      .slice(first, first + 2 * CONTEXT + 1)
      .map(({ text }, i) =>
        html(
          "div.line",
          { class: first + i === pc && "related" },
          html("span.place", `${first + i}`),
          html("span.text.clipped", { id: first + i === pc && "instruction" }, coloured(text)),
        ),
      );
    const place = { file: sources[code[pc].source]?.file, line: code[pc].line };
    const text = sourceText(launch, place.file, place.line)?.trim() ?? "";
    return html(
      "section",
      html("div", rows),
      place.file && html("code.quote.clipped", placeLink(launch, place), "  ", coloured(text)),
    );
  }

  function mask({ active, enabled }) {
    const guarded = lanesOf(active).length - lanesOf(enabled).length;
    return html(
      "section",
      { id: "mask" },
      html(
        "div.row",
        html("h3", `${lanesOf(enabled).length} of ${WARP_SIZE} `, term("lane", "lanes")),
        html("code.muted", maskText(enabled)),
        guarded > 0 && note(`${guarded} fail the `, term("predicate")),
      ),
      laneRow((lane) => hasLane(enabled, lane) && "var(--good)", active),
    );
  }

  function path([pc, lanes, reason]) {
    return html(
      "section.path",
      note("A ", term("path"), ` of ${counted(lanesOf(lanes).length, "lane")} at instruction ${pc} ${reason}`),
      laneRow((lane) => hasLane(lanes, lane) && "var(--series-3)"),
    );
  }

  return (launch, recording, { row, cycle }) => {
    const state = recording.stateAt(row, cycle);
    const where = note(glossed(`Slot ${row.slot} of SM ${recording.sm}, on scheduler ${row.scheduler}`));
    if (!state) return [html("div", html("h2", "No warp"), where), html("p", "This slot is empty in this cycle.")];
    const { step } = state;
    const accesses = state.reason === "selected" ? (step.accesses ?? []) : [];
    return [
      html("div", html("h2", `Warp ${step.warp.warp} of block ${coordinates(step.warp.block, launch.grid)}`), where),
      status(state, cycle),
      listing(launch, step.pc),
      step.issued && mask(step),
      recording
        .pathsDuring(row, step)
        .filter(([, lanes]) => (lanes & step.active) === 0)
        .map(path),
      accessPictures(accesses, recording.code[step.pc]),
    ];
  };
})();
