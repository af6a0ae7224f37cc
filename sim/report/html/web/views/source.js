// Source beside the instructions that it became, with what each line cost.
"use strict";
{
  const SUMMED = [
    "executions",
    "lanes",
    "requests",
    "sectors",
    "ideal_sectors",
    "bank_conflicts",
    "divergent_branches",
  ];

  // The figures of several instructions together. Null if none of them ran or was waited for.
  function figuresOf(instructions) {
    const figures = Object.fromEntries(SUMMED.map((name) => [name, sum(instructions, (each) => each[name] ?? 0)]));
    figures.sectorRequests = sum(instructions, (each) => (each.sectors ? each.requests : 0));
    figures.stalls = {};
    for (const [reason, cycles] of instructions.flatMap((each) => Object.entries(each.stalls ?? {}))) {
      figures.stalls[reason] = (figures.stalls[reason] ?? 0) + cycles;
    }
    figures.warpCycles = stallTotal(figures.stalls);
    return figures.executions + figures.warpCycles > 0 ? figures : null;
  }

  // The lines of the ISA, and those of each file. Each knows the other kind's lines that go with it.
  function linesOf({ code, sources }) {
    const files = sources.map(
      ({ lines }, file) => new Map(lines.map(([place, text]) => [place, { file, place, text, code: [] }])),
    );
    const isa = code.map((instruction, place) => {
      const line = { place, text: instruction.text, instruction, figures: figuresOf([instruction]) };
      const file = files[instruction.source];
      if (!file || !instruction.line) return line;
      if (!file.has(instruction.line))
        file.set(instruction.line, { file: instruction.source, place: instruction.line, text: "", code: [] });
      line.source = file.get(instruction.line);
      line.source.code.push(line);
      return line;
    });
    const sorted = files.map((file) => [...file.values()].sort((a, b) => a.place - b.place));
    for (const line of sorted.flat()) line.figures = figuresOf(line.code.map((each) => each.instruction));
    for (const lines of sorted) {
      for (const [i, line] of lines.entries()) line.resumed = line.place > lines[i - 1]?.place + 1;
    }
    return { isa, files: sorted };
  }

  const activeLanes = (figures) => ratio(figures.lanes, figures.executions);
  const perRequest = (figures, name) => threeDigits(figures[name] / figures.sectorRequests);
  const flagged = (isBad, text) => html("span", { class: isBad && "bad" }, text);

  function columnsFor(launch, lines) {
    const greatest = most(lines, (line) => line.figures?.warpCycles ?? 0);
    const used = (name) => launch.profile.code.some((instruction) => instruction[name]);
    return [
      used("wavefronts") && {
        title: term("bank_conflict", "Conflicts"),
        width: 52,
        of: (figures) => figures.bank_conflicts > 0 && flagged(true, compact(figures.bank_conflicts)),
      },
      used("sectors") && {
        title: term("sectors_per_request", "Sectors"),
        width: 44,
        of: (figures) =>
          figures.sectors > 0 && flagged(figures.sectors > 1.5 * figures.ideal_sectors, perRequest(figures, "sectors")),
      },
      { title: term("executions", "Runs"), width: 44, of: (figures) => compact(figures.executions) },
      {
        title: term("active_lanes", "Lanes"),
        width: 36,
        of: (figures) =>
          figures.executions > 0 && flagged(activeLanes(figures) < 0.75 * WARP_SIZE, threeDigits(activeLanes(figures))),
      },
      isTimed(launch) && {
        title: term("stall", "Stalls"),
        width: 42,
        of: (figures) => share(figures.warpCycles, launch.warp_cycles),
      },
      isTimed(launch) && { title: "", width: 60, of: (figures) => stallBar(figures.stalls, greatest) },
    ].filter(Boolean);
  }

  // `pc` is the line's costliest instruction.
  function describe(launch, title, { text, figures, code }, pc) {
    const heading = html("div.row", html("h2", title), html("code", coloured(text.trim())), watchLink(launch, pc));
    if (!figures) return [heading, note("Nothing ran here.")];
    const [touched, needed] = [perRequest(figures, "sectors"), perRequest(figures, "ideal_sectors")];
    const facts = sentences(
      `Warps ran ${code?.length > 1 ? `its ${code.length} instructions` : "it"}`,
      `${counted(figures.executions, "time")} in all, with ${threeDigits(activeLanes(figures))} lanes active.`,
      figures.divergent_branches > 0 && `It split a warp ${counted(figures.divergent_branches, "time")}.`,
      figures.sectors > 0 && `A request touched ${touched} sectors, and needed ${needed}.`,
      figures.bank_conflicts > 0 && `It had ${counted(figures.bank_conflicts, "bank conflict")}.`,
      figures.warpCycles > 0 &&
        `Warps spent ${share(figures.warpCycles, launch.warp_cycles)} of their time waiting to issue it:`,
    );
    const reasons = stallsByRank(figures.stalls).slice(0, 6);
    const entries = reasons.map(([reason, n]) => [
      stallColour(reason),
      [term(reason, reason), ` ${share(n, figures.warpCycles)}`],
    ]);
    return [heading, html("p", glossed(facts)), legend(entries)];
  }

  const cost = (line) => line.figures?.warpCycles || line.figures?.executions || 0;
  const byCost = (lines) => lines.filter(cost).sort((a, b) => cost(b) - cost(a));

  function render(launch, where) {
    const { sources } = launch.profile;
    const { isa, files } = linesOf(launch.profile);
    const left = new Listing("source", "Source", columnsFor(launch, files.flat()), select);
    const right = new Listing("isa", "Instruction", columnsFor(launch, isa), select);
    const fileBar = html("div.row");
    const detail = html("section.card", {
      id: "line",
      "aria-live": "polite",
      style: { gap: "4px", "min-height": "106px" },
    });

    function showFile(file, current) {
      const options = sources.map((source, index) => [index, baseName(source.file)]);
      const choose = (index) => {
        select(byCost(files[index])[0] ?? files[index][0]);
        fileBar.querySelector("select").focus();
      };
      const name = options.length > 1 ? chooser("File", options, file, choose) : html("h2", options[0][1]);
      refill(
        fileBar,
        name,
        sources[file].lines.length === 0 && note("This file was not on the machine that ran the kernel."),
      );
      left.show(files[file], [current], current);
    }

    // `line` is of either kind.
    function select(line) {
      const source = line.instruction ? line.source : line;
      if (source) showFile(source.file, source);
      else left.show(left.lines, [], null);
      const instruction = line.instruction ? line : (byCost(line.code)[0] ?? line.code[0]);
      right.show(isa, source?.code ?? [line], instruction);
      const title = line.instruction
        ? `Instruction ${line.place}`
        : `${baseName(sources[line.file].file)}:${line.place}`;
      refill(detail, describe(launch, title, line, instruction?.place));
    }

    const hasSource = files.some((file) => file.length > 0);
    const hottest = byCost(hasSource ? files.flat() : isa);
    let rank = -1;
    const step = (by) => () => {
      rank = clamp(rank + by, 0, hottest.length - 1);
      if (hottest.length > 0) select(hottest[rank]);
    };
    viewKeys = { n: step(1), p: step(-1) };

    const file = files[sources.findIndex((source) => source.file === where.file)];
    if (hasSource) showFile(0);
    const blamed = isa[launch.advice?.find((each) => "pc" in each)?.pc];
    select(file?.find((line) => line.place === Number(where.line)) ?? blamed?.source ?? blamed ?? hottest[0] ?? isa[0]);

    const isaBar = html(
      "div.row",
      html("h2", term("isa", "ISA")),
      note(
        counted(isa.length, "instruction"),
        !hasSource && ". To see the source beside them, compile with -lineinfo.",
      ),
    );
    return [
      html(
        "div.panes",
        { class: hasSource && "both" },
        hasSource && html("section.card.pane", fileBar, left.node),
        html("section.card.pane", isaBar, right.node),
      ),
      detail,
    ];
  }

  const keyHints = { "n p": "lines by cost", "↑ ↓": "move in a pane" };
  views.push({ id: "source", title: "Source", needs: [needsProfile], keyHints, render });
}
