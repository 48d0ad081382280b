// Conveniences only: without this file every page still works, and secrets stay masked.
"use strict";

const root = document.documentElement;
root.classList.add("scripted");
// Set before the first paint, so that the other theme does not flash.
if (localStorage.theme) root.dataset.theme = localStorage.theme;

function switchTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const theme = (root.dataset.theme || system) === "dark" ? "light" : "dark";
  root.dataset.theme = theme;
  localStorage.theme = theme === system ? "" : theme;
}

async function reveal(button) {
  const response = await fetch(`/secret/${button.dataset.secret}`).catch(() => null);
  if (!response?.ok) {
    button.textContent = "reload the page to see it";
    return;
  }
  const shown = document.createElement("span");
  shown.className = "revealed";
  shown.textContent = await response.text();
  button.replaceWith(shown);
}

// Replaces a link by the part of its page that matters. If that fails, the link stays.
async function include(place) {
  const response = await fetch(place.querySelector("a").href).catch(() => null);
  if (!response?.ok) return;
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  place.replaceWith(page.querySelector("[data-part]"));
}

async function fetched(address) {
  const response = await fetch(address);
  if (!response.ok) throw new Error(response.statusText);
  return new TextDecoder("utf-8", { ignoreBOM: true }).decode(await response.arrayBuffer());
}

async function unmasked(element) {
  const clone = element.cloneNode(true);
  for (const secret of clone.querySelectorAll(".secret")) {
    secret.replaceWith(await fetched(`/secret/${secret.dataset.secret}`));
  }
  return clone.textContent;
}

// What is at the button's address, or else the text before the button, with its secrets.
async function copy(button) {
  const label = (button.dataset.label ??= button.textContent);
  try {
    const [address, shown] = [button.dataset.copy, button.previousElementSibling];
    const text = await (address ? fetched(address) : unmasked(shown));
    await navigator.clipboard.writeText(text);
    button.textContent = "Copied";
  } catch {
    button.textContent = "Could not copy";
  }
  setTimeout(() => (button.textContent = label), 2000);
}

function focusNext(stops, step) {
  const at = stops.indexOf(document.activeElement);
  const inView = stops.find((stop) => stop.getBoundingClientRect().top > 60);
  (at < 0 ? inView : stops[at + step])?.focus();
}

const visible = (selector) =>
  [...document.querySelectorAll(selector)].filter((one) => one.checkVisibility());

function arrow(step) {
  if (document.activeElement.matches(".calendar a")) focusNext(visible(".calendar a"), step);
  else document.querySelector(`[data-arrow][rel=${step < 0 ? "prev" : "next"}]`)?.click();
}

const keys = {
  "/": () => {
    document.getElementById("q").focus();
    document.getElementById("q").select();
  },
  j: () => focusNext(visible("[data-stop]"), 1),
  k: () => focusNext(visible("[data-stop]"), -1),
  ArrowLeft: () => arrow(-1),
  ArrowRight: () => arrow(1),
};

addEventListener("keydown", (event) => {
  if (event.target.matches("input, select")) {
    if (event.key === "Escape") event.target.blur();
    if (event.key === "Enter" && event.target.matches(".changed select")) {
      event.preventDefault();
      event.target.form.requestSubmit();
    }
  } else if (keys[event.key] && !(event.ctrlKey || event.metaKey || event.altKey)) {
    // Arrows also scroll wide code.
    if (!event.key.startsWith("Arrow")) event.preventDefault();
    keys[event.key]();
  }
});

addEventListener("click", (event) => {
  if (event.target.matches(".theme")) switchTheme();
  if (event.target.matches("[data-copy]")) copy(event.target);
  if (event.target.matches(".secret")) {
    event.preventDefault(); // it may stand inside a link
    reveal(event.target);
  }
});

// A pick from an open list is a choice. A key in a closed list, or a part of a date, is only a
// step towards one, and waits for Enter or the form's button.
let keyed = false;
for (const type of ["keydown", "keypress"]) {
  addEventListener(type, () => {
    keyed = true;
    setTimeout(() => (keyed = false));
  });
}
addEventListener("change", ({ target }) => {
  if (!target.matches("[data-submit]")) return;
  if (target.matches("select") && !keyed) target.form.requestSubmit();
  else target.form.classList.add("changed");
});

// Going back restores what a list showed when it was left, which is not what this page is for.
addEventListener("pageshow", () => {
  document.querySelectorAll("select[data-submit]").forEach((list) => list.form.reset());
});

addEventListener("DOMContentLoaded", () => {
  document.querySelectorAll("[data-include]").forEach(include);
  // The calendar is one stop for the tab key; the arrows move within it.
  const days = [...document.querySelectorAll(".calendar a")];
  days.slice(0, -1).forEach((day) => (day.tabIndex = -1));
  // On a narrow screen, the last active day is in view.
  const scroller = document.querySelector(".scroller");
  if (days.length) {
    const right = (one) => one.getBoundingClientRect().right;
    scroller.scrollLeft += right(days.at(-1)) - right(scroller) + 40;
  }

  const current = document.querySelector("aside [aria-current]");
  if (current) current.closest("aside").scrollTop = current.offsetTop - 200;

  // After back or reload, the browser knows better where the reader was.
  const target = document.querySelector(".target");
  if (target && performance.getEntriesByType("navigation")[0].type === "navigate") {
    const fits = target.offsetHeight < innerHeight / 2;
    target.scrollIntoView({ block: fits ? "center" : "start" });
    const match = target.querySelector("mark.best, .match mark");
    for (let one = match; one; one = one.parentElement) if (one.matches("details")) one.open = true;
    // This also scrolls the box around a long output.
    if (match) match.scrollIntoView({ block: "center", inline: "nearest" });
    (target.querySelector(":scope > summary") ?? target).focus({ preventScroll: true });
  }
});
