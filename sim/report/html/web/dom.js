// Builds elements. Strings only ever become text nodes and attribute values, so a user's text stays text.
"use strict";

// `parts` are children, lists of them and objects of attributes. False, null and undefined are left out.
function fill(node, parts) {
  for (const part of parts.flat(Infinity)) {
    if (part === false || part == null) continue;
    if (part.constructor !== Object) {
      node.append(part);
      continue;
    }
    for (const [name, value] of Object.entries(part)) {
      if (value === false || value == null) continue;
      if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
      else if (name === "class") node.classList.add(value);
      else if (name === "style") for (const entry of Object.entries(value)) node.style.setProperty(...entry);
      else node.setAttribute(name === "tip" ? "data-tip" : name, value);
    }
  }
  return node;
}

function refill(node, ...parts) {
  node.replaceChildren();
  return fill(node, parts);
}

function builderFor(namespace) {
  return (selector, ...parts) => {
    const [tag, ...classes] = selector.split(".");
    const node = document.createElementNS(namespace, tag);
    node.classList.add(...classes);
    return fill(node, parts);
  };
}

// html("p.muted.small", { id: "note" }, "Some ", html("b", "text"))
const html = builderFor("http://www.w3.org/1999/xhtml");
const svg = builderFor("http://www.w3.org/2000/svg");

// A listener for "keydown" that runs the action named by the key, such as "ArrowLeft" or "Shift+ArrowLeft".
function onKeys(actions) {
  return (event) => {
    const typing = event.target.matches("input, select") || (event.key === " " && event.target.matches("button"));
    const action = (event.shiftKey && actions[`Shift+${event.key}`]) || actions[event.key];
    if (!action || typing || event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  };
}
