// Plain functions of texts and numbers.

const ACCENTS = /[\u0300-\u036f\u0591-\u05bd\u05c1\u05c2\u064b-\u065f\u0670]/g; // with Hebrew and Arabic vowel points
const PLAIN = { ß: "ss", æ: "ae", œ: "oe", ø: "o", ł: "l", đ: "d", ı: "i", ς: "σ", "’": "'", "‘": "'", "“": '"', "”": '"' };
const NOT_PLAIN = new RegExp(`[${Object.keys(PLAIN).join("")}]`, "g");
const RIGHT_TO_LEFT = /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\u{10800}-\u{10fff}\u{1e800}-\u{1efff}]/u;

const figure = (count) => count.toLocaleString("en");
const counted = (count, noun) => `${figure(count)} ${noun}${count === 1 ? "" : "s"}`;
const directionOf = (text) => (RIGHT_TO_LEFT.test(text.match(/\p{L}/u)?.[0] ?? "") ? "rtl" : "ltr");

// A log's offsets count code points, and JavaScript's count UTF-16 units, of which an emoji has two.
const lengthOf = (text) => Array.from(text).length;
const sliceOf = (text, start, end) => Array.from(text).slice(start, end).join("");
const clipped = (text, most) => (lengthOf(text) > most ? `${sliceOf(text, 0, most - 1)}…` : text);

// What a search compares.
function folded(text) {
  const bare = text.normalize("NFKD").toLowerCase().replace(ACCENTS, "");
  return bare.replace(NOT_PLAIN, (letter) => PLAIN[letter]).replace(/\s+/g, " ").trim();
}

function percent(share) {
  if (share > 0 && share < 0.005) return "<1%";
  return share > 0.995 && share < 1 ? ">99%" : `${Math.round(share * 100)}%`;
}

// [value, count] pairs, the commonest first.
function tally(values) {
  const counts = new Map();
  for (const value of values) if (value) counts.set(value, (counts.get(value) ?? 0) + 1);
  return [...counts].sort((a, b) => b[1] - a[1]);
}
