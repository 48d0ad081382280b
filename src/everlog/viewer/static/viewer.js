// Conveniences only: without this file every page still works, and secrets stay masked.
"use strict";

const root = document.documentElement;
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
  } else if (keys[event.key] && !(event.ctrlKey || event.metaKey || event.altKey)) {
    // Arrows also scroll wide code.
    if (!event.key.startsWith("Arrow")) event.preventDefault();
    keys[event.key]();
  }
});

addEventListener("click", (event) => {
  if (event.target.matches(".theme")) switchTheme();
  if (event.target.matches(".secret")) {
    event.preventDefault(); // it may stand inside a link
    reveal(event.target);
  }
});

// A date is typed in parts, and would be sent after the first digit of its year.
addEventListener("change", ({ target }) => {
  if (target.matches("[data-submit]:valid")) target.form.requestSubmit();
});

// Going back restores what a list showed when it was left, which is not what this page is for.
addEventListener("pageshow", () => {
  document.querySelectorAll("select[data-submit]").forEach((list) => list.form.reset());
});

addEventListener("DOMContentLoaded", () => {
  document.querySelectorAll("[data-include]").forEach(include);
  // The calendar is one stop for the tab key; the arrows move within it.
  [...document.querySelectorAll(".calendar a")].slice(0, -1).forEach((day) => (day.tabIndex = -1));

  const current = document.querySelector("aside [aria-current]");
  if (current) current.closest("aside").scrollTop = current.offsetTop - 200;

  // After back or reload, the browser knows better where the reader was.
  const target = document.querySelector(".target");
  if (target && performance.getEntriesByType("navigation")[0].type === "navigate") {
    const fits = target.offsetHeight < innerHeight / 2;
    target.scrollIntoView({ block: fits ? "center" : "start" });
    (target.querySelector(":scope > summary") ?? target).focus({ preventScroll: true });
  }
});
