"use strict";
// The log as the page uses it: unpacked from what data.py wrote, filtered and counted.

const OUTCOMES = {
  words: "by words",
  context: "by context",
  answer: "by an answer",
  memory: "from memory",
  any: "to any of a kind",
};

function unpackReading(texts, [about, entityTexts, candidates, qualifiers], earlier) {
  const [text, status, basis, question, replaces] = about.map((index) => texts[index]);
  const entities = entityTexts.map((index) => texts[index]);
  return {
    text, status, basis, question, replaces, entities,
    outcome: status === "resolved" && basis ? basis : status,
    // A lone option is in doubt against whatever else its words can mean.
    pair: status === "ambiguous" ? JSON.stringify(entities.slice(0, 2).sort()) : null,
    phrase: status === "unknown" ? text.toLowerCase().replace(/\s+/g, " ") : null,
    qualifiers: qualifiers.map((index) => earlier[index]),
    candidates: candidates.map(([probability, ...rest]) => {
      const [id, match, ...reasons] = rest.map((index) => texts[index]);
      return { probability, id, match, reasons };
    }),
  };
}

// A log may interleave its dialogues. Here each one's turns stand together.
function unpackTurns({ texts, readings: packed, turns }) {
  const readings = [];
  for (const reading of packed) readings.push(unpackReading(texts, reading, readings));
  const dialogues = new Map();
  for (const [dialogue, speaker, text, mentions, notes, unlinked] of turns) {
    if (!dialogues.has(dialogue)) dialogues.set(dialogue, []);
    const turn = { dialogue: texts[dialogue], speaker: texts[speaker], text, notes: notes || {} };
    turn.mentions = mentions.map(([start, end, index]) => ({ start, end, reading: readings[index], turn }));
    turn.unlinked = (unlinked || []).map(([start, end, index]) => ({ start, end, name: texts[index] }));
    turn.number = dialogues.get(dialogue).push(turn);
  }
  return [...dialogues.values()].flat();
}

function matchesTurn(turn, { dialogue, speaker, text }) {
  if ((dialogue && turn.dialogue !== dialogue) || (speaker && turn.speaker !== speaker)) return false;
  return !text || (turn.lowerCase ??= turn.text.toLowerCase()).includes(text);
}

function asksAboutMentions({ outcome, entity, below, pair, phrase }) {
  return Boolean(outcome || entity || below || pair || phrase);
}

function matchesMention({ reading }, { outcome, entity, below, pair, phrase }) {
  return (
    (!outcome || outcome === "mentions" || outcome === reading.status || outcome === reading.outcome) &&
    (!entity || reading.entities.includes(entity)) &&
    (!below || (reading.status !== "unknown" && reading.candidates[0]?.probability < Number(below))) &&
    (!pair || pair === reading.pair) &&
    (!phrase || phrase === reading.phrase)
  );
}

function selectTurns(turns, filter) {
  if (filter.outcome === "errors") return turns.filter((turn) => turn.notes.error);
  if (filter.outcome === "unlinked") {
    return turns.filter((turn) => turn.unlinked.some(({ name }) => !filter.phrase || name === filter.phrase));
  }
  if (!asksAboutMentions(filter)) return turns;
  return turns.filter((turn) => turn.mentions.some((mention) => matchesMention(mention, filter)));
}

// [value, count] pairs, the commonest first.
function tally(values) {
  const counts = new Map();
  for (const value of values) if (value) counts.set(value, (counts.get(value) ?? 0) + 1);
  return [...counts].sort((a, b) => b[1] - a[1]);
}
