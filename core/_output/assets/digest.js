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
  if (target.matches(".claim")) choose(target);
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
  chosen.focus();
});

function setUpDigest(table) {
  const search = document.getElementById("search");
  const texts = new Map([...table.tBodies].map((row) => [row, row.dataset.csv.toLowerCase()]));
  const shortlist = () => [...table.tBodies].filter((row) => row.querySelector("input").checked);

  function update() {
    const words = search.value.toLowerCase().split(/\s+/);
    for (const [row, text] of texts) row.hidden = !words.every((word) => text.includes(word));
    const shown = [...texts.keys()].filter((row) => !row.hidden).length;
    document.getElementById("count").textContent = `${shown} shown, ${shortlist().length} on the shortlist`;
    for (const button of all("[data-export]")) button.disabled = !shortlist().length;
  }
  document.addEventListener("input", update);
  update();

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
