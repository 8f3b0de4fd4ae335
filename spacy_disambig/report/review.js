// What the reviewer does: labels a phrase, goes on to the next, and undoes it.

const undoable = []; // each change's phrase, with its turn's labels as they were

function drawProgress() {
  const turns = allTurns.filter((turn) => turn.labels);
  const labels = turns.reduce((sum, turn) => sum + Object.keys(turn.labels).length, 0);
  const half = turns.filter(isHalfReviewed).length;
  const progress = `${counted(labels, "label")} in ${counted(turns.length, "turn")}`;
  byId("progress").textContent = labels ? progress + (half ? `, ${figure(half)} half-reviewed` : "") : "No labels yet";
  byId("download-labels").disabled = !labels;
  byId("discard").hidden = !labels;
  byId("unsaved").hidden = !unsaved.size;
}

// The next phrase is chosen at once, so this is where a slip of the finger shows.
function announce(...parts) {
  byId("last").replaceChildren(make("span", "", ...parts), ...(undoable.length ? [makeAction("z", "Undo")] : []));
}

function setLabels(turn, labels) {
  saveLabels(turn, labels);
  redrawTurn(turn);
  drawProgress();
}

function nextUnlabelled(turn, after = -1) {
  for (const phrases of phrasesFrom(turn)) {
    const left = phrases.filter((phrase) => !labelOf(phrase));
    if (!left.length) continue;
    if (isSorted()) return left.sort((a, b) => certaintyOf(a) - certaintyOf(b))[0];
    const next = left.find((phrase) => phrase.turn !== turn || phrase.start >= after);
    if (next) return next;
  }
}

function goOn(phrase, ...news) {
  // Whoever selects words is reading this turn, and may want more of them.
  const staysHere = selection !== null || isMissed(phrase);
  const next = staysHere ? null : nextUnlabelled(phrase.turn, phrase.start);
  announce(...news, !staysHere && !next && ". That was the last one.");
  if (next) goTo(next);
  else returnTo(phrase);
}

function labelChosen(label) {
  const phrase = view.chosen;
  undoable.push([phrase, phrase.turn.labels]);
  setLabels(phrase.turn, withLabel(phrase, label));
  goOn(phrase, ...quoted(clipped(textOf(phrase), 40)), " → ", isolated(clipped(describeLabel(label), 80)));
}

// Labels that are there already stay, the log's too.
function confirmTurn() {
  const { chosen } = view;
  const { turn } = chosen;
  const left = phrasesOf(turn).filter((phrase) => !labelOf(phrase));
  if (left.length) undoable.push([chosen, turn.labels]);
  for (const phrase of left) {
    const { status, entities: ids } = givenLabelOf(phrase) ?? confirmationOf(phrase);
    turn.labels = withLabel(phrase, { status, entities: ids });
  }
  setLabels(turn, turn.labels);
  goOn(chosen, `Confirmed ${counted(left.length, "phrase")}`);
}

function removeLabel() {
  const phrase = view.chosen;
  if (!labelOf(phrase)) return;
  undoable.push([phrase, phrase.turn.labels]);
  setLabels(phrase.turn, withLabel(phrase, null));
  announce("Removed the label of ", ...quoted(clipped(textOf(phrase), 40)));
  returnTo(phrase);
}

function undo() {
  if (!undoable.length) return;
  const [phrase, labels] = undoable.pop();
  setLabels(phrase.turn, labels);
  announce("Undone: ", ...quoted(clipped(textOf(phrase), 40)));
  if (view.turns.includes(phrase.turn)) returnTo(phrase);
}

function startReview() {
  if (!isSorted()) setFilter({ order: "doubt" });
  const first = nextUnlabelled(view.turns[0]);
  byId("review").scrollIntoView();
  if (first) goTo(first);
  else announce("No phrase that fits the filters is left to label.");
}

function discardLabels() {
  if (!confirm("Discard all your labels of this report? That can't be undone.")) return;
  for (const turn of allTurns) if (turn.labels) saveLabels(turn, null);
  undoable.length = 0;
  byId("last").replaceChildren();
  drawProgress();
  show(view.filter, view.page);
}

function followOtherTab({ key, newValue }) {
  const turn = key && readStored(key, newValue);
  if (!turn) return;
  redrawTurn(turn);
  drawProgress();
  if (view.chosen?.turn !== turn) return;
  byId("picker").close();
  dropSelection();
  choose(phraseElements.has(view.chosen) ? view.chosen : null);
}
