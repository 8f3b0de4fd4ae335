// The reviewer's labels, and what they add up to in each turn.
//
// `turn.labels` has them by their phrase's key. A label is {start, end, status, entities}, as in a labelled log, but its
// status may be "none" too. `turn.given` has the labels that came with the log.

const NONE = { status: "none", entities: [] };

const linkTo = (ids) => ({ status: "resolved", entities: ids });
const labelOf = (phrase) => phrase.turn.labels?.[phrase.key];
const isMissed = (phrase) => phrase.reading.status === "missed";
const overlap = (a, b) => a.start < b.end && b.start < a.end;
const sameIds = (a, b) => a.length === b.length && a.every((id) => b.includes(id));

// The label that says that the pipeline was right. To "Do you mean Bo?", that can only be heard as a yes.
function confirmationOf({ reading: { status, entities } }) {
  if (status === "ambiguous" && entities.length === 1) return linkTo(entities);
  return status === "unlinked" || status === "missed" ? NONE : { status, entities };
}

function agrees(label, phrase) {
  const { status, entities } = phrase.reading;
  return sameIds(label.entities, entities) && (!entities.length || label.status === status);
}

// Selected words take the place of a phrase that they overlap, unless they are only its qualifier.
function displaces(words, phrase) {
  const isInside = ({ start, end }) => phrase.start + start <= words.start && words.end <= phrase.start + end;
  return overlap(words, phrase) && !phrase.reading.qualifiers.some(isInside);
}

// Those to show, in reading order.
function phrasesOf(turn) {
  if (!turn.labels) return turn.marked;
  const added = Object.entries(turn.labels)
    .filter(([key]) => !turn.marked.some((phrase) => phrase.key === key))
    .map(([, { start, end }]) => phraseAt(turn, start, end));
  const left = turn.marked.filter((phrase) => !added.some((words) => displaces(words, phrase)));
  return [...left, ...added].sort((a, b) => a.start - b.start || b.end - a.end);
}

// The turn's labels with this one put in, or with null taken out. They are a new object, so the old one can undo it.
function withLabel(phrase, label) {
  const { turn, key, start, end } = phrase;
  const labels = { ...turn.labels, [key]: label && { start, end, ...label } };
  if (!label) delete labels[key];
  for (const other of label && isMissed(phrase) ? phrasesOf(turn) : []) {
    if (other !== phrase && displaces(phrase, other)) delete labels[other.key];
  }
  return Object.keys(labels).length ? labels : null;
}

function isAbout({ mention, label }, phrase) {
  if (mention !== null) return phrase.key === `m${mention}`;
  return label.start !== undefined && displaces(label, phrase);
}

// Nothing tells which words it is about.
const isAdrift = ({ mention, label }) => mention === null && label.start === undefined;

// What the log's own labels say of a phrase.
function givenLabelOf(phrase) {
  const { given } = phrase.turn;
  const found = given?.labels.find((one) => isAbout(one, phrase));
  const isNone = given?.isWhole && !isMissed(phrase) && !given.labels.some(isAdrift);
  return found?.label ?? (isNone ? NONE : undefined);
}

// The log's own labels that the reviewer has not overruled.
function givenLabelsLeft(turn) {
  const relabelled = phrasesOf(turn).filter(labelOf);
  const gone = [...relabelled, ...turn.marked.filter((phrase) => !phrasesOf(turn).includes(phrase))];
  const corrections = relabelled.filter((phrase) => !agrees(labelOf(phrase), phrase)).map(labelOf);
  const isFound = (one) => isAdrift(one) && corrections.some((label) => sameIds(label.entities, one.label.entities));
  return (turn.given?.labels ?? []).filter((one) => !isFound(one) && !gone.some((phrase) => isAbout(one, phrase)));
}

const isWhole = (turn) => turn.given?.isWhole || phrasesOf(turn).every((one) => labelOf(one) ?? givenLabelOf(one));
const isHalfReviewed = (turn) => Boolean(turn.labels) && !isWhole(turn);

// Where the log's label says the same, its other fields stay: the verb, the head and so on.
function fullLabelOf(phrase) {
  const [own, given] = [labelOf(phrase), givenLabelOf(phrase)];
  return own && given?.status === own.status && sameIds(given.entities, own.entities) ? { ...given, ...own } : own;
}

// `gold` says that all its other words mean nothing, which only a whole turn can say. So there "none" needs no entry.
function goldOf(turn) {
  const whole = isWhole(turn);
  const own = phrasesOf(turn).map(fullLabelOf).filter((label) => label && !(whole && label.status === "none"));
  const gold = own.map((label) => (label.status === "none" ? { ...label, status: "unknown" } : label));
  return [whole ? "gold" : "partial_gold", [...gold, ...givenLabelsLeft(turn).map(({ label }) => label)]];
}

function describeLabel({ status, entities }, name = nameAndId) {
  if (status === "ambiguous") return `ask: ${entities.map(name).join(" or ")}`;
  return status === "resolved" ? entities.map(name).join(" + ") : status;
}
