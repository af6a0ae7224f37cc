// An instruction's accesses to memory as pictures: which lanes touch which sectors, banks or constants.
"use strict";

// `colourOf(lane)` is false for a lane that is off. A lane in `guarded` gets an outline.
function laneRow(colourOf, guarded = 0) {
  const cell = (lane) => {
    const colour = colourOf(lane);
    if (colour) return html("span.on", { style: { background: colour } }, `${lane}`);
    return html(hasLane(guarded, lane) ? "span.guarded" : "span", `${lane}`);
  };
  return html("div.lanes", range(WARP_SIZE).map(cell));
}

const accessPictures = (() => {
  const WIDTH = 448;
  const PITCH = WIDTH / WARP_SIZE;
  const WORD_BYTES = 4;
  const LINE_SECTORS = 4;

  // { lane, address } for each word that a lane touches. The hardware interleaves the lanes' words of local memory.
  function wordsOf({ space, bytes, lanes, base, stride, offsets }) {
    return lanesOf(lanes).flatMap((lane, i) =>
      range(Math.ceil(bytes / WORD_BYTES)).map((word) => {
        const address = base + (offsets ? offsets[i] : lane * stride) + word * WORD_BYTES;
        const interleaved = (Math.floor(address / WORD_BYTES) * WARP_SIZE + lane) * WORD_BYTES + (address % WORD_BYTES);
        return { lane, address: space === "local" ? interleaved : address };
      }),
    );
  }

  // The units of `bytes` that the words lie in, lowest first: { number, lanes, addresses }.
  function unitsOf(words, bytes) {
    const units = new Map();
    for (const { lane, address } of words) {
      const number = Math.floor(address / bytes);
      if (!units.has(number)) units.set(number, { number, lanes: new Set(), addresses: new Set() });
      units.get(number).lanes.add(lane);
      units.get(number).addresses.add(address);
    }
    return [...units.values()].sort((a, b) => a.number - b.number);
  }

  const laneList = (unit) => `${unit.lanes.size > 1 ? "Lanes" : "Lane"} ${[...unit.lanes].join(", ")}`;
  const wire = (lane, x, y, colour) => {
    const start = (lane + 0.5) * PITCH;
    return svg("path", {
      d: `M${start},0C${start},${y / 2} ${x},${y / 2} ${x},${y}`,
      fill: "none",
      stroke: colour,
      opacity: 0.7,
    });
  };

  // Each unit has been given a `colour`, and `x`, where its lanes' wires end at the height `y`.
  function wired(units, y, height, marks) {
    const wires = units.map((unit) => [...unit.lanes].map((lane) => wire(lane, unit.x, y, unit.colour)));
    return html(
      "div",
      laneRow((lane) => units.find((unit) => unit.lanes.has(lane))?.colour),
      svg("svg", { viewBox: `0 0 ${WIDTH} ${height}` }, wires, marks),
    );
  }

  // A box for each sector, in its line, filled as far as its bytes are used.
  function sectors(accesses) {
    const units = unitsOf(accesses.flatMap(wordsOf), SECTOR_BYTES);
    const lines = [...new Set(units.map((unit) => Math.floor(unit.number / LINE_SECTORS)))];
    const lineWidth = Math.min(WIDTH / lines.length, 224);
    const [left, gap] = [(WIDTH - lines.length * lineWidth) / 2, Math.min(8, lineWidth / 6)];
    const width = (lineWidth - gap) / LINE_SECTORS;
    const box = (line, sector) => ({
      x: left + line * lineWidth + gap / 2 + sector * width,
      y: 44,
      width: width - Math.min(1, width / 8),
      height: 26,
    });
    const usedBytes = (unit) => unit.addresses.size * Math.min(accesses[0].bytes, WORD_BYTES);

    const empty = lines.map((_, line) =>
      range(LINE_SECTORS).map((sector) => svg("rect", box(line, sector), { fill: "var(--well)" })),
    );
    const touched = units.map((unit, i) => {
      const place = box(lines.indexOf(Math.floor(unit.number / LINE_SECTORS)), unit.number % LINE_SECTORS);
      Object.assign(unit, { colour: seriesColour(i), x: place.x + place.width / 2 });
      const height = (place.height * usedBytes(unit)) / SECTOR_BYTES;
      return svg(
        "g.sector",
        {
          fill: unit.colour,
          tip: `Sector at ${hex(unit.number * SECTOR_BYTES)}: ${usedBytes(unit)} bytes used\n${laneList(unit)}`,
        },
        svg("rect", place, { opacity: 0.3 }),
        svg("rect", place, { y: place.y + place.height - height, height }),
      );
    });
    const [used, moved] = [sum(units, usedBytes), units.length * SECTOR_BYTES];
    const text = sentences(
      `It touches ${counted(units.length, "sector")} in ${counted(lines.length, "cache line")},`,
      `and uses ${commas(used)} of their ${commas(moved)} bytes.`,
    );
    return [text, wired(units, 44, 72, [empty, touched])];
  }

  // A column for each bank, and in it a box for each different word. A bank gives one word a pass.
  // Wide and atomic accesses follow further rules, so the model's own count for the instruction has the last word.
  function banks(accesses, { requests, wavefronts, bank_conflicts: conflicts }) {
    const count = report.config["shared.banks"];
    const units = unitsOf(accesses.flatMap(wordsOf), WORD_BYTES);
    const depths = new Array(count).fill(0);
    for (const unit of units) Object.assign(unit, { bank: unit.number % count, level: depths[unit.number % count]++ });
    const deepest = most(depths);
    const conflicted = (depth) => conflicts > 0 && depth > Math.ceil(units.length / count);
    const [pitch, step] = [WIDTH / count, Math.min(12, 96 / deepest)];

    const labels = range(count).map(
      (bank) =>
        count <= WARP_SIZE &&
        svg("text.muted", { x: (bank + 0.5) * pitch, y: 53, "text-anchor": "middle", "font-size": 8.5 }, `${bank}`),
    );
    const boxes = units.map((unit) => {
      Object.assign(unit, {
        x: (unit.bank + 0.5) * pitch,
        colour: conflicted(depths[unit.bank]) ? "var(--bad)" : "var(--series-0)",
      });
      const tip = `Bank ${unit.bank}, the word at ${hex(unit.number * WORD_BYTES)}\n${laneList(unit)}`;
      return svg("rect.word", {
        x: unit.bank * pitch + 1,
        y: 57 + unit.level * step,
        width: pitch - 2,
        height: step * 0.8,
        fill: unit.colour,
        tip,
      });
    });
    const text = sentences(
      `It touches ${counted(units.length, "word")} in ${counted(depths.filter(Boolean).length, "bank")}.`,
      conflicted(deepest) && `One bank holds ${deepest} of them, and gives one a pass: a bank conflict.`,
      wavefronts > 0 && `Passes that this instruction took, on average: ${threeDigits(wavefronts / requests)}.`,
    );
    return [text, wired(units, 43, 58 + deepest * step, [labels, boxes])];
  }

  // A box for each different address. The constant cache serves one at a time.
  function constants([access]) {
    const units = unitsOf(wordsOf({ ...access, bytes: 1 }), 1);
    const pitch = WIDTH / units.length;
    const boxes = units.map((unit, i) => {
      Object.assign(unit, { colour: seriesColour(i), x: (i + 0.5) * pitch });
      const width = Math.min(40, pitch - 2);
      return svg("rect", {
        x: unit.x - width / 2,
        y: 44,
        width,
        height: 14,
        fill: unit.colour,
        tip: `${hex(unit.number)}\n${laneList(unit)}`,
      });
    });
    const text =
      units.length > 1
        ? `It reads ${units.length} addresses, one after another.`
        : "Every lane reads one address, at once.";
    return [text, wired(units, 44, 60, boxes)];
  }

  function picture(accesses, instruction) {
    const [{ space, kind, bytes }] = accesses;
    const [text, drawing] = ({ shared: banks, constant: constants }[space] ?? sectors)(accesses, instruction);
    const amount = accesses.length > 1 ? `${accesses.length} × ${counted(bytes, "byte")}` : counted(bytes, "byte");
    return html("section.access", html("h3", `A ${space} ${kind} of ${amount} a lane`), note(glossed(text)), drawing);
  }

  // Those of one space and kind, such as the texels that a filter reads, make one picture.
  return (accesses, instruction) => {
    const groups = Map.groupBy(
      accesses.filter(({ lanes }) => lanes !== 0),
      ({ space, kind }) => space + kind,
    );
    return [...groups.values()].map((group) => picture(group, instruction));
  };
})();
