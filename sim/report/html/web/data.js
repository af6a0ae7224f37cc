// The data that report_page.cpp embeds, and the list of views that show it.
"use strict";

const embedded = (id) => JSON.parse(document.getElementById(id).textContent);
const data = embedded("data");
const { report } = data;
const terms = new Map(Object.entries(data.terms));

// A launch's `profile` may be megabytes, so it is parsed when a view first asks for it.
for (const launch of data.launches.filter((each) => each.recorded)) {
  let profile;
  Object.defineProperty(launch, "profile", { get: () => (profile ??= embedded(`profile-${launch.index}`)) });
}

const isTimed = (launch) => launch.cycles > 0;
const weightOf = (work) => (report.total.cycles > 0 ? (work.cycles ?? 0) : work.warp_instructions);
const launchesByIndex = new Map(data.launches.map((launch) => [launch.index, launch]));
const launchNumbered = (index) => launchesByIndex.get(index);

// Each is { id, title, render, shown?, needs?, keyHints? }. `render(launch, where)` gives its elements; `where` has the
// rest of the address. `needs` are functions of the launch that give the reason, if it lacks something.
const views = [];

// The keys of the view that is open, as `onKeys` takes them.
let viewKeys = {};

function address(view, launch, where = {}) {
  return `#${new URLSearchParams({ view, ...(launch && { launch: launch.index }), ...where })}`;
}

function goTo(view, launch, where) {
  location.hash = address(view, launch, where);
}

// How to have a launch timed that was not.
const timingCure = () => (report.mode.functional ? "without --functional" : "with this launch among those of --time");

function needsTiming(launch) {
  if (isTimed(launch)) return null;
  return launch.cycles === 0 ? "This launch never began." : `This view needs timing: run again ${timingCure()}.`;
}

function needsProfile(launch) {
  if (launch.recorded) return null;
  if (!isTimed(launch) && !report.mode.functional) return needsTiming(launch);
  const others = data.launches.filter((other) => other.recorded && other.kernel === launch.kernel);
  return [
    `This launch was not recorded in detail. To record it, run again with --record-launch ${launch.index}.`,
    others.length > 0 && [" ", html("a", { href: address("source", others[0]) }, `Launch ${others[0].index}`)],
    others.length > 0 && " of the same kernel was.",
  ];
}

// A line of the launch's source, or undefined.
function sourceText(launch, file, line) {
  const source = launch.profile?.sources.find((each) => each.file === file);
  return source?.lines.find(([number]) => number === line)?.[1];
}

// "(3, 1)" for a linear index within `sides`.
function coordinates(index, [x, y, z]) {
  const parts = [index % x, Math.floor(index / x) % y, Math.floor(index / x / y)];
  return y * z === 1 ? `${index}` : `(${parts.slice(0, z > 1 ? 3 : 2).join(", ")})`;
}
