// The files that the page gives: a labelled log, and the filtered turns as a spreadsheet.

const CSV_COLUMNS = [
  "dialogue", "turn", "speaker", "text", "start", "end", "mention", "status", "entities", "names", "probability",
  "basis", "candidates", "question", "qualifiers", "label", "error",
];
const FORMULA = /^(?:[\t\r\n]|\s*[=+\-@＝＋－＠])/; // as in batch/table.py

function download(name, type, parts) {
  const link = Object.assign(make("a"), { href: URL.createObjectURL(new Blob(parts, { type })), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

// The context and the log's own labels stay the JSON that they were: JavaScript would round a long number.
function labelledLine(turn) {
  const fields = ["dialogue", "speaker"].filter((key) => turn[key]).map((key) => [key, turn[key]]);
  const member = ([key, value]) => `"${key}": ${JSON.stringify(value)}`;
  const gold = turn.labels ? member(goldOf(turn)) : turn.given?.json;
  return `{${[...fields.map(member), member(["text", turn.text]), turn.kept, gold].filter(Boolean).join(", ")}}\n`;
}

// A dialogue that has a label comes whole, since its other turns are the context.
function downloadLabels() {
  if (!allTurns.some((turn) => turn.labels)) return;
  const hasLabels = (turn) => turn.labels || turn.given;
  const dialogues = new Set(allTurns.filter(hasLabels).map((turn) => turn.dialogue));
  const turns = turnsInLog.filter((turn) => (turn.dialogue ? dialogues.has(turn.dialogue) : hasLabels(turn)));
  download("labels.jsonl", "application/jsonl", turns.filter((turn) => !turn.notes.error).map(labelledLine));
  unsaved.clear();
  drawProgress();
}

// A spreadsheet would run text that starts like a formula. All text is quoted, so that no other delimiter splits it.
function csvCell(value) {
  if (typeof value === "number") return value;
  const text = (value ?? "").replaceAll("\0", "\ufffd");
  return `"${FORMULA.test(text) ? "'" : ""}${text.replaceAll('"', '""')}"`;
}

function cellsOf(phrase) {
  const { status, entities: ids, named, probability, basis, candidates, question } = phrase.reading;
  const label = labelOf(phrase);
  const isMember = (id) => status === "resolved" && ids.length > 1 && ids.includes(id);
  return {
    start: phrase.start, end: phrase.end, mention: textOf(phrase), status, probability, basis, question,
    entities: ids.join(" | "),
    names: entities.size ? ids.map(nameOf).join(" | ") : "",
    candidates: candidates.map((one) => `${one.id} ${isMember(one.id) ? "linked" : one.probability.toFixed(2)}`).join(" | "),
    qualifiers: named.slice(ids.length).join(" | "),
    label: label && describeLabel(label, (id) => id),
  };
}

// Without the byte order mark, Excel reads UTF-8 as Windows-1252.
function downloadCsv() {
  const rows = view.turns.flatMap((turn) => {
    const { dialogue, number, speaker, text, notes } = turn;
    const phrases = fittingPhrases(turn, view.filter).map(cellsOf);
    const common = { dialogue, turn: number, speaker, text, error: notes.error };
    return (phrases.length ? phrases : [{}]).map((cells) => ({ ...common, ...cells }));
  });
  const lines = rows.map((row) => `${CSV_COLUMNS.map((column) => csvCell(row[column])).join(",")}\r\n`);
  download("mentions.csv", "text/csv", [`\ufeff${CSV_COLUMNS.join(",")}\r\n`, ...lines]);
}
