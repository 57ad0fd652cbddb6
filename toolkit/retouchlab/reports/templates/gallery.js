"use strict";
const AT_A_TIME = 24; // More cards are made as the reader nears the end, so any number of pairs opens at once.
const COLOURS = ["#d55e00", "#0072b2", "#009e73", "#e69f00", "#cc79a7", "#56b4e9"];
const pairs = JSON.parse(document.getElementById("pairs").textContent); // The most edited first.
const [form, cards, more, dialog] = ["#choices", "#cards", "#more", "dialog"].map((id) => document.querySelector(id));
const choices = form.elements;
let chosen = [];
let enlarged = 0;

const kindsOf = (pair) => (pair.verdict ? [pair.verdict.slice(0, -1)] : pair.edits.map((edit) => edit.kind));
const amountOf = (pair, kind) => Math.abs(pair.edits.find((edit) => edit.kind === kind)?.amount ?? 0);
const alphabet = new Intl.Collator(undefined, { numeric: true });
const ORDERS = {
  most: () => 0,
  least: (a, b) => b.rank - a.rank,
  highest: (a, b) => b.rating - a.rating,
  lowest: (a, b) => a.rating - b.rating,
  name: (a, b) => alphabet.compare(a.name, b.name),
};

function offerKinds() {
  const counts = new Map();
  for (const kind of pairs.flatMap(kindsOf)) counts.set(kind, (counts.get(kind) ?? 0) + 1);
  for (const [kind, count] of [...counts].sort((a, b) => alphabet.compare(a[0], b[0]))) {
    choices.kind.append(new Option(`${kind} (${count})`, kind));
    if (pairs.some((pair) => amountOf(pair, kind))) form.querySelector("optgroup").append(new Option(kind, kind));
  }
}

function choose() {
  const [kind, order, text] = [choices.kind.value, choices.order.value, choices.text.value.toLowerCase()];
  const [from, to] = [choices.from?.valueAsNumber, choices.to?.valueAsNumber];
  chosen = pairs
    .filter((pair) => (!kind || kindsOf(pair).includes(kind)) && pair.name.toLowerCase().includes(text))
    .filter((pair) => !(pair.rating < from || pair.rating > to))
    .sort(ORDERS[order] ?? ((a, b) => amountOf(b, order) - amountOf(a, order)));
  document.getElementById("count").textContent =
    `Pairs shown: ${chosen.length.toLocaleString("en")} of ${pairs.length.toLocaleString("en")}`;
  cards.replaceChildren();
  showMore();
}

function showMore() {
  const shown = cards.children.length;
  cards.append(...chosen.slice(shown, shown + AT_A_TIME).map(makeCard));
  more.hidden = cards.children.length === chosen.length;
}

function makeCard(pair) {
  const card = document.getElementById("card").content.firstElementChild.cloneNode(true);
  const part = (selector) => card.querySelector(selector);
  const write = (selector, text) => (text ? (part(selector).textContent = text) : part(selector).remove());
  write("h2", pair.name);
  write(".verdict", pair.verdict);
  const [rating, low, high] = [pair.rating, pair.low, pair.high].map((value) => value?.toFixed(2));
  write(".rating", rating && `Predicted rating ${rating} (${low} to ${high})`);
  const notes = [pair.warning, ...pair.notes].filter(Boolean);
  for (const [selector, lines] of [[".unjudged", pair.unjudged], [".notes", notes]]) {
    if (lines.length) part(`${selector} ul`).append(...lines.map(listItem));
    else part(selector).remove();
  }
  if (pair.warning) part(".notes").open = true;

  const photo = part(".photo");
  photo.querySelectorAll("img").forEach((image, place) => (image.src = pair.images[place]));
  photo.ariaLabel = `Show ${pair.name} before it was retouched`;
  photo.ariaPressed = choices.before.checked;
  photo.onclick = () => (photo.ariaPressed = photo.ariaPressed === "false");
  part(".enlarge").ariaLabel = `Enlarge ${pair.name}`;
  part(".enlarge").onclick = () => enlarge(chosen.indexOf(pair));
  markEdits(pair, part("svg"), part(".edits"));
  return card;
}

function listItem(text) {
  return Object.assign(document.createElement("li"), { textContent: text });
}

// The most noticeable edits are marked, and the one that was chosen. Pointing at any shows it alone.
function markEdits(pair, svg, list) {
  const [height, width] = pair.shape;
  svg.setAttribute("viewBox", `-0.5 -0.5 ${width} ${height}`);
  const isChosen = (edit) => [choices.kind.value, choices.order.value].includes(edit.kind);
  const isUsual = (place) => place < COLOURS.length || isChosen(pair.edits[place]);
  const show = (wanted) => [...svg.children].forEach((mark, place) => mark.classList.toggle("faded", !wanted(place)));
  pair.edits.forEach((edit, place) => {
    const mark = svg.appendChild(drawMark(edit, Math.max(height, width) / 90));
    const line = list.appendChild(listItem(edit.text));
    for (const each of [mark, line]) each.style.setProperty("--mark", COLOURS[place] ?? "#767d85");
    line.classList.toggle("chosen", isChosen(edit));
    line.onpointerenter = () => show((other) => other === place);
    line.onpointerleave = () => show(isUsual);
  });
  show(isUsual);
}

// An outline, or a span with arrowheads that point the way its ends went.
function drawMark(edit, size) {
  const make = (name) => document.createElementNS("http://www.w3.org/2000/svg", name);
  const group = make("g");
  const draw = (points, kind) => {
    const path = group.appendChild(make("path"));
    path.setAttribute("d", `M${points.join("L")}${points.length > 2 ? "Z" : ""}`);
    path.setAttribute("class", kind);
  };
  for (const line of edit.marks) {
    draw(line, line.length > 2 ? "outline" : "span");
    for (const [[x, y], [otherX, otherY]] of line.length === 2 ? [line, [line[1], line[0]]] : []) {
      const angle = Math.atan2(y - otherY, x - otherX);
      const [dx, dy] = [size * Math.cos(angle), size * Math.sin(angle)];
      const [base, tip] = edit.amount > 0 ? [0, 2] : [2, 0];
      const corners = [[base, 1], [tip, 0], [base, -1]];
      draw(corners.map(([out, side]) => [x + out * dx - side * dy, y + out * dy + side * dx]), "heads");
    }
  }
  return group;
}

function enlarge(place) {
  enlarged = (place + chosen.length) % chosen.length;
  dialog.querySelector("article").replaceWith(makeCard(chosen[enlarged]));
  if (!dialog.open) dialog.showModal();
  dialog.querySelector(".photo").focus();
}

form.onsubmit = (event) => event.preventDefault();
form.oninput = ({ target }) => {
  if (target === choices.marks) document.body.classList.toggle("unmarked", !target.checked);
  else if (target === choices.before) cards.querySelectorAll(".photo").forEach((photo) => (photo.ariaPressed = target.checked));
  else choose();
};
more.onclick = showMore;
new IntersectionObserver(([end]) => end.isIntersecting && showMore(), { rootMargin: "800px" }).observe(more);
document.getElementById("previous").onclick = () => enlarge(enlarged - 1);
document.getElementById("next").onclick = () => enlarge(enlarged + 1);
dialog.onkeydown = ({ key }) => {
  const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
  if (step) enlarge(enlarged + step);
};
pairs.forEach((pair, rank) => (pair.rank = rank));
offerKinds();
choose();
