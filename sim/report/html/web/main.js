// The frame: the masthead, the tabs, the theme, and which view the address shows.
"use strict";

const tabs = views.filter((view) => view.shown?.() ?? data.launches.length > 0);

// The page opens on a launch that was cut short, or else on the heaviest that was recorded.
const [opening] = data.launches.toSorted(
  (a, b) => b.recorded - a.recorded || a.finished - b.finished || weightOf(b) - weightOf(a),
);

function toggleTheme() {
  const root = document.documentElement;
  const dark = root.dataset.theme ? root.dataset.theme === "dark" : darkPreferred.matches;
  root.dataset.theme = dark ? "light" : "dark";
  repaintCanvases();
}

function masthead(view, launch) {
  const facts = [
    launch &&
      `${shape(launch.grid)} ${volume(launch.grid) === 1 ? "block" : "blocks"} of ${shape(launch.block)} threads`,
    report.gpu && [report.gpu, ...report.changes].join(", "),
    report.mode?.functional && "no timing",
  ];
  const options = data.launches.map((each) => [each.index, `Launch ${each.index}: ${each.name}`]);
  const choose = (index) => goTo(view.id, launchNumbered(index));
  return [
    html("span.brand", "warpsim"),
    html(
      "div.title",
      html("h1", { tip: launch?.signature }, launch?.name ?? "Report"),
      note(facts.filter(Boolean).join(" · ")),
    ),
    report.status !== "ok" && html("a.pill.bad", { href: address("problems", launch) }, inWords(report.status)),
    options.length > 1 && fill(chooser("Launch", options, launch.index, choose), [{ id: "launch" }]),
    html("button", { id: "theme", "aria-label": "Switch between light and dark", onclick: toggleTheme }, "◐"),
  ];
}

function tab(view, current, launch) {
  const link = { id: `tab-${view.id}`, href: address(view.id, launch), "aria-keyshortcuts": tabs.indexOf(view) + 1 };
  return html("a", link, { "aria-current": view === current && "page" }, view.title);
}

function frameKeys(view, launch) {
  const go = (toView, toLaunch) => () => goTo(toView.id, toLaunch);
  const neighbour = (step) => data.launches[data.launches.indexOf(launch) + step] ?? launch;
  const digits = Object.fromEntries(tabs.map((each, i) => [(i + 1) % 10, go(each, launch)]));
  return { ...digits, "[": go(view, neighbour(-1)), "]": go(view, neighbour(1)), t: toggleTheme };
}

// `ofView` has what the keys do, by the keys with spaces between them.
function keyHints(ofView) {
  const hints = {
    ...ofView,
    [`1–${Math.min(tabs.length, 9)}`]: "views",
    ...(data.launches.length > 1 && { "[ ]": "launches" }),
    t: "theme",
  };
  const hint = ([keys, does]) =>
    html(
      "span",
      keys.split(" ").map((key) => [html("kbd", key), " "]),
      does,
    );
  return html("p.row.legend.muted", Object.entries(hints).map(hint));
}

function show() {
  const where = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  const view = tabs.find(({ id }) => id === where.view) ?? tabs[0];
  const launch = launchNumbered(Number(where.launch)) ?? opening;
  const focused = document.activeElement.id;

  viewKeys = {};
  refill(document.getElementById("masthead"), masthead(view, launch));
  refill(
    document.querySelector("nav"),
    tabs.map((each) => tab(each, view, launch)),
  );
  const lack = view.needs?.reduce((found, need) => found ?? need(launch), null);
  const content = lack ? card(`No ${view.title.toLowerCase()} to show`, html("p", lack)) : view.render(launch, where);
  refill(document.querySelector("main"), content, keyHints(lack ? {} : view.keyHints));

  document.onkeydown = onKeys({ ...frameKeys(view, launch), ...viewKeys });
  document.getElementById(focused)?.focus();
  showTip();
  scrollTo(0, 0);
}

const darkPreferred = matchMedia("(prefers-color-scheme: dark)");
darkPreferred.addEventListener("change", repaintCanvases);
addEventListener("hashchange", show);
show();
