"use strict";
const [list, score, system, order, search] =
  ["papers", "score", "system", "order", "search"].map((id) => document.getElementById(id));
const papers = [...list.children].map((element) => ({
  element,
  scores: element.dataset.scores.trim().split(" ").map(Number), // by system, then by score
  text: element.textContent.toLowerCase(),
}));

function show() {
  const column = system.selectedIndex * score.length + score.selectedIndex;
  const key = (paper) => (Number.isNaN(paper.scores[column]) ? Number.MAX_VALUE : order.value * paper.scores[column]);
  for (const paper of papers.sort((a, b) => key(a) - key(b))) {
    const value = paper.scores[column];
    paper.element.querySelector("output").textContent = Number.isNaN(value) ? "-" : value.toFixed(2);
    for (const card of paper.element.querySelectorAll("[data-values]")) {
      card.textContent = `${score.value} ${card.dataset.values.split(" ")[score.selectedIndex]}`;
    }
    list.append(paper.element);
  }
  filter();
}

function filter() {
  for (const paper of papers) paper.element.hidden = !paper.text.includes(search.value.toLowerCase());
}

for (const control of [score, system, order]) control.addEventListener("change", show);
search.addEventListener("input", filter);
window.addEventListener("pageshow", show); // a browser may have restored the controls
show();
papers[0].element.open = true;
