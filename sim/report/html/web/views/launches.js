// A whole program: its kernels by weight, and its launches by stream and time.
"use strict";
{
  const STREAM_HEIGHT = 24;
  const MOST_STREAMS = 32;
  const [LEFT, TOP] = [70, 22];

  const heaviestOf = (kernel) => launchNumbered(kernel.heaviest);
  const rankOf = (kernel) => data.kernels.findIndex((each) => heaviestOf(each).kernel === kernel);
  const kernelColour = (kernel) => seriesColour(Math.max(0, rankOf(kernel)));
  const linkTo = (launch) => html("a", { href: address("summary", launch), tip: launch.signature }, launch.name);
  const named = (launch) => [swatch(kernelColour(launch.kernel)), linkTo(launch)];
  const isPartial = () => data.launches.length < report.total.launches;
  const timed = () => report.total.cycles > 0;
  const cycles = () => ({
    title: term("cycles", "Cycles"),
    kind: "number",
    of: (item) => (isTimed(item) ? commas(item.cycles) : "–"),
  });
  const instructions = () => ({
    title: term("warp_instructions", "Warp instructions"),
    kind: "number",
    of: (item) => commas(item.warp_instructions),
  });

  function kernels() {
    const total = weightOf(report.total);
    const columns = [
      { title: "Kernel", kind: "clipped", of: (kernel) => named(heaviestOf(kernel)) },
      { title: "Launches", kind: "number", of: (kernel) => commas(kernel.launches) },
      { title: "Share", kind: "number", of: (kernel) => share(weightOf(kernel), total) },
      {
        title: "",
        of: (kernel) =>
          bar({ fraction: ratio(weightOf(kernel), total), colour: kernelColour(heaviestOf(kernel).kernel) }),
      },
      timed() && cycles(),
      instructions(),
      timed() && { title: "Its heaviest launch", kind: "number", of: (kernel) => heaviestOf(kernel).limit?.title },
    ];
    return card("Kernels", fill(table(columns.filter(Boolean), data.kernels), [{ id: "kernels" }]));
  }

  // Each process under `exec` has a clock of its own, so this shows those launches that share one with `current`.
  function streams(current) {
    const launches = data.launches.filter((launch) => isTimed(launch) && launch.process === current.process);
    if (launches.length === 0) return null;
    const rows = [...new Set(launches.map((launch) => launch.stream))].sort((a, b) => a - b).slice(0, MOST_STREAMS);
    const origin = Math.min(...launches.map((each) => each.start_cycle));
    const span = [0, most(launches, (each) => each.start_cycle + each.cycles) - origin];
    let boxes = [];

    function draw(pen) {
      const xOf = linear(span, [LEFT, pen.width]);
      pen.cycleAxis(...span, xOf);
      for (const [row, stream] of rows.entries()) {
        pen.text("var(--muted)", `Stream ${stream}`, 0, TOP + (row + 0.45) * STREAM_HEIGHT);
      }
      boxes = launches
        .filter((launch) => rows.includes(launch.stream))
        .map((launch) => {
          const [x, y] = [xOf(launch.start_cycle - origin), TOP + rows.indexOf(launch.stream) * STREAM_HEIGHT];
          const width = Math.max(1, xOf(launch.start_cycle - origin + launch.cycles) - x - 1);
          pen.box(kernelColour(launch.kernel), x, y, width, STREAM_HEIGHT - 4);
          pen.label(kernelColour(launch.kernel), launch.name, x, y, width, STREAM_HEIGHT - 4);
          return { launch, x, y, width };
        });
    }
    const at = (x, y) =>
      boxes.find((box) => x >= box.x - 1 && x <= box.x + box.width + 1 && y >= box.y && y < box.y + STREAM_HEIGHT)
        ?.launch;
    const caption = (launch) => launch && `Launch ${launch.index}: ${launch.name}\n${counted(launch.cycles, "cycle")}`;
    const open = (launch) => launch && goTo("summary", launch);
    const height = () => TOP + rows.length * STREAM_HEIGHT;
    const picture = canvas(
      { label: "Launches by stream and cycle", height, draw, describe: (x, y) => caption(at(x, y)) },
      { onclick: (event) => open(at(event.offsetX, event.offsetY)) },
    );
    return card(
      [term("stream", "Streams"), " over time"],
      note("In cycles from the start of the first launch.", isPartial() && " Only those listed below are drawn."),
      picture,
    );
  }

  function list() {
    const columns = [
      { title: "Launch", of: (launch) => `${launch.index}` },
      { title: "Kernel", kind: "clipped", of: named },
      { title: term("grid", "Grid"), kind: "number", of: (launch) => shape(launch.grid) },
      { title: term("block", "Block"), kind: "number", of: (launch) => shape(launch.block) },
      timed() && cycles(),
      instructions(),
      timed() && {
        title: term("achieved_pct", "Occupancy"),
        kind: "number",
        of: (launch) => (isTimed(launch) ? percent(launch.occupancy.achieved_pct) : "–"),
      },
      timed() && { title: term("stall", "Stalls"), of: (launch) => stallBar(launch.stalls) },
      { title: term("recorded", "Recorded"), kind: "number", of: (launch) => launch.recorded && "✓" },
    ];
    return card(
      "Launches",
      isPartial() &&
        note(`This page keeps ${data.launches.length}: each kernel's heaviest, and the earliest. --json has them all.`),
      fill(table(columns.filter(Boolean), data.launches), [{ id: "launches" }]),
    );
  }

  function render(launch) {
    const { total } = report;
    const [top] = data.kernels;
    const topShare = timed()
      ? `${share(top.cycles, total.cycles)} of the cycles`
      : `${share(top.warp_instructions, total.warp_instructions)} of the instructions`;
    const topLimit = heaviestOf(top).limit;
    const verdict = html(
      "section.card.verdict",
      html("h2", counted(total.launches, "launch"), timed() && ` in ${counted(total.cycles, "cycle")}`),
      html(
        "p",
        linkTo(heaviestOf(top)),
        ` takes ${topShare}. `,
        topLimit && glossed(`${topLimit.title}. ${topLimit.text}`),
      ),
    );
    return [verdict, kernels(), streams(launch), list()];
  }

  views.push({ id: "launches", title: "Launches", shown: () => data.launches.length > 1, render });
}
