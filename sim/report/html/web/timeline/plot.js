// The timeline's two canvases: the whole recording in small, and the warps' rows over the cycles in sight.
"use strict";

class TimelinePlot {
  static LEFT = 92;
  static TOP = 20;
  static GROUP_GAP = 6;
  static FEWEST_CYCLES = 12;
  static CLICK_TRAVEL = 3; // In pixels.

  // `cursor` is { row, cycle }, and `pick(row, cycle)` moves it.
  constructor(recording, cursor, pick) {
    Object.assign(this, { recording, cursor, rows: recording.rows, from: recording.first, to: recording.last });
    this.overview = canvas(
      {
        label: "Warps by stall reason over the whole recording",
        height: () => 46,
        draw: (pen) => this.drawOverview(pen),
      },
      this.dragging((event) => this.centre(this.overviewCycle(event.offsetX))),
    );
    const main = {
      label: "Each warp's stall reason by cycle",
      height: () => this.topOf(this.rows.at(-1)) + this.rowHeight() + 2,
    };
    this.main = canvas(
      { ...main, draw: (pen) => this.drawRows(pen), describe: (x, y) => this.describe(x, y) },
      this.dragging(
        (event) => this.pan(-event.movementX / this.pixelsPerCycle()),
        (event) => {
          pick(this.rowAt(event.offsetY) ?? cursor.row, Math.floor(this.cycleAt(event.offsetX)));
        },
      ),
      { id: "warps", onwheel: (event) => this.wheel(event) },
    );
    // The cursor lies over the canvas, so that a step need not draw the rows again.
    this.cycleMark = html("div.mark");
    this.rowMark = html("div.mark");
    this.marked = html("div.marked", this.main, this.cycleMark, this.rowMark);
  }

  // Listeners that call `drag` as the pointer moves with its button down, and `click` if it hardly moved.
  dragging(drag, click = drag) {
    let travel = null;
    return {
      onpointerdown: (event) => {
        travel = 0;
        event.target.setPointerCapture(event.pointerId);
      },
      onpointermove: (event) => {
        if (travel === null) return;
        travel += Math.abs(event.movementX);
        if (travel > TimelinePlot.CLICK_TRAVEL) drag(event);
      },
      onpointerup: (event) => travel !== null && travel <= TimelinePlot.CLICK_TRAVEL && click(event),
      onlostpointercapture: () => (travel = null),
    };
  }

