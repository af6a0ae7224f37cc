// The tip that explains whatever has a data-tip attribute, when it is under the pointer or has the focus.
"use strict";

const tip = Object.assign(document.createElement("div"), { id: "tip", role: "tooltip", hidden: true });
document.body.append(tip);

// Shows `text` below the point, or above if there is no room. With no text, it hides the tip.
function showTip(text, x, y) {
  tip.hidden = !text;
  if (!text) return;
  tip.textContent = text;
  tip.style.left = "0";
  const { width, height } = tip.getBoundingClientRect();
  tip.style.left = `${Math.max(4, Math.min(x, document.documentElement.clientWidth - width - 4))}px`;
  tip.style.top = `${y + height + 20 > innerHeight ? y - height - 16 : y + 16}px`;
}

addEventListener("pointerover", (event) => {
  showTip(event.target.closest("[data-tip]")?.dataset.tip, event.clientX, event.clientY);
});
addEventListener("focusin", ({ target }) => {
  if (!target.dataset?.tip) return showTip();
  const box = target.getBoundingClientRect();
  target.setAttribute("aria-describedby", "tip");
  showTip(target.dataset.tip, box.left, box.top + box.height / 2);
});
addEventListener("focusout", ({ target }) => target.removeAttribute?.("aria-describedby"));
addEventListener("keydown", (event) => event.key === "Escape" && showTip());
addEventListener("wheel", () => showTip(), { passive: true });
