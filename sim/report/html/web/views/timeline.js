// One SM's warps over time, with the controls that step and play it.
"use strict";
{
  const SPEEDS = [
    [{ instructions: 2 }, "2 instructions a second"],
    ...[5, 30, 200, 2000].map((cycles) => [{ cycles }, `${commas(cycles)} cycles a second`]),
  ];

  const isAccess = (step) => step.accesses?.some((access) => access.space !== "constant");

  class Player {
    constructor(launch) {
      this.launch = launch;
      this.recording = new Recording(launch.profile);
      this.cursor = { row: this.recording.rows[0], cycle: this.recording.first };
      this.plot = new TimelinePlot(this.recording, this.cursor, (row, cycle) => this.moveTo(row, cycle));
      this.speed = SPEEDS[0][0];
      this.timer = null;

      const onchange = () => this.moveTo(this.cursor.row, Math.round(Number(this.cycleField.value)));
      this.cycleField = html("input", { id: "cycle", type: "number", "aria-label": "Cycle", onchange });
      this.playButton = html("button.primary", { id: "play", onclick: () => this.togglePlay() }, "Play");
      this.schedulers = [null, ...new Set(this.recording.rows.map((row) => row.scheduler))];
      const choices = this.schedulers.map((n) => [n, n === null ? "All schedulers" : `Scheduler ${n}`]);
      this.schedulerField = chooser("Warps shown", choices, null, (n) => this.showScheduler(n));
      this.panel = html("section.card", { id: "step" });
      this.census = html("div");
    }

    moveTo(row, cycle) {
      const { recording, cursor } = this;
      Object.assign(cursor, { row, cycle: clamp(cycle, recording.first, recording.last - 1) });
      this.cycleField.value = cursor.cycle;
      refill(this.panel, stepPanel(this.launch, recording, cursor));
      const counts = recording.census(cursor.cycle);
      const entry = (reason) => [stallColour(reason), [term(reason, reason), html("b", counts[reason]?.toString())]];
      refill(this.census, legend(recording.reasons.filter((reason) => this.launch.stalls[reason] > 0).map(entry)));
      this.plot.follow();
    }

    // These three return whether there was anywhere to go.
    stepCycles(count) {
      const before = this.cursor.cycle;
      this.moveTo(this.cursor.row, before + count);
      return this.cursor.cycle !== before;
    }

    stepIssue(direction, test) {
      const step = this.recording.issueNear(this.cursor.row, this.cursor.cycle, direction, test);
      if (step) this.moveTo(this.cursor.row, step.cycle);
      return Boolean(step);
    }

    // To this warp's next issue that passes `test`, or else any warp's, or else the first.
    seek(test) {
      if (this.stepIssue(1, test)) return true;
      const found = this.recording.firstIssue(this.cursor.cycle, test) ?? this.recording.firstIssue(-1, test);
      if (found && !this.plot.rows.includes(found.row)) this.showScheduler(found.row.scheduler);
      if (found) this.moveTo(found.row, found.step.cycle);
      return Boolean(found);
    }

    stepRow(direction) {
      const { rows } = this.plot;
      this.moveTo(rows[clamp(rows.indexOf(this.cursor.row) + direction, 0, rows.length - 1)], this.cursor.cycle);
    }

    // Null is all of them.
    showScheduler(scheduler) {
      this.plot.showRows(this.recording.rows.filter((row) => scheduler === null || row.scheduler === scheduler));
      this.schedulerField.selectedIndex = this.schedulers.indexOf(scheduler);
      this.stepCycles(0);
    }

    // Near enough to read each issue's operation, which may leave room for only one scheduler's warps.
    zoomToCycles() {
      if (!this.plot.hasRoomForText()) this.showScheduler(this.cursor.row.scheduler);
      this.plot.centre(this.cursor.cycle, this.plot.main.clientWidth / 36);
    }

    zoomToAll() {
      this.showScheduler(null);
      this.plot.look(0, Infinity);
    }

    togglePlay() {
      clearTimeout(this.timer);
      const starting = this.timer === null;
      this.timer = null;
      this.playButton.textContent = starting ? "Pause" : "Play";
      if (starting) this.play();
    }

    // At most 30 frames a second, each of as many cycles as the speed needs.
    play() {
      const { instructions, cycles } = this.speed;
      const stride = Math.ceil((cycles ?? 1) / 30);
      const advance = () => {
        const moved = this.panel.isConnected && (cycles ? this.stepCycles(stride) : this.stepIssue(1));
        if (moved) this.play();
        else this.togglePlay();
      };
      this.timer = setTimeout(advance, (1000 * stride) / (cycles ?? instructions));
    }

    // It opens where there is most to learn: at `pc`, or else at the first access to memory.
    open(pc) {
      const isThere = (step) => step.pc === pc;
      const tests = [(step) => isThere(step) && this.recording.splits(step), isThere, isAccess, () => true];
      if (!tests.some((test) => this.seek(test))) this.stepCycles(0);
    }
  }

  // Each is [id, label, what it does, key, action]. One with nothing to do has no action.
  function commands(player) {
    const { plot } = player;
    const seeker = (test) => player.recording.firstIssue(-1, test) && (() => player.seek(test));
    return {
      steps: [
        ["previous-issue", "⇤", "This warp's previous instruction", "ArrowLeft", () => player.stepIssue(-1)],
        ["previous-cycle", "−1", "The previous cycle", "Shift+ArrowLeft", () => player.stepCycles(-1)],
        ["next-cycle", "+1", "The next cycle", "Shift+ArrowRight", () => player.stepCycles(1)],
        ["next-issue", "⇥", "This warp's next instruction", "ArrowRight", () => player.stepIssue(1)],
      ],
      seeks: [
        ["next-access", "Next access", "The next access to memory", "m", seeker(isAccess)],
        ["next-split", "Next split", "The next divergent branch", "d", seeker((step) => player.recording.splits(step))],
      ],
      zooms: [
        ["zoom-out", "−", "Zoom out", "-", () => plot.zoom(1 / 2)],
        ["zoom-in", "+", "Zoom in", "+", () => plot.zoom(2)],
        ["zoom-all", "All", "Show every cycle", "a", () => player.zoomToAll()],
        ["zoom-cycles", "Cycles", "Zoom to single cycles", "c", () => player.zoomToCycles()],
      ],
    };
  }

  function toolbar(player, groups) {
    const button = ([id, label, does, key, onclick]) =>
      html(
        "button",
        {
          id,
          onclick,
          disabled: !onclick && "",
          "aria-label": does,
          tip: `${does} (${key.replace("ArrowLeft", "←").replace("ArrowRight", "→")})`,
        },
        label,
      );
    const joined = (group) => html("span.joined", group.map(button));
    return html(
      "div.row",
      player.playButton,
      chooser("Speed", SPEEDS, player.speed, (speed) => (player.speed = speed)),
      joined(groups.steps),
      html("label.row", html("span.muted", "Cycle"), player.cycleField),
      joined(groups.seeks),
      joined(groups.zooms),
      player.schedulerField,
    );
  }

  function extent({ sm, first, last, truncated }) {
    return note(
      `SM ${sm}, cycles ${commas(first)} to ${commas(last)}`,
      truncated ? ", where the recording reached its bound. " : ". ",
      "Choose others with --record-sm and --record-cycles.",
    );
  }

  function render(launch, where) {
    const player = new Player(launch);
    const groups = commands(player);
    viewKeys = {
      ...Object.fromEntries(
        Object.values(groups)
          .flat()
          .map(([, , , key, action]) => [key, action]),
      ),
      "=": () => player.plot.zoom(2),
      " ": () => player.togglePlay(),
      ArrowUp: () => player.stepRow(-1),
      ArrowDown: () => player.stepRow(1),
    };
    player.open(where.pc ? Number(where.pc) : launch.advice?.find((each) => "pc" in each)?.pc);

    const plots = html(
      "section.card",
      player.plot.overview,
      player.plot.marked,
      player.census,
      extent(player.recording),
    );
    return [toolbar(player, groups), html("div.player", plots, player.panel)];
  }

  function needsRecording({ profile }) {
    if (profile.recording?.warps.some((warp) => warp.steps.length > 0)) return null;
    return "No warp was recorded. Choose an SM and cycles in which some ran, with --record-sm and --record-cycles.";
  }

  const keyHints = {
    "← →": "instruction",
    "Shift+← Shift+→": "cycle",
    "↑ ↓": "warp",
    Space: "play",
    "+ −": "or the wheel, zoom",
  };
  views.push({
    id: "timeline",
    title: "Timeline",
    needs: [needsTiming, needsProfile, needsRecording],
    keyHints,
    render,
  });
}
