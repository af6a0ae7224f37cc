// Blocks over SMs and time, where waves and tails show.
"use strict";
{
  const [LEFT, TOP] = [56, 20];
  const MAP_HEIGHT = 400;
  const ROW_HEIGHT = 18;

  // Each SM's spans. A span's wave is how many blocks came before it in its row.
  function spansBySm({ sm_count: count, spans }) {
    const bySm = range(count).map(() => []);
    const before = new Map();
    for (const [sm, row, start, end, first, blocks] of spans.toSorted((a, b) => a[2] - b[2])) {
      const wave = before.get(`${sm} ${row}`) ?? 0;
      before.set(`${sm} ${row}`, wave + 1);
      bySm[sm].push({ sm, row, start, end, first, blocks, wave });
    }
    return bySm;
  }

  function caption(launch, span) {
    if (!span) return null;
    const more = span.blocks > 1 ? ` and the next ${commas(span.blocks - 1)} in its place` : "";
    return (
      `Block ${coordinates(span.first, launch.grid)}${more}, on SM ${span.sm}\n` +
      `Cycles ${commas(span.start)} to ${commas(span.end)}`
    );
  }

  const cycleScale = (launch, width) => linear([0, launch.cycles], [LEFT, width]);

  // The number of resident blocks in each of `columns` equal slices of the launch.
  function residents(launch, spans, columns) {
    const changes = new Int32Array(columns + 1);
    const column = (cycle) => clamp(Math.round((cycle / launch.cycles) * columns), 0, columns);
    for (const { start, end } of spans) {
      changes[column(start)]++;
      changes[column(end)]--;
    }
    let count = 0;
    return changes.map((change) => (count += change));
  }

  function fullness(launch, spans) {
    const room = launch.occupancy.blocks_per_sm * launch.profile.blocks.sm_count;
    let counts = [];
    function draw(pen) {
      const yOf = linear([0, room], [pen.height - 6, TOP + 4]);
      pen.cycleAxis(0, launch.cycles, cycleScale(launch, pen.width));
      for (const level of [0, room]) {
        pen.box("var(--rule)", LEFT, Math.round(yOf(level)), pen.width, 1);
        pen.text("var(--muted)", commas(level), LEFT - 8, yOf(level), "right");
      }
      counts = residents(launch, spans, pen.width - LEFT);
      for (const [x, count] of counts.entries())
        pen.box("var(--series-0)", LEFT + x, yOf(count), 1, yOf(0) - yOf(count));
    }
    const describe = (x) =>
      x >= LEFT && `${counted(counts[Math.floor(x - LEFT)] ?? 0, "block")} resident, of room for ${commas(room)}`;
    return canvas({ label: "Resident blocks over time", height: () => 110, draw, describe });
  }

  // `sms()` gives the SMs to draw, each `height` high, and `annotate(pen)` draws over them.
  function gantt(launch, bySm, { label, sms, height, annotate }, ...parts) {
    const rowHeight = height / launch.profile.blocks.rows;
    let xOf;
    function draw(pen) {
      xOf = cycleScale(launch, pen.width);
      pen.cycleAxis(0, launch.cycles, xOf);
      sms().forEach((sm, place) => {
        for (const span of bySm[sm]) {
          const [x, y] = [xOf(span.start), TOP + place * height + span.row * rowHeight];
          const width = Math.max(0.5, xOf(span.end) - x - 0.5);
          const thick = rowHeight > 3 ? Math.floor(rowHeight) - 1 : Math.ceil(rowHeight);
          const colour = seriesColour(span.wave % 2 ? 2 : 0);
          pen.box(colour, x, Math.floor(y), width, thick);
          pen.label(colour, coordinates(span.first, launch.grid), x, y, width, thick);
        }
      });
      annotate(pen);
    }
    function describe(x, y) {
      const place = Math.floor((y - TOP) / height);
      const row = Math.floor((y - TOP - place * height) / rowHeight);
      return caption(
        launch,
        bySm[sms()[place]]?.find((span) => span.row === row && xOf(span.start) <= x && x <= xOf(span.end)),
      );
    }
    return canvas({ label, height: () => TOP + sms().length * height + 2, draw, describe }, parts);
  }

  function tiles(launch, bySm) {
    const used = bySm.filter((spans) => spans.length > 0);
    const room = launch.occupancy.blocks_per_sm * bySm.length;
    const ends = used.map((spans) => most(spans, (span) => span.end));
    const blockCycles = sum(used.flat(), (span) => span.end - span.start);
    const blocks = sum(used.flat(), (span) => span.blocks);
    return [
      tile(
        "blocks",
        term("block", "Blocks"),
        commas(volume(launch.grid)),
        `${commas(launch.occupancy.blocks_per_sm)} fit on an SM at once`,
      ),
      tile(
        "waves",
        term("wave", "Waves"),
        (volume(launch.grid) / room).toFixed(2),
        `of ${counted(room, "block")} each`,
      ),
      tile("sms", term("sm", "SMs used"), commas(used.length), `of ${commas(bySm.length)}`),
      tile("block_cycles", "A block lasts", commas(ratio(blockCycles, blocks)), "cycles, on average"),
      tile(
        "tail",
        term("tail", "Tail"),
        commas(most(ends, (end) => most(ends) - end)),
        "cycles from first SM done to last",
      ),
    ];
  }

  function render(launch) {
    const { blocks, recording } = launch.profile;
    const bySm = spansBySm(blocks);
    const smHeight = clamp(Math.floor(MAP_HEIGHT / bySm.length), 2, ROW_HEIGHT * blocks.rows);
    let chosen = recording?.sm ?? 0;

    function labelSms(pen) {
      for (const sm of ticks(0, bySm.length - 1, (bySm.length * smHeight) / 40)) {
        pen.text("var(--muted)", `SM ${sm}`, LEFT - 10, TOP + (sm + 0.5) * smHeight, "right");
      }
      pen.frame("var(--text)", LEFT - 4, TOP + chosen * smHeight - 1, pen.width - LEFT + 4, smHeight + 2);
    }
    function choose(sm) {
      chosen = clamp(sm, 0, bySm.length - 1);
      const count = sum(bySm[chosen], (span) => span.blocks);
      heading.textContent = `SM ${chosen}: ${counted(count, "block")}`;
      refill(
        hint,
        chosen === recording?.sm ? "The timeline has its warps." : `--record-sm ${chosen} records its warps.`,
        " Click above to choose another.",
      );
      map.redraw();
      single.redraw();
    }
    const heading = html("span", { id: "sm", "aria-live": "polite" });
    const hint = note();
    const map = gantt(
      launch,
      bySm,
      { label: "Blocks by SM and cycle", sms: () => range(bySm.length), height: smHeight, annotate: labelSms },
      { onclick: (event) => choose(Math.floor((event.offsetY - TOP) / smHeight)) },
    );
    const single = gantt(launch, bySm, {
      label: "One SM's blocks",
      sms: () => [chosen],
      height: ROW_HEIGHT * blocks.rows,
      annotate: () => {},
    });
    viewKeys = { j: () => choose(chosen + 1), k: () => choose(chosen - 1) };
    choose(chosen);

    const intro =
      "Resident blocks by cycle, and under them each SM's blocks. The colour changes with each wave. " +
      "The gaps at either end are the fixed cost of a launch.";
    return [
      html("div.tiles", tiles(launch, bySm)),
      card("Blocks over SMs and time", note(glossed(intro)), fullness(launch, bySm.flat()), map),
      card(heading, hint, single),
    ];
  }

  const needsBlocks = (launch) => (launch.profile.blocks?.spans.length > 0 ? null : "No block of this launch ran.");
  views.push({
    id: "blocks",
    title: "Blocks",
    needs: [needsTiming, needsProfile, needsBlocks],
    keyHints: { "j k": "SM" },
    render,
  });
}
