// Selects words that the pipeline missed, with the keyboard, the mouse or a finger.

const segmenter = new Intl.Segmenter(undefined, { granularity: "word" });
let selection = null; // {turn, words, anchor, focus}: its fixed and its moving end are indexes of words

const saidIn = (turn) => turnElements.get(turn).querySelector(".said");

// An emoji is a word too, since it can name a thing.
function wordsOf(turn) {
  const words = [];
  let end = 0;
  for (const { segment } of segmenter.segment(turn.text)) {
    const start = end;
    end += lengthOf(segment);
    if (/[^\s\p{P}\p{C}]/u.test(segment)) words.push({ start, end, text: segment });
  }
  return words;
}

// The node and the place in it at which so many code points of an element's text have gone by.
function pointIn(element, offset) {
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  let left = sliceOf(element.textContent, 0, offset).length;
  while (walker.nextNode() && left > walker.currentNode.length) left -= walker.currentNode.length;
  return [walker.currentNode, left];
}

function offsetIn(element, node, place) {
  const before = new Range();
  before.setStart(element, 0);
  before.setEnd(node, place);
  return lengthOf(before.toString());
}

// The page's scroll padding is what the details take up on a phone.
function revealSelection() {
  const { top, bottom } = getSelection().getRangeAt(0).getBoundingClientRect();
  const style = getComputedStyle(document.documentElement);
  const [above, below] = [style.scrollPaddingTop, style.scrollPaddingBottom].map(parseFloat);
  scrollBy(0, top < above ? top - above : Math.max(0, bottom - innerHeight + below));
}

function selectWords(turn, words, anchor, focus = anchor) {
  openPageOf(turn);
  byId("turns").focus({ preventScroll: true });
  selection = { turn, words, anchor, focus };
  const [start, end] = [words[Math.min(anchor, focus)].start, words[Math.max(anchor, focus)].end];
  getSelection().setBaseAndExtent(...pointIn(saidIn(turn), start), ...pointIn(saidIn(turn), end));
  choose(phraseAt(turn, start, end));
  revealSelection();
}

// It starts at the word that was searched for, if there is one.
function selectFrom(position, step, offset = null) {
  const sought = folded(view.filter.text).split(" ")[0];
  const isFirst = (word) => (offset === null ? folded(word.text).includes(sought) : word.end > offset);
  for (; view.turns[position]; position += step) {
    const turn = view.turns[position];
    const words = turn.notes.error ? [] : wordsOf(turn);
    if (words.length) return selectWords(turn, words, Math.max(0, words.findIndex(isFirst)));
  }
}

function startSelecting() {
  const { chosen } = view;
  selectFrom(chosen ? view.turns.indexOf(chosen.turn) : view.page * PAGE_TURNS, 1, chosen?.start);
}

function moveSelection({ key, shiftKey }) {
  const { turn, words, anchor, focus } = selection;
  const step = ARROWS[key];
  if (key === "ArrowUp" || key === "ArrowDown") return selectFrom(view.turns.indexOf(turn) + step, step);
  const next = Math.max(0, Math.min(focus + (saidIn(turn).dir === "rtl" ? -step : step), words.length - 1));
  selectWords(turn, words, shiftKey ? anchor : next, next);
}

function dropSelection() {
  selection = null;
  if (byId("turns").contains(getSelection().anchorNode)) getSelection().removeAllRanges();
}

// Follows what a mouse or a finger selects in one turn. A selection that ends stays chosen: a tap on a button ends it.
function readSelection() {
  if (getSelection().isCollapsed || !getSelection().rangeCount) return;
  const range = getSelection().getRangeAt(0);
  const turn = [...turnElements.keys()].find((one) => saidIn(one).contains(range.commonAncestorContainer));
  if (!turn || turn.notes.error) return;
  const from = offsetIn(saidIn(turn), range.startContainer, range.startOffset);
  const to = offsetIn(saidIn(turn), range.endContainer, range.endOffset);
  const words = wordsOf(turn);
  const isTouched = (word) => overlap(word, { start: from, end: to });
  const [anchor, focus] = [words.findIndex(isTouched), words.findLastIndex(isTouched)];
  if (anchor < 0) return;
  const phrase = phraseAt(turn, Math.max(from, words[anchor].start), Math.min(to, words[focus].end));
  if (phrase === view.chosen) return;
  selection = { turn, words, anchor, focus };
  choose(phrase);
}
