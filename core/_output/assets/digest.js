"use strict";
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const back = document.getElementById("back");
let chosen = null;

function showEvidence(claim, shown) {
  const panel = document.getElementById(claim.getAttribute("aria-controls"));
  claim.setAttribute("aria-expanded", shown);
  panel.hidden = !shown;
  for (const link of all("a", panel)) document.getElementById(link.hash.slice(1)).classList.toggle("lit", shown);
  if (shown) panel.scrollIntoView({ block: "nearest" });
}

function choose(claim) {
  if (chosen) showEvidence(chosen, false);
  chosen = claim === chosen ? null : claim;
  if (chosen) showEvidence(chosen, true);
  back.hidden = true;
}

document.addEventListener("click", ({ target }) => {
  if (target.closest(".claim")) choose(target.closest(".claim"));
  if (target.matches(".evidence a")) {
    document.getElementById(target.hash.slice(1)).closest("details").open = true;
    back.hidden = false;
  }
});
document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") choose(null);
  if (event.target.matches(".claim") && ["Enter", " "].includes(event.key)) {
    event.preventDefault();
    choose(event.target);
  }
});
back.addEventListener("click", () => {
  back.hidden = true;
  chosen?.focus();
});

const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

// Ticks are kept by paper, since a browser would restore them by position. Storage may be switched off.
const STORE = `toolkit shortlist ${location.pathname}`;
function storedTicks() {
  try {
    return new Set(JSON.parse(localStorage.getItem(STORE)));
  } catch {
    return new Set();
  }
}

function setUpDigest(table) {
  const search = document.getElementById("search");
  const rows = [...table.tBodies];
  const texts = new Map();
  const shortlist = () => [...table.tBodies].filter((row) => row.querySelector("input").checked);

  function textOf(row) {
    if (!texts.has(row)) texts.set(row, folded(all(".open, .gist, .byline, .claim", row).map((e) => e.textContent).join(" ")));
    return texts.get(row);
  }

  function update() {
    const words = folded(search.value).split(/\s+/).filter(Boolean);
    for (const row of rows) row.hidden = !words.every((word) => textOf(row).includes(word));
    const shown = rows.filter((row) => !row.hidden).length;
    const ticked = shortlist().length;
    document.getElementById("count").textContent = `${shown} shown, ${ticked} on the shortlist`;
    for (const button of all("[data-export]")) button.disabled = !ticked;
  }

  function restore() {
    const ticks = storedTicks();
    for (const row of rows) row.querySelector("input").checked = ticks.has(row.dataset.id);
    update();
  }

  document.addEventListener("input", update);
  table.addEventListener("change", () => {
    try {
      localStorage.setItem(STORE, JSON.stringify(shortlist().map((row) => row.dataset.id)));
    } catch {
      // The ticks then last until the page is left.
    }
  });
  window.addEventListener("pageshow", restore);
  restore();

  for (const button of all(".open")) {
    button.addEventListener("click", () => {
      const detail = button.closest("tr").nextElementSibling;
      detail.hidden = !detail.hidden;
      button.setAttribute("aria-expanded", !detail.hidden);
    });
  }

  const order = new Intl.Collator(undefined, { numeric: true }).compare;
  for (const button of all("th button", table)) {
    button.addEventListener("click", () => {
      const header = button.parentElement;
      const sign = header.getAttribute("aria-sort") === "ascending" ? -1 : 1;
      for (const other of all("th", table)) other.removeAttribute("aria-sort");
      header.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
      const key = (row) => row.rows[0].cells[header.cellIndex].dataset.key;
      for (const row of [...table.tBodies].sort((a, b) => sign * order(key(a), key(b)))) table.append(row);
    });
  }

  for (const button of all("[data-export]")) {
    button.addEventListener("click", () => {
      const { export: kind, header } = button.dataset;
      const rows = shortlist().map((row) => row.dataset[kind]);
      // The byte-order mark makes Excel read the file as UTF-8.
      const text = kind === "csv" ? "\ufeff" + header + rows.join("") : rows.join("\n");
      const link = document.createElement("a");
      link.href = URL.createObjectURL(new Blob([text], { type: "text/plain;charset=utf-8" }));
      link.download = kind === "csv" ? "shortlist.csv" : "shortlist.bib";
      link.click();
    });
  }
}

const digest = document.getElementById("digest");
if (digest) setUpDigest(digest);
