// The log as the page uses it, unpacked from what data.py wrote.
//
// A phrase is a stretch of a turn that can have a label: a mention, an unlinked phrase, or words that were missed.
// Its reading is what the pipeline made of it.

const OUTCOMES = {
  words: "by words",
  context: "by context",
  answer: "by an answer",
  memory: "from memory",
  any: "to any of a kind",
};

const outcomeLabel = (outcome) => (Object.hasOwn(OUTCOMES, outcome) ? `resolved ${OUTCOMES[outcome]}` : outcome);

function emptyReading(status, phrase) {
  return { status, outcome: status, phrase, entities: [], named: [], candidates: [], qualifiers: [], probability: null };
}

// Of the link, or of the best option. The members of a set share theirs, and so do things that nothing tells apart.
function probabilityOf({ status, basis, entities, candidates }) {
  if (status === "unknown" || basis === "any" || !candidates.length) return null;
  const shares = candidates.filter(({ id }) => entities.includes(id)).map(({ probability }) => probability);
  if (status === "ambiguous") return Math.max(0, ...shares);
  if (shares.length < entities.length) return null;
  return Math.min(1, Math.round(1000 * shares.reduce((sum, share) => sum + share, 0)) / 1000);
}

function unpackReading(texts, [about, entityTexts, candidates, qualifiers], earlier) {
  const [text, status, basis, question, replaces] = about.map((index) => texts[index]);
  const reading = {
    text, status, basis, question, replaces,
    entities: entityTexts.map((index) => texts[index]),
    outcome: status === "resolved" && basis ? basis : status,
    phrase: status === "resolved" ? null : text.toLowerCase().replace(/\s+/g, " "),
    // Their offsets count from the start of this mention.
    qualifiers: qualifiers.map(([start, end, index]) => ({ start, end, reading: earlier[index] })),
    candidates: candidates.map(([probability, ...rest]) => {
      const [id, match, ...reasons] = rest.map((index) => texts[index]);
      return { probability, id, match, reasons };
    }),
  };
  reading.probability = probabilityOf(reading);
  reading.named = [...reading.entities, ...reading.qualifiers.flatMap((inner) => inner.reading.named)];
  return reading;
}

// A log may interleave its dialogues. Here each one's turns stand together, and `index` is a turn's place in the log.
function unpackTurns({ texts, readings: packed, turns }) {
  const readings = [];
  for (const reading of packed) readings.push(unpackReading(texts, reading, readings));
  const dialogues = new Map();
  turns.forEach(([dialogue, speaker, text, mentions, notes, unlinked, kept, given], index) => {
    if (!dialogues.has(dialogue)) dialogues.set(dialogue, []);
    const earlier = dialogues.get(dialogue);
    const turn = { index, dialogue: texts[dialogue], speaker: texts[speaker], text, notes: notes || {} };
    Object.assign(turn, { kept: texts[kept], given: JSON.parse(texts[given]), labels: null, previous: earlier.at(-1) });
    turn.marked = [
      ...mentions.map(([start, end, reading], i) => ({ turn, key: `m${i}`, start, end, reading: readings[reading] })),
      ...(unlinked || []).map(([start, end, name], i) => (
        { turn, key: `u${i}`, start, end, reading: emptyReading("unlinked", texts[name]) }
      )),
    ].sort((a, b) => a.start - b.start);
    turn.number = earlier.push(turn);
  });
  return [...dialogues.values()].flat();
}

const data = JSON.parse(document.getElementById("data").textContent);
const allTurns = unpackTurns(data);
const turnsInLog = allTurns.toSorted((a, b) => a.index - b.index);
const entities = new Map(data.entities.map(([id, name, about, aliases]) => [id, { id, name, about, aliases }]));

const textOf = (phrase) => sliceOf(phrase.turn.text, phrase.start, phrase.end);
const readingsOf = (turns) => turns.flatMap((turn) => turn.marked.map((phrase) => phrase.reading));
const nameOf = (id) => entities.get(id)?.name || id;

// The name with its id, unless the name says it already.
function nameAndId(id) {
  const name = nameOf(id);
  const letters = (text) => folded(text).replace(/[\s\p{P}]/gu, "");
  if (name === id || folded(name) === folded(id) || (/^\p{L}{3,}$/u.test(letters(id)) && letters(name).endsWith(letters(id)))) return name;
  // Beside a name that runs from right to left, "sword_1" would show as "1_sword".
  return RIGHT_TO_LEFT.test(name) ? `${name} (\u2068${id}\u2069)` : `${name} (${id})`;
}

// The same offsets always give the same object.
function phraseAt(turn, start, end) {
  const key = `${start}-${end}`;
  const marked = turn.marked.find((phrase) => phrase.start === start && phrase.end === end);
  return marked ?? ((turn.missed ??= {})[key] ??= { turn, key, start, end, reading: emptyReading("missed", null) });
}