  wheel(event) {
    event.preventDefault();
    if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) this.pan(event.deltaX / this.pixelsPerCycle());
    else this.zoom(Math.exp(clamp(-event.deltaY, -120, 120) / 300), this.cycleAt(event.offsetX));
  }

  look(from, span) {
    const { first, last } = this.recording;
    const cycles = Math.min(Math.max(span, TimelinePlot.FEWEST_CYCLES), last - first);
    this.from = clamp(from, first, last - cycles);
    this.to = this.from + cycles;
    this.overview.redraw();
    this.main.redraw();
  }

  // `around` stays where it is.
  zoom(factor, around = this.cursor.cycle + 0.5) {
    const span = Math.max((this.to - this.from) / factor, TimelinePlot.FEWEST_CYCLES);
    this.look(around - ((around - this.from) / (this.to - this.from)) * span, span);
  }

  pan(cycles) {
    this.look(this.from + cycles, this.to - this.from);
  }

  centre(cycle, span = this.to - this.from) {
    this.look(cycle - span / 2, span);
  }

  // Brings the cursor into sight.
  follow() {
    const { cycle } = this.cursor;
    if (cycle < this.from || cycle + 1 > this.to) this.centre(cycle);
    else this.placeMarks();
  }

  placeMarks() {
    const { LEFT, TOP } = TimelinePlot;
    const { row, cycle } = this.cursor;
    const width = this.pixelsPerCycle();
    const left = LEFT + Math.round((cycle - this.from) * width);
    const pixels = (sides) => ({
      style: Object.fromEntries(Object.entries(sides).map(([side, n]) => [side, `${n}px`])),
    });
    this.cycleMark.hidden = left < LEFT;
    fill(this.cycleMark, [pixels({ left, width: Math.max(1, Math.round(width)), top: TOP - 3, bottom: 0 })]);
    fill(this.rowMark, [pixels({ left: LEFT, right: 0, top: this.topOf(row) - 1, height: this.rowHeight() + 1 })]);
  }

  showRows(rows) {
    this.rows = rows;
    if (!rows.includes(this.cursor.row)) this.cursor.row = rows[0];
    this.main.redraw();
  }

  rowHeight() {
    return clamp(Math.floor((innerHeight - 390) / this.rows.length), 7, 28);
  }

  hasRoomForText() {
    return this.rowHeight() >= 12;
  }

  topOf(row) {
    const groups = row.scheduler - this.rows[0].scheduler;
    return TimelinePlot.TOP + this.rows.indexOf(row) * this.rowHeight() + groups * TimelinePlot.GROUP_GAP;
  }

  rowAt(y) {
    return this.rows.find((row) => y >= this.topOf(row) && y < this.topOf(row) + this.rowHeight());
  }

  pixelsPerCycle() {
    return (this.main.clientWidth - TimelinePlot.LEFT) / (this.to - this.from);
  }

  cycleAt(x) {
    return this.from + Math.max(0, x - TimelinePlot.LEFT) / this.pixelsPerCycle();
  }

  overviewCycle(x) {
    return linear([TimelinePlot.LEFT, this.overview.clientWidth], [this.recording.first, this.recording.last])(x);
  }

  describe(x, y) {
    const [row, cycle] = [this.rowAt(y), Math.floor(this.cycleAt(x))];
    const state = row && x >= TimelinePlot.LEFT && this.recording.stateAt(row, cycle);
    if (!state) return null;
    const instruction = this.recording.code[state.step.pc]?.text ?? "";
    return `Cycle ${commas(cycle)}, slot ${row.slot}\n${state.reason}: ${terms.get(state.reason)}\n${instruction}`;
  }

  drawOverview(pen) {
    const { LEFT } = TimelinePlot;
    const { reasons, rows, first, last } = this.recording;
    if (this.censuses?.length !== pen.width - LEFT) {
      this.censuses = range(pen.width - LEFT).map((x) =>
        this.recording.census(Math.floor(this.overviewCycle(LEFT + x + 0.5))),
      );
    }
    this.censuses.forEach((counts, x) => {
      let y = pen.height - 2;
      for (const reason of reasons.filter((each) => counts[each])) {
        const height = (counts[reason] / rows.length) * (pen.height - 4);
        y -= height;
        pen.box(stallColour(reason), LEFT + x, y, 1, height);
      }
    });
    const xOf = linear([first, last], [LEFT, pen.width]);
    const [left, right] = [Math.floor(xOf(this.from)), Math.ceil(xOf(this.to))];
    const veil = "color-mix(in srgb, var(--card) 55%, transparent)";
    pen.box(veil, LEFT, 0, left - LEFT, pen.height);
    pen.box(veil, right, 0, pen.width - right, pen.height);
    pen.frame("var(--text)", left, 0, Math.max(3, right - left), pen.height);
    pen.text("var(--muted)", "All cycles", 0, pen.height / 2);
  }

  drawRows(pen) {
    const { LEFT } = TimelinePlot;
    const xOf = linear([this.from, this.to], [LEFT, pen.width]);
    const height = this.rowHeight();
    this.rows.forEach((row, i) => {
      const middle = this.topOf(row) + height / 2;
      if (this.rows[i - 1]?.scheduler !== row.scheduler)
        pen.text("var(--muted)", `Scheduler ${row.scheduler}`, 0, middle);
      if (this.hasRoomForText()) pen.text("var(--muted)", `${row.slot}`, LEFT - 5, middle, "right");
    });

    pen.context.beginPath();
    pen.context.rect(LEFT, 0, pen.width, pen.height);
    pen.context.clip();
    pen.cycleAxis(this.from, this.to, xOf);
    for (const row of this.rows) {
      this.drawStates(pen, row, this.topOf(row), height - 1, xOf);
      if (this.pixelsPerCycle() < 1) this.drawIssues(pen, row, this.topOf(row), height - 1, xOf);
    }
    this.placeMarks();
  }

  // It visits a pixel's first cycle and jumps to the end of that wait, so the work is bounded by the width.
  drawStates(pen, row, y, height, xOf) {
    let x = TimelinePlot.LEFT;
    while (x < pen.width) {
      const state = this.recording.stateAt(row, Math.floor(this.cycleAt(x + 0.5)));
      const end = state ? clamp(Math.round(xOf(state.to)), x + 1, pen.width) : x + 1;
      if (state) {
        const [colour, width] = [stallColour(state.reason), end - x - (this.pixelsPerCycle() >= 8 ? 1 : 0)];
        pen.box(colour, x, y, width, height);
        pen.label(
          colour,
          state.reason === "selected" ? this.recording.operation(state.step) : state.reason,
          x,
          y,
          width,
          height,
        );
      }
      x = end;
    }
  }

  // From afar most issues fall between pixels, so a strip's strength shows how many each pixel holds.
  drawIssues(pen, row, y, height, xOf) {
    const width = this.pixelsPerCycle();
    const steps = row.steps.slice(this.recording.indexAt(row, this.from), this.recording.indexAt(row, this.to) + 1);
    const counts = new Map();
    for (const step of steps.filter((each) => each.issued)) {
      const x = Math.round(xOf(step.cycle));
      counts.set(x, (counts.get(x) ?? 0) + 1);
    }
    for (const [x, count] of counts) {
      pen.context.globalAlpha = Math.min(1, 0.55 + 2 * count * width);
      pen.box(stallColour("selected"), x, y + Math.ceil(height / 2), 1, Math.floor(height / 2));
    }
    pen.context.globalAlpha = 1;
  }
}
