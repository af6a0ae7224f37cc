// The recording of one SM, indexed so that what any warp did in any cycle is quick to find.
"use strict";

class Recording {
  constructor({ recording, code }) {
    Object.assign(this, recording, { code });
    const slots = new Map();
    for (const warp of recording.warps.toSorted((a, b) => a.start - b.start)) {
      if (!slots.has(warp.slot))
        slots.set(warp.slot, { slot: warp.slot, scheduler: warp.slot % this.sub_cores, steps: [] });
      const { steps } = slots.get(warp.slot);
      // A slot may be given to the next warp while the last one's exit is still under way.
      if (steps.length > 0) steps.at(-1).to = Math.min(steps.at(-1).to, warp.start);
      for (const [cycle, pc, active, enabled, waits, extra] of warp.steps) {
        const waited = sum(waits.filter((_, i) => i % 2 === 1));
        const issued = active !== 0;
        steps.push({
          warp,
          from: cycle - waited,
          cycle,
          to: cycle + issued,
          issued,
          pc,
          active,
          enabled,
          waits,
          ...extra,
        });
      }
    }
    // A row is a warp slot. Its steps, of one warp after another, each take the cycles [from, to).
    this.rows = [...slots.values()].sort((a, b) => a.scheduler - b.scheduler || a.slot - b.slot);
    this.first = Math.min(...this.rows.map((row) => row.steps[0]?.from ?? Infinity));
    this.last = most(this.rows, (row) => row.steps.at(-1)?.to ?? 0);
  }

  // The first of the row's steps that ends after `cycle`.
  indexAt(row, cycle) {
    return firstPassing(row.steps, (step) => step.to > cycle);
  }

  // { step, reason, from, to }: why the row's warp did or did not issue, and over which cycles. Null for an empty slot.
  stateAt(row, cycle) {
    const step = row.steps[this.indexAt(row, cycle)];
    if (!step || cycle < step.from) return null;
    for (let i = 0, from = step.from; i < step.waits.length; i += 2) {
      const to = from + step.waits[i + 1];
      if (cycle < to) return { step, reason: this.reasons[step.waits[i]], from, to: Math.min(to, step.to) };
      from = to;
    }
    return { step, reason: "selected", from: step.cycle, to: step.to };
  }

  // The row's nearest issue after `cycle`, or before it if `direction` is -1, that passes `test`.
  issueNear(row, cycle, direction, test = () => true) {
    for (let i = Math.min(this.indexAt(row, cycle), row.steps.length - 1); row.steps[i]; i += direction) {
      const step = row.steps[i];
      if (step.issued && (step.cycle - cycle) * direction > 0 && test(step)) return step;
    }
    return null;
  }

  // Whether the step is a branch at which some of its lanes were left waiting.
  splits(step) {
    return this.code[step.pc]?.divergent_branches > 0 && step.paths?.some(([, lanes]) => lanes & step.active);
  }

  // { row, step }: the first issue of any warp that is after `cycle` and passes `test`. Undefined if there is none.
  firstIssue(cycle, test) {
    const found = this.rows
      .map((row) => ({ row, step: this.issueNear(row, cycle, 1, test) }))
      .filter(({ step }) => step);
    return found.sort((a, b) => a.step.cycle - b.step.cycle)[0];
  }

  // The lanes that were parked on other paths while `step` ran or waited: [pc, mask, what for].
  pathsDuring(row, step) {
    const before = row.steps[this.indexAt(row, step.from) - 1];
    return before?.warp === step.warp ? (before.paths ?? []) : [];
  }

  // How many warps had each reason in a cycle.
  census(cycle) {
    const counts = {};
    for (const row of this.rows) {
      const reason = this.stateAt(row, cycle)?.reason;
      if (reason) counts[reason] = (counts[reason] ?? 0) + 1;
    }
    return counts;
  }

  // "ld", of "@p0 ld.global.b32 r0, [r2:3]".
  operation(step) {
    return this.code[step.pc].text.match(/^(?:@\S+\s+)?(\w*)/)[1];
  }
}
