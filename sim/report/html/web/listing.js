// A scrolling list of lines of code with their figures. It builds only the rows in sight, so its length is no matter.
"use strict";

const LINE_HEIGHT = 22; // As in report.css.

class Listing {
  // `columns` are { title, width, of }; `choose(line)` is called when the user picks one.
  constructor(id, label, columns, choose) {
    Object.assign(this, { id, columns, choose, lines: [], related: new Set(), current: null });
    this.rows = html("div");
    const cells = columns.map((column) => this.cell(column, column.title));
    const heading = html("div.line.heading", html("span.place"), html("span.text", label), cells);
    const keys = { ArrowUp: -1, ArrowDown: 1, PageUp: -20, PageDown: 20, Home: -Infinity, End: Infinity };
    const moves = Object.entries(keys).map(([key, step]) => [key, () => this.move(step)]);
    const behaviour = { onscroll: () => this.draw(), onkeydown: onKeys(Object.fromEntries(moves)) };
    this.node = html(
      "div.listing",
      { id, role: "listbox", "aria-label": label, tabindex: 0 },
      behaviour,
      heading,
      this.rows,
    );
    new ResizeObserver(() => this.reveal()).observe(this.node);
  }

  // Each line has `place`, `text` and `figures`, and is `resumed` if it follows a gap.
  // `related` are highlighted, and `current` is scrolled to.
  show(lines, related, current) {
    Object.assign(this, { lines, related: new Set(related), current });
    this.rows.style.height = `${lines.length * LINE_HEIGHT}px`;
    this.reveal();
  }

  move(step) {
    const line = this.lines[clamp(this.lines.indexOf(this.current) + step, 0, this.lines.length - 1)];
    if (line) this.choose(line);
  }

  reveal() {
    const { scrollTop, clientHeight } = this.node;
    const top = this.lines.indexOf(this.current) * LINE_HEIGHT;
    const inSight = top >= scrollTop && top + 3 * LINE_HEIGHT <= scrollTop + clientHeight;
    if (top >= 0 && !inSight) this.node.scrollTop = top - clientHeight / 3;
    this.draw();
  }

  draw() {
    const first = Math.max(0, Math.floor(this.node.scrollTop / LINE_HEIGHT) - 10);
    const lines = this.lines.slice(first, first + Math.ceil(this.node.clientHeight / LINE_HEIGHT) + 20);
    refill(
      this.rows,
      { style: { "padding-top": `${first * LINE_HEIGHT}px` } },
      lines.map((line) => this.row(line)),
    );
    this.node.setAttribute("aria-activedescendant", `${this.id}-${this.current?.place}`);
  }

  cell(column, content) {
    return html("span.number", { style: { width: `${column.width}px` } }, content);
  }

  // The text may run on into the columns that are empty.
  row(line) {
    const contents = line.figures ? this.columns.map((column) => column.of(line.figures)) : [];
    const cells = contents.map((content, i) => this.cell(this.columns[i], content)).slice(contents.findIndex(Boolean));
    const state = { "aria-selected": `${line === this.current}`, class: this.related.has(line) && "related" };
    return html(
      "div.line",
      { id: `${this.id}-${line.place}`, role: "option", onclick: () => this.choose(line), ...state },
      { class: line.resumed && "resumed" },
      html("span.place", `${line.place}`),
      html("span.text.clipped", coloured(line.text)),
      cells,
    );
  }
}
