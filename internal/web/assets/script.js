// Every page works without this script. It adds search as you type, keys and confirmations.
"use strict";

const form = document.getElementById("search");
const box = document.getElementById("q");
let running;
let timer;

function searchURL() {
  const parameters = new URLSearchParams(new FormData(form));
  if (box.value === "") parameters.delete("q");
  if (form.elements.sort?.selectedIndex === 0) parameters.delete("sort");
  return location.pathname + (parameters.size ? "?" + parameters : "");
}

// The server draws the whole page, and the parts that depend on the search are swapped in.
async function refresh() {
  running?.abort();
  const { signal } = (running = new AbortController());
  const url = searchURL();
  const status = document.getElementById("status");
  try {
    const response = await fetch(new URL(url, location.origin), { signal });
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    const results = page.getElementById("results");
    if (!results) throw new Error(`The server answered ${response.status} ${response.statusText}.`);
    status.replaceChildren(...page.getElementById("status").childNodes);
    document.getElementById("results").replaceWith(results);
    document.getElementById("done")?.remove();
    document.title = page.title;
    history.replaceState(null, "", url);
  } catch (error) {
    if (signal.aborted) return;
    status.textContent = error instanceof TypeError ? "The server does not answer. Is it still running?" : error.message;
    document.getElementById("results").replaceChildren();
  }
}

function refreshSoon() {
  clearTimeout(timer);
  timer = setTimeout(refresh, 40);
}

function moveFocus(step) {
  const stops = [box, ...document.querySelectorAll("#results .go")];
  const at = stops.indexOf(document.activeElement);
  if (at >= 0) stops[at + step]?.focus();
  return at >= 0;
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const typing = event.target.matches("input, select, textarea");
  if (event.key === "/" && !typing) {
    box.focus();
    box.select();
    event.preventDefault();
  } else if (event.key === "ArrowDown" || event.key === "ArrowUp") {
    if (moveFocus(event.key === "ArrowDown" ? 1 : -1)) event.preventDefault();
  }
}

if (form) {
  box.setSelectionRange(box.value.length, box.value.length);
  form.addEventListener("input", refreshSoon);
  document.addEventListener("keydown", onKey);
}

document.addEventListener("submit", (event) => {
  const question = event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});
