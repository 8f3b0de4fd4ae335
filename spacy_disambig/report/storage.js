// Keeps the labels in the browser. All files on a disk may share one store, so each key has the report's digest in it.
// Each turn has a key of its own, so that two tabs don't undo each other's work.

const STORE_PREFIX = `spacy-disambig/v1/${data.id}/`; // labels of another shape need another version
const unsaved = new Set(); // turns whose labels the browser would not keep

function isSound(label, turn) {
  const { start, end, status, entities: ids } = label;
  const isSpan = [start, end].every(Number.isInteger) && 0 <= start && start < end && end <= lengthOf(turn.text);
  return isSpan && typeof status === "string" && ids.every((id) => typeof id === "string");
}

// Returns the turn, if the key is one of this report's.
function readStored(key, value) {
  const turn = key.startsWith(STORE_PREFIX) && turnsInLog[key.slice(STORE_PREFIX.length)];
  if (!turn) return null;
  try {
    const labels = JSON.parse(value);
    turn.labels = labels && Object.values(labels).every((label) => isSound(label, turn)) ? labels : null;
  } catch {
    turn.labels = null;
  }
  return turn;
}

function loadLabels() {
  try {
    for (const [key, value] of Object.entries(localStorage)) readStored(key, value);
  } catch {
    // The browser forbids it. The first label brings a warning.
  }
}

function saveLabels(turn, labels) {
  turn.labels = labels;
  try {
    if (labels) localStorage.setItem(STORE_PREFIX + turn.index, JSON.stringify(labels));
    else localStorage.removeItem(STORE_PREFIX + turn.index);
    unsaved.delete(turn);
  } catch {
    unsaved.add(turn);
  }
}
