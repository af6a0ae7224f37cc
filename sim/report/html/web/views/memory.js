// The memory hierarchy, with the traffic on each link and each cache's hit rate.
"use strict";
{
  const ROW = 74;
  const BOX_WIDTH = 150;
  const COLUMNS = [1, 300, 620, 940];

  // It spans `rows` from `row`. Its meters are { pct, label, id }. The one that limits the launch stands out.
  function box({ column, row, rows = 1, name, title, detail, meters = [], idle }, limit) {
    const [x, y, height] = [COLUMNS[column], 1 + row * ROW, rows * ROW - 12];
    const top = y + height / 2 - 4 - (rows > 1 ? meters.length * 19 : 0);
    const centred = (at, ...parts) => svg("text", { x: x + BOX_WIDTH / 2, y: at, "text-anchor": "middle" }, parts);
    const meter = ({ pct, label, id }, i) => {
      const track = { x: x + 14, y: top + 52 + i * 38, width: BOX_WIDTH - 28, height: 6, rx: 3 };
      return [
        centred(track.y - 6, svg("tspan", { id, "font-weight": 650 }, percent(pct)), ` ${label}`),
        svg("rect", track, { fill: "var(--rule)" }),
        svg("rect", track, {
          width: (track.width * Math.min(pct, 100)) / 100,
          fill: i ? "var(--series-0)" : "var(--good)",
        }),
      ];
    };
    return svg(
      "g",
      { class: idle && "idle", tip: terms.get(name), tabindex: 0 },
      svg("rect.box", { x, y, width: BOX_WIDTH, height, rx: 10, class: limit?.kind.startsWith(name) && "limit" }),
      centred(top, { class: "strong" }, title),
      centred(top + 18, { class: "muted" }, detail),
      meters.map(meter),
    );
  }

  // From `column` to the next, or back for a read, or both ways. Its thickness goes with the root of its bytes.
  function arrow({ column, row, read, both, bytes, label, id }, greatest) {
    const y = (row + 0.5) * ROW - 5;
    const ends = [COLUMNS[column] + BOX_WIDTH + 5, COLUMNS[column + 1] - 5];
    const [from, to] = read ? ends.reverse() : ends;
    const half = 0.75 + 6 * Math.sqrt(ratio(bytes, greatest));
    const neck = to + (read ? 11 : -11);
    const tail = both
      ? `H${from + to - neck}v4L${from},${y}L${from + to - neck},${y - half - 4}v4z`
      : `H${from}V${y - half}z`;
    const outline = `M${neck},${y - half}v-4L${to},${y}L${neck},${y + half + 4}v-4${tail}`;
    const colour =
      bytes === 0 ? "var(--rule)" : both ? "var(--series-3)" : read ? "var(--series-0)" : "var(--series-1)";
    const place = { x: (from + to) / 2, y: read ? y - half - 5 : y + half + 14, "text-anchor": "middle" };
    return [svg("path", { d: outline, fill: colour }), bytes > 0 && svg("text", place, { id }, label ?? size(bytes))];
  }

  function boxes(launch) {
    const { counters: n, utilization } = launch;
    const { config } = report;
    const hits = (id) => ({ id, pct: n[id], label: "hit" });
    const busy = (...units) => (utilization ? [{ pct: most(units, (unit) => utilization[unit]), label: "busy" }] : []);
    const space = (row, name, title, count, noun) => ({
      column: 0,
      row,
      name,
      title,
      detail: counted(count, noun),
      idle: count === 0,
    });
    return [
      space(
        0,
        "global_memory",
        "Global",
        n.global_load_requests + n.global_store_requests + n.global_atomic_requests,
        "request",
      ),
      space(1, "local_memory", "Local", n.local_load_sectors + n.local_store_sectors, "sector"),
      space(2, "texture_memory", "Texture", n.texture_requests, "request"),
      space(3, "constant_memory", "Constant", n.constant_requests, "read"),
      space(4, "shared_memory", "Shared", n.shared_requests, "request"),
      {
        column: 1,
        row: 0,
        rows: 3,
        name: "l1",
        title: "L1 cache",
        meters: [hits("l1_hit_pct"), ...busy("l1")],
        detail: `${size(config["l1.size"] - launch.shared_carveout_bytes)} an SM`,
      },
      {
        column: 1,
        row: 3,
        name: "constant_hit_pct",
        title: "Constant cache",
        detail: `${percent(n.constant_hit_pct)} hit`,
        idle: n.constant_requests === 0,
      },
      {
        column: 1,
        row: 4,
        name: "bank",
        title: "Shared memory",
        detail: counted(n.shared_bank_conflicts, "conflict"),
        idle: n.shared_requests === 0,
      },
      {
        column: 2,
        row: 0,
        rows: 4,
        name: "l2",
        title: "L2 cache",
        detail: size(config["l2.size"]),
        meters: [hits("l2_hit_pct"), ...busy("l2", "l2_writes")],
      },
      {
        column: 3,
        row: 0,
        rows: 4,
        name: "dram",
        title: "DRAM",
        detail: size(config["dram.size"]),
        meters: [
          { pct: 100 * ratio(n.dram_row_hits, n.dram_row_hits + n.dram_row_misses), label: "open rows" },
          ...busy("dram"),
        ],
      },
    ];
  }

  function arrows({ counters: n }) {
    const pair = (column, row, reads, writes, id) => [
      { column, row: row - 0.14, read: true, bytes: reads, id: id && `${id}_read_bytes` },
      { column, row: row + 0.14, bytes: writes, id: id && `${id}_write_bytes` },
    ];
    const sectors = (count) => count * SECTOR_BYTES;
    return [
      ...pair(0, 0, sectors(n.global_load_sectors), sectors(n.global_store_sectors + n.global_atomic_sectors)),
      ...pair(0, 1, sectors(n.local_load_sectors), sectors(n.local_store_sectors)),
      { column: 0, row: 2, read: true, bytes: sectors(n.texture_sectors) },
      { column: 0, row: 3, read: true, bytes: Math.min(1, n.constant_requests), label: "" },
      {
        column: 0,
        row: 4,
        read: true,
        both: true,
        bytes: n.shared_wavefronts * report.config["shared.banks"] * 4,
        label: counted(n.shared_wavefronts, "pass"),
      },
      ...pair(1, 1, sectors(n.l2_sectors - n.l2_write_sectors), sectors(n.l2_write_sectors), "l2"),
      {
        column: 1,
        row: 3,
        read: true,
        bytes: Math.min(1, n.constant_misses),
        label: counted(n.constant_misses, "miss"),
      },
      ...pair(2, 1.5, n.dram_read_bytes, n.dram_write_bytes, "dram"),
    ];
  }

  function diagram(launch) {
    const links = arrows(launch);
    const greatest = most(links, (link) => link.bytes);
    const frame = {
      viewBox: `0 0 ${COLUMNS[3] + BOX_WIDTH + 2} ${5 * ROW - 10}`,
      style: { "min-width": "820px", "max-width": "1240px", margin: "8px auto" },
    };
    return html(
      "div.scrolls",
      svg(
        "svg",
        frame,
        boxes(launch).map((each) => box(each, launch.limit)),
        links.map((link) => arrow(link, greatest)),
      ),
    );
  }

  function tiles({ counters: n }) {
    const perRequest = (kind, title) => {
      const [requests, sectors] = [n[`global_${kind}_requests`], n[`global_${kind}_sectors`]];
      const figure = requests ? threeDigits(sectors / requests) : "–";
      return tile(`${kind}_sectors`, term("sectors_per_request", title), figure, counted(requests, `global ${kind}`));
    };
    return [
      tile(
        "coalescing",
        term("coalescing_efficiency_pct", "Coalescing"),
        percent(n.coalescing_efficiency_pct),
        "of the sectors were needed",
      ),
      perRequest("load", "Sectors a load"),
      perRequest("store", "Sectors a store"),
      tile(
        "passes",
        term("shared_wavefronts", "Passes a shared access"),
        n.shared_requests ? threeDigits(n.shared_wavefronts / n.shared_requests) : "–",
        counted(n.shared_bank_conflicts, "bank conflict"),
      ),
    ];
  }

  function render(launch) {
    const key = legend([
      ["var(--series-0)", "read"],
      ["var(--series-1)", "written"],
      ["var(--series-3)", "either"],
    ]);
    const intro = note(
      glossed("From the kernel's instructions on the left to DRAM on the right, summed over all SMs."),
      " A part that limits the launch is outlined.",
    );
    return [card("Memory hierarchy", intro, diagram(launch), key), html("div.tiles", tiles(launch))];
  }

  views.push({ id: "memory", title: "Memory", needs: [needsTiming], render });
}
