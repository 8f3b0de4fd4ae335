// What is on show, and the steps from one view to the next. One page of turns is in the document at a time.

const PAGE_TURNS = 200;

const view = {
  filter: {},
  turns: [], // those that fitted when the filter was set. Labelling leaves them, so that nothing jumps
  page: 0,
  chosen: null, // a phrase
  origin: null, // the one that was chosen when its dialogue was opened
};

const lastPage = () => Math.max(0, Math.ceil(view.turns.length / PAGE_TURNS) - 1);
const pageOf = (turn) => Math.floor(view.turns.indexOf(turn) / PAGE_TURNS);
const turnsOnPage = () => view.turns.slice(view.page * PAGE_TURNS, (view.page + 1) * PAGE_TURNS);
const isSorted = () => Boolean(view.filter.order) && !view.filter.within;

// The page is that of the chosen phrase, if the filter lets its turn through.
function show(filter, page = 0, chosen = null) {
  view.filter = filter;
  const searched = searchTurns(filter);
  view.turns = selectTurns(searched, filter);
  view.chosen = chosen && view.turns.includes(chosen.turn) ? chosen : null;
  view.page = view.chosen ? pageOf(chosen.turn) : Math.min(page, lastPage());
  drawForm();
  drawCharts(searched);
  drawTurns();
}

// A step that Back undoes, unless it only `amends` the last one.
function setFilter(changes, { chosen = null, amends = false } = {}) {
  if (!amends) leaveAddress();
  show({ ...view.filter, within: "", ...changes }, 0, chosen);
  writeAddress();
}

function goToPage(page) {
  leaveAddress();
  view.page = Math.max(0, Math.min(page, lastPage()));
  view.chosen = null;
  drawTurns();
  byId("turns").focus({ preventScroll: true });
  if (byId("dialogues").getBoundingClientRect().top < 0) byId("dialogues").scrollIntoView();
}

function choose(phrase) {
  view.chosen = phrase;
  markChosen();
  drawDetails();
  writeAddress();
}

function openPageOf(turn) {
  if (turnElements.has(turn)) return;
  view.page = pageOf(turn);
  view.chosen = null;
  drawTurns();
}

function goTo(phrase, block = "nearest") {
  dropSelection();
  openPageOf(phrase.turn);
  choose(phrase);
  phraseElements.get(phrase).focus({ preventScroll: true });
  phraseElements.get(phrase).scrollIntoView({ block });
}

// Words that have no label have no element either, so they are selected again.
function returnTo(phrase, block = "nearest") {
  if (phrasesOf(phrase.turn).includes(phrase)) goTo(phrase, block);
  else selectFrom(view.turns.indexOf(phrase.turn), 1, phrase.start);
}

// The phrases that fit the filter, turn by turn from this one on. In a dialogue that is shown whole, all do.
function* phrasesFrom(turn, step = 1) {
  for (let position = view.turns.indexOf(turn); view.turns[position]; position += step) {
    yield fittingPhrases(view.turns[position], view.filter.within ? {} : view.filter);
  }
}

function move(step, from) {
  const { turn } = from;
  const place = (phrase) => phrasesOf(turn).indexOf(phrase);
  const isAhead = (phrase) => phrase.turn !== turn || (place(phrase) - place(from)) * step > 0;
  for (const phrases of phrasesFrom(turn, step)) {
    const next = phrases.filter(isAhead).at(step > 0 ? 0 : -1);
    if (next) return goTo(next);
  }
}

function toggleDialogue() {
  const { filter } = view;
  const chosen = (filter.within && view.origin?.turn.dialogue === filter.within && view.origin) || view.chosen;
  if (!filter.within && !(chosen?.turn.dialogue && isNarrowed(filter))) return;
  view.origin = chosen;
  setFilter({ within: filter.within ? "" : chosen.turn.dialogue }, { chosen });
  if (view.chosen) returnTo(view.chosen, "center");
  else byId("turns").focus();
}

function closeDetails() {
  dropSelection();
  const element = phraseElements.get(view.chosen);
  (element ?? byId("turns")).focus({ preventScroll: true });
  choose(null);
  if (element) makeTabStop(element);
}
