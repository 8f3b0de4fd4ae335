// Which turns and phrases a filter lets through, and in what order.
//
// A filter has a text for each of FILTER_KEYS. `phrase` is a row of a chart, and `within` a dialogue to show whole.

const FILTER_KEYS = ["text", "dialogue", "speaker", "outcome", "entity", "below", "labels", "order", "phrase", "within"];
const UNSCORED = { unknown: 0.9, unlinked: 0.901 }; // they have no probability, so they wait for the doubtful links

const LABEL_TESTS = {
  unlabelled: (phrase) => !labelOf(phrase),
  labelled: (phrase) => Boolean(labelOf(phrase)),
  corrected: (phrase) => Boolean(labelOf(phrase)) && !agrees(labelOf(phrase), phrase),
  half: (phrase) => !labelOf(phrase) && isHalfReviewed(phrase.turn),
};

const certaintyOf = ({ reading }) => reading.probability ?? UNSCORED[reading.status] ?? 1;
const asksAboutPhrases = ({ outcome, entity, below, labels }) => Boolean(outcome || entity || below || labels);
const isNarrowed = (filter) => Boolean(filter.text || filter.speaker || filter.order) || asksAboutPhrases(filter);

function hasOutcome({ status, outcome }, wanted) {
  return wanted === "mentions" ? status !== "unlinked" : wanted === status || wanted === outcome;
}

function fits(phrase, { outcome, entity, below, labels, phrase: words }) {
  const { reading } = phrase;
  return (
    (!outcome || hasOutcome(reading, outcome)) &&
    (!entity || reading.named.includes(entity) || Boolean(labelOf(phrase)?.entities.includes(entity))) &&
    (!below || (reading.probability ?? 1) < Number(below)) &&
    (!labels || LABEL_TESTS[labels](phrase)) &&
    (!words || words === reading.phrase)
  );
}

const fittingPhrases = (turn, filter) => phrasesOf(turn).filter((phrase) => fits(phrase, filter));

function searchTurns({ dialogue, speaker, text }) {
  const sought = folded(text);
  return allTurns.filter((turn) => (
    (!dialogue || turn.dialogue === dialogue) &&
    (!speaker || turn.speaker === speaker) &&
    (!sought || (turn.folded ??= folded(turn.text)).includes(sought))
  ));
}

// Each turn by its least certain phrase. Those that the log has labelled already come last.
function leastCertainFirst(turns, filter) {
  const rank = (turn) => Math.min(2, ...fittingPhrases(turn, filter).map(certaintyOf)) + (turn.given?.isWhole ? 1 : 0);
  return turns.map((turn) => [rank(turn), turn]).sort((a, b) => a[0] - b[0]).map(([, turn]) => turn);
}

function selectTurns(searched, filter) {
  if (filter.within) return allTurns.filter((turn) => turn.dialogue === filter.within);
  if (filter.outcome === "errors") return searched.filter((turn) => turn.notes.error);
  const turns = asksAboutPhrases(filter) ? searched.filter((turn) => fittingPhrases(turn, filter).length) : searched;
  return filter.order ? leastCertainFirst(turns, filter) : turns;
}
