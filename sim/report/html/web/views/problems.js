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

  function failure({ status, error }) {
    return html(
      "section.card.verdict",
      { style: { "--tone": "var(--bad)", gap: "10px" } },
      html("h2", TITLES[status] ?? inWords(status)),
      html("pre", { id: "error" }, error.message),
      place(error),
    );
  }

  const finding = (each) => html("section.card.finding", html("h2.bad", inWords(each.kind)), html("pre", each.message), place(each));

  function render() {
    if (!report.error) return html("section.card.verdict", html("h2", "No kernel was launched"), report.notes.map((text) => html("p", text)));
    return [failure(report), report.findings?.map(finding)];
  }

  views.push({ id: "problems", title: "Problems", shown: () => report.status !== "ok" || data.launches.length === 0, render });
}
