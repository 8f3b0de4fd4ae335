// Draws a page of turns, with their phrases marked.

const TURNS_BEFORE = 2; // shown above a turn that is out of its order, since "she" can't be judged without them
const LONGEST_BEFORE = 240;
const LONGEST_TAG = 44;

const turnElements = new Map();
const phraseElements = new Map();

// The first entity, by as much of its name and id as the phrase does not say already.
function tagFor(ids, text) {
  if (!ids.length) return "";
  const [said, name, both] = [folded(text), nameOf(ids[0]), nameAndId(ids[0])];
  let first = both;
  if (both !== name && said.includes(folded(name))) first = ids[0];
  else if (said === folded(name)) first = "";
  return ids.length > 1 ? `${clipped(first || name, LONGEST_TAG)} +${ids.length - 1}` : clipped(first, LONGEST_TAG);
}

function tagOf(phrase, text) {
  const label = labelOf(phrase);
  const { status, entities: ids } = phrase.reading;
  const link = status === "resolved" ? tagFor(ids, text) : "";
  if (!label) return link;
  return agrees(label, phrase) ? `✓ ${link}`.trim() : `✎ ${tagFor(label.entities, "") || "none"}`;
}

function makePhrase(phrase, text) {
  const { status, entities: ids } = phrase.reading;
  const [label, tag] = [labelOf(phrase), tagOf(phrase, text)];
  const element = make("span", status === "unlinked" && !label ? status : `mention ${status}`, text);
  element.classList.toggle("passed", !fits(phrase, view.filter));
  element.classList.toggle("corrected", LABEL_TESTS.corrected(phrase));
  element.tabIndex = -1;
  element.dir = directionOf(text);
  element.title = (label?.entities ?? ids).slice(0, 10).map(nameAndId).join(", ") || status;
  if (tag) element.dataset.link = tag;
  element.setAttribute("role", "button");
  element.setAttribute("aria-label", `${text}, ${status} ${tag}`.trim());
  element.onfocus = () => {
    // A mouse chooses with its click. On a narrow screen the details would open under it before the button came up.
    if (!element.matches(":focus-visible")) return;
    selection = null;
    choose(phrase);
    element.scrollIntoView({ block: "nearest" });
  };
  element.onclick = () => {
    if (getSelection().isCollapsed) goTo(phrase);
  };
  phraseElements.set(phrase, element);
  return element;
}

function makeRow(className, turn, text) {
  const speaker = Object.assign(isolated(turn.speaker, "quiet label"), { title: turn.speaker });
  return make("li", className, make("span", "quiet number", String(turn.number)), speaker, text);
}

const makeNote = (name, ...children) => make("span", `note ${name}`, make("b", "", `${name} `), ...children);

function makeTurn(turn) {
  const characters = Array.from(turn.text);
  const between = (start, end) => characters.slice(start, end).join("");
  const said = Object.assign(make("span", "said"), { dir: directionOf(turn.text) });
  const overlapping = [];
  let done = 0;
  for (const phrase of phrasesOf(turn)) {
    const element = makePhrase(phrase, between(phrase.start, phrase.end));
    if (phrase.start < done) {
      overlapping.push(" ", element);
    } else {
      said.append(between(done, phrase.start), element);
      done = phrase.end;
    }
  }
  said.append(between(done));
  const item = makeRow("turn", turn, said);
  if (turn.labels) item.classList.add(isWhole(turn) ? "whole" : "half");
  if (overlapping.length) item.append(makeNote("also", ...overlapping));
  for (const [name, note] of Object.entries(turn.notes)) item.append(makeNote(name, isolated(note)));
  for (const { mention, label } of givenLabelsLeft(turn)) {
    const words = label.start === undefined ? [] : [...quoted(between(label.start, label.end)), " "];
    if (mention === null) item.append(makeNote("gold", ...words, isolated(describeLabel(label))));
  }
  turnElements.set(turn, item);
  return item;
}

function makeTurnsBefore(turn, most = TURNS_BEFORE) {
  const { previous } = turn;
  if (!most || !previous || !turn.dialogue) return [];
  const end = sliceOf(previous.text, -LONGEST_BEFORE);
  const text = end === previous.text ? end : `…${end.replace(/^\S{1,20}\s/, "")}`;
  const row = makeRow("before", previous, Object.assign(make("span", "", text), { dir: directionOf(text) }));
  return [...makeTurnsBefore(previous, most - 1), row];
}

function drawTurns() {
  const shown = turnsOnPage();
  const parts = [];
  selection = null;
  turnElements.clear();
  phraseElements.clear();
  shown.forEach((turn, position) => {
    if (turn.dialogue !== shown[position - 1]?.dialogue || (isSorted() && turn.dialogue)) {
      parts.push(make("h2", turn.dialogue ? "" : "quiet", isolated(turn.dialogue || "Turns that stand alone")), make("ol"));
    }
    parts.at(-1).append(...(isSorted() ? makeTurnsBefore(turn) : []), makeTurn(turn));
  });
  byId("turns").replaceChildren(...parts);
  drawPagers(shown.length);
  choose(view.chosen);
}

function redrawTurn(turn) {
  if (!turnElements.has(turn)) return;
  for (const phrase of phraseElements.keys()) if (phrase.turn === turn) phraseElements.delete(phrase);
  turnElements.get(turn).replaceWith(makeTurn(turn));
}

function drawPagers(shown) {
  const start = view.page * PAGE_TURNS;
  const range = lastPage() ? `${figure(start + 1)}–${figure(start + shown)} of ` : "";
  byId("count").textContent = shown ? range + counted(view.turns.length, "turn") : "No turn fits these filters.";
  for (const pages of document.querySelectorAll(".pages")) {
    const [previous, next] = pages.querySelectorAll("button");
    const number = Object.assign(pages.querySelector("input"), { value: view.page + 1, max: lastPage() + 1 });
    pages.hidden = !lastPage();
    pages.querySelector(".last").textContent = figure(lastPage() + 1);
    Object.assign(previous, { disabled: view.page === 0, onclick: () => goToPage(view.page - 1) });
    Object.assign(next, { disabled: view.page === lastPage(), onclick: () => goToPage(view.page + 1) });
    number.onchange = () => goToPage(Number.isFinite(number.valueAsNumber) ? Math.trunc(number.value) - 1 : view.page);
  }
}

// Tab stops at one phrase only, so that it takes one press to pass the list.
function makeTabStop(element) {
  for (const other of byId("turns").querySelectorAll('[tabindex="0"]')) other.tabIndex = -1;
  if (element) element.tabIndex = 0;
}

const firstFitting = () => turnsOnPage().flatMap((turn) => fittingPhrases(turn, view.filter))[0];

function markChosen() {
  const element = phraseElements.get(view.chosen);
  byId("turns").querySelector("[aria-current]")?.removeAttribute("aria-current");
  element?.setAttribute("aria-current", "true");
  makeTabStop(element ?? phraseElements.get(firstFitting()));
}
