// Why a run failed, and what the checks found.
"use strict";
{
  const TITLES = {
    fault: "A kernel failed",
    check_failed: "A check failed",
    bad_input: "The input was refused",
    internal_error: "warpsim failed",
  };

  // The place of a fault or a finding, with its source if some recorded launch has that.
  function place({ file, line }) {
    if (!file || !line) return null;
    const launch = data.launches.find((each) => sourceText(each, file, line) !== undefined);
    const text = launch && sourceText(launch, file, line).trim();
    return html("code.quote.clipped", placeLink(launch, { file, line }), text && ["  ", coloured(text)]);
  }

  // The message repeats the findings, which get cards of their own here.
  function failure({ status, error, findings = [] }) {
    const message = findings.reduce((text, each) => text.replace(`\n\n${each.message}`, ""), error.message);
    return html(
      "section.card.verdict",
      { style: { "--tone": "var(--bad)", gap: "10px" } },
      html("h2", TITLES[status] ?? inWords(status)),
      html("pre", { id: "error" }, message),
      place(error),
    );
  }

  function side({ what, block, thread, ...rest }) {
    const who = thread && `Thread (${thread.join(", ")}) of block (${block.join(", ")})`;
    return html("div.side", html("p", glossed(what)), who && note(who), place(rest));
  }

  function finding(each) {
    const heading = html(
      "div.row",
      html("h2.bad", inWords(each.kind)),
      each.count > 1 && html("span.pill", counted(each.count, "time")),
    );
    // With no line to quote, the message's own account of the place is the best there is.
    if (!each.line) return html("section.card.finding", heading, html("pre", each.message));
    const sides = html("div.columns", side(each), each.other && side(each.other));
    return html("section.card.finding", heading, sides, html("p", html("b", "Fix: "), glossed(each.fix)));
  }

  function render() {
    const notes = report.notes.map((text) => note(`Note: ${text}`));
    const lead = report.error ? failure(report) : html("section.card.verdict", html("h2", "No kernel was launched"));
    return [lead, report.findings?.map(finding), notes];
  }

  views.push({
    id: "problems",
    title: "Problems",
    shown: () => report.status !== "ok" || data.launches.length === 0,
    render,
  });
}
