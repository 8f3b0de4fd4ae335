
// Draws the page. Users' text goes into text nodes only, and one page of turns is in the document at a time.

const PAGE_TURNS = 200;
const MOST_BARS = 30;
const MOST_CHOICES = 2000; // in a menu; a browser slows down with many more

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const allTurns = unpackTurns(data);
const form = byId("filters");
const view = { filter: {}, pair: null, phrase: null, turns: [], page: 0, chosen: null, elements: new Map() };

const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const readingsOf = (turns) => turns.flatMap((turn) => turn.mentions.map((mention) => mention.reading));
const unlinkedIn = (turns) => turns.flatMap((turn) => turn.unlinked.map(({ name }) => name));
const lastPage = () => Math.max(0, Math.ceil(view.turns.length / PAGE_TURNS) - 1);
const rivalsIn = (pair) => [...JSON.parse(pair), "something else"].slice(0, 2);
const clipped = (id) => ([...id].length > 22 ? `${[...id].slice(0, 20).join("")}…` : id);

function percent(share) {
  if (share > 0 && share < 0.005) return "<1%";
  return share > 0.995 && share < 1 ? ">99%" : `${Math.round(share * 100)}%`;
}

function make(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  for (const child of children) if (child) element.append(child);
  return element;
}

function makeButton(className, onClick, ...children) {
  return Object.assign(make("button", className, ...children), { type: "button", onclick: onClick });
}

function makeBar(share) {
  const bar = make("span", "bar");
  bar.style.width = share ? `max(2px, ${share * 100}%)` : "0";
  return make("span", "track", bar);
}

// The overview

function drawBars(id, rows, nothing) {
  const list = byId(id);
  const most = Math.max(...rows.map((row) => row.count));
  const items = rows.map(({ label, hint, tone, count, number, isOn, toggle }, position) => {
    const onClick = () => {
      toggle(!isOn);
      refresh();
      list.children[position]?.firstChild.focus();
    };
    const name = make("span", "label", label, hint && make("span", "quiet", hint));
    const figure = make("span", "number", count.toLocaleString("en"), number && make("span", "quiet", number));
    const button = makeButton(tone, onClick, name, makeBar(count / most), figure);
    button.title = [label, hint].join(" ").trim();
    button.setAttribute("aria-pressed", isOn);
    return make("li", "", button);
  });
  const scrolled = list.scrollTop;
  list.replaceChildren(...(items.length ? items : [make("li", "quiet", nothing)]));
  list.scrollTop = scrolled;
}

function narrowTo({ outcome = "", pair = null, phrase = null }) {
  form.elements.outcome.value = outcome;
  Object.assign(view, { pair, phrase });
}

function outcomeLabel(outcome) {
  return Object.hasOwn(OUTCOMES, outcome) ? `resolved ${OUTCOMES[outcome]}` : outcome;
}

function drawOverview(readings) {
  const counts = new Map(tally(readings.map((reading) => reading.outcome)));
  const outcomes = [...Object.keys(OUTCOMES), "resolved", "ambiguous", "unknown"].filter((key) => counts.has(key));
  drawBars("outcomes", outcomes.map((outcome) => ({
    label: outcomeLabel(outcome),
    tone: outcome in OUTCOMES ? "resolved" : outcome,
    count: counts.get(outcome),
    number: percent(counts.get(outcome) / readings.length),
    isOn: view.filter.outcome === outcome,
    toggle: (on) => narrowTo(on ? { outcome } : {}),
  })), "No mentions.");

  const confused = readings.filter((reading) => reading.pair);
  const pairs = tally(confused.map((reading) => reading.pair)).slice(0, MOST_BARS);
  drawBars("confusable", pairs.map(([pair, count]) => ({
    label: rivalsIn(pair).map(clipped).join(" / "),
    hint: `“${tally(confused.filter((reading) => reading.pair === pair).map((reading) => reading.text))[0][0]}”`,
    tone: "ambiguous",
    count,
    isOn: view.pair === pair,
    toggle: (on) => narrowTo(on ? { pair } : {}),
  })), "No phrase was ambiguous.");

  const phrases = tally(readings.map((reading) => reading.phrase)).slice(0, MOST_BARS);
  drawBars("unknown", phrases.map(([phrase, count]) => ({
    label: phrase,
    tone: "unknown",
    count,
    isOn: view.phrase === phrase && view.filter.outcome !== "unlinked",
    toggle: (on) => narrowTo(on ? { phrase } : {}),
  })), "No phrase was unknown.");
}

function drawUnlinked(names) {
  drawBars("unlinked", tally(names).slice(0, MOST_BARS).map(([phrase, count]) => ({
    label: phrase,
    tone: "unlinked",
    count,
    isOn: view.phrase === phrase && view.filter.outcome === "unlinked",
    toggle: (on) => narrowTo(on ? { outcome: "unlinked", phrase } : {}),
  })), "No phrase was unlinked.");
}

// The dialogues

function makeMention(mention) {
  const { text, status, entities } = mention.reading;
  const element = make("span", `mention ${status}`, text);
  element.classList.toggle("passed", !matchesMention(mention, view.filter));
  element.tabIndex = -1;
  element.title = entities.slice(0, 10).join(", ");
  const link = status === "resolved" ? entities[0] + (entities.length > 1 ? ` +${entities.length - 1}` : "") : "";
  if (link && link.toLowerCase() !== text.toLowerCase()) element.dataset.link = link;
  element.setAttribute("role", "button");
  element.setAttribute("aria-label", `${text}, ${status} ${link}`.trim());
  element.onfocus = element.onclick = () => choose(mention);
  view.elements.set(mention, element);
  return element;
}

function makeUnlinked(text) {
  return Object.assign(make("span", "unlinked", text), { title: "unlinked" });
}

function makeTurn(turn) {
  const characters = Array.from(turn.text); // offsets count code points
  const said = make("span", "said");
  const overlapping = [];
  let done = 0;
  for (const part of [...turn.mentions, ...turn.unlinked].sort((a, b) => a.start - b.start)) {
    const element = part.reading ? makeMention(part) : makeUnlinked(characters.slice(part.start, part.end).join(""));
    if (part.start < done) {
      overlapping.push(" ", element);
    } else {
      said.append(characters.slice(done, part.start).join(""), element);
      done = part.end;
    }
  }
  said.append(characters.slice(done).join(""));
  said.dir = "auto";
  const speaker = Object.assign(make("span", "quiet label", turn.speaker), { title: turn.speaker });
  const item = make("li", "turn", make("span", "quiet number", String(turn.number)), speaker, said);
  if (overlapping.length) item.append(make("span", "note", make("b", "", "also"), ...overlapping));
  for (const [name, note] of Object.entries(turn.notes)) {
    item.append(make("span", `note ${name}`, make("b", "", `${name} `), note));
  }
  return item;
}

function drawTurns() {
  const start = view.page * PAGE_TURNS;
  const shown = view.turns.slice(start, start + PAGE_TURNS);
  const parts = [];
  view.elements.clear();
  shown.forEach((turn, position) => {
    if (turn.dialogue !== shown[position - 1]?.dialogue) {
      parts.push(make("h2", turn.dialogue ? "" : "quiet", turn.dialogue || "Turns that stand alone"), make("ol"));
    }
    parts.at(-1).append(makeTurn(turn));
  });
  byId("turns").replaceChildren(...parts);
  const range = lastPage() ? `${(start + 1).toLocaleString("en")}–${(start + shown.length).toLocaleString("en")} of ` : "";
  const about = view.pair ? ` that confuse ${rivalsIn(view.pair).join(" and ")}` : view.phrase ? ` with “${view.phrase}”` : "";
  byId("count").textContent = shown.length ? range + counted(view.turns.length, "turn") + about : "No turn fits these filters.";
  byId("last-pager").hidden = !lastPage();
  for (const button of document.querySelectorAll("[data-step]")) {
    button.hidden = !lastPage();
    button.disabled = view.page === (button.dataset.step === "1" ? lastPage() : 0);
  }
  choose(view.elements.has(view.chosen) ? view.chosen : null);
}

function turnPage(step) {
  view.page += step;
  drawTurns();
  byId("turns").focus({ preventScroll: true });
  if (form.getBoundingClientRect().top < 0) form.scrollIntoView();
}

// The details

function describe(reading, heading) {
  const { text, status, outcome, entities, candidates, question, replaces, qualifiers } = reading;
  const verdict = status !== "unknown" ? "" : candidates.length ? ": only near misses" : ": nothing fits";
  const unranked = entities.filter((id) => !candidates.some((candidate) => candidate.id === id));
  const items = candidates.map(({ id, probability, match, reasons }) => {
    const row = make("div", "", make("span", "", id), makeBar(probability), make("span", "number", percent(probability)));
    const why = make("ul", "", ...(reasons.length ? reasons : [match]).map((reason) => make("li", "", reason)));
    return make("li", `candidate ${entities.includes(id) ? `chosen ${status}` : ""}`, row, why);
  });
  return [
    make(heading, "", `“${text}”`),
    make("p", "", make("span", `mention ${status}`, outcomeLabel(outcome) + verdict)),
    question && make("p", "said", question),
    replaces && make("p", "", `In place of “${replaces}”`),
    make("ol", "", ...items),
    unranked.length > 0 && make("p", "quiet", `${candidates.length ? "Also " : ""}${unranked.join(", ")}`),
    ...qualifiers.map((inner) => make("section", "", make("p", "quiet", "Qualified by"), ...describe(inner, "h3"))),
  ].filter(Boolean);
}

// Tab stops at one mention only, so that it takes one press to pass the list.
function choose(mention) {
  for (const element of document.querySelectorAll('.mention[tabindex="0"]')) {
    element.tabIndex = -1;
    element.removeAttribute("aria-current");
  }
  const element = view.elements.get(mention ?? firstFitting());
  if (element) element.tabIndex = 0;
  if (mention) element.setAttribute("aria-current", "true");
  view.chosen = mention;
  byId("help").hidden = Boolean(mention);
  const isNarrowed = view.filter.text || view.filter.speaker || asksAboutMentions(view.filter);
  const actions = make("p", "actions");
  if (isNarrowed && mention?.turn.dialogue) actions.append(makeButton("", showInDialogue, "Show in its dialogue"));
  actions.append(makeButton("", closeDetails, "Close"));
  byId("details").replaceChildren(...(mention ? [...describe(mention.reading, "h2"), actions] : []));
  byId("panel").scrollTop = 0;
}

function closeDetails() {
  const element = view.elements.get(view.chosen);
  element?.focus();
  choose(null);
  for (const other of view.elements.values()) other.tabIndex = other === element ? 0 : -1;
}

function showInDialogue() {
  const mention = view.chosen;
  clearFilters();
  view.page = Math.floor(view.turns.indexOf(mention.turn) / PAGE_TURNS);
  drawTurns();
  view.elements.get(mention).scrollIntoView({ block: "center" });
  view.elements.get(mention).focus();
}

// The keyboard

const firstFitting = () => [...view.elements.keys()].find((mention) => matchesMention(mention, view.filter));

function move(from, step) {
  const mentions = view.turns.flatMap((turn) => turn.mentions);
  let position = mentions.indexOf(from) + step;
  while (mentions[position] && !matchesMention(mentions[position], view.filter)) position += step;
  const next = mentions[position];
  if (!next) return;
  if (!view.elements.has(next)) {
    view.page = Math.floor(view.turns.indexOf(next.turn) / PAGE_TURNS);
    drawTurns();
  }
  view.elements.get(next).focus();
}

byId("turns").onkeydown = (event) => {
  const mention = [...view.elements].find(([, element]) => element === event.target)?.[0];
  if (!mention || event.altKey || event.ctrlKey || event.metaKey) return;
  const step = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 }[event.key];
  if (step) {
    move(mention, step);
  } else if (event.key === "Enter" || event.key === " ") {
    choose(mention);
    byId("panel").focus({ preventScroll: true });
  } else if (event.key === "Escape") {
    closeDetails();
  } else {
    return;
  }
  event.preventDefault();
};

byId("panel").onkeydown = (event) => {
  if (event.key === "Escape") view.elements.get(view.chosen)?.focus();
};

// The filters

function refresh() {
  const chosen = Object.fromEntries(new FormData(form));
  view.filter = { ...chosen, text: chosen.text.trim().toLowerCase(), pair: view.pair, phrase: view.phrase };
  const turns = allTurns.filter((turn) => matchesTurn(turn, view.filter));
  const { entity, below } = view.filter;
  const mentions = turns.flatMap((turn) => turn.mentions).filter((one) => matchesMention(one, { entity, below }));
  view.turns = selectTurns(turns, view.filter);
  view.page = 0;
  byId("clear").setAttribute("aria-disabled", !Object.values(view.filter).some(Boolean));
  drawOverview(mentions.map((mention) => mention.reading));
  drawUnlinked(entity || below ? [] : unlinkedIn(turns));
  drawTurns();
}

function clearFilters() {
  form.reset();
  narrowTo({});
  refresh();
}

// Where there are too many for a menu, the reader types one, with the commonest as suggestions.
function offer(name, values) {
  const menu = form.elements[name];
  menu.parentElement.hidden = values.length === 0;
  if (values.length <= MOST_CHOICES) {
    menu.append(new Option("all", ""), ...values.map((value) => new Option(value, value)));
    return;
  }
  const suggestions = make("datalist", "", ...values.slice(0, MOST_CHOICES).map((value) => new Option(value)));
  const input = Object.assign(make("input"), { name, placeholder: "all" });
  input.setAttribute("list", (suggestions.id = `${name}-suggestions`));
  menu.replaceWith(input, suggestions);
}

function start() {
  const readings = readingsOf(allTurns);
  const dialogues = [...new Set(allTurns.map((turn) => turn.dialogue))].filter(Boolean);
  const errors = allTurns.filter((turn) => turn.notes.error).length;
  const unlinked = unlinkedIn(allTurns).length;
  const sorted = (values) => (values.length > MOST_CHOICES ? values : values.sort(new Intl.Collator().compare));
  document.title = byId("title").textContent = data.title;
  byId("totals").textContent = [
    dialogues.length && counted(dialogues.length, "dialogue"),
    counted(allTurns.length, "turn") + (data.isCut ? " (the start of a longer log)" : ""),
    counted(readings.length, "mention"),
    unlinked && counted(unlinked, "unlinked phrase"),
    errors && counted(errors, "bad line"),
  ].filter(Boolean).join(" · ");
  offer("dialogue", dialogues);
  offer("speaker", sorted(tally(allTurns.map((turn) => turn.speaker)).map(([speaker]) => speaker)));
  offer("entity", sorted(tally(readings.flatMap((reading) => reading.entities)).map(([id]) => id)));
  const outcomes = ["resolved", ...Object.keys(OUTCOMES), "ambiguous", "unknown"];
  form.elements.outcome.append(
    new Option("all", ""),
    new Option("any mention", "mentions"),
    ...outcomes.map((outcome) => new Option(outcomeLabel(outcome), outcome)),
    ...(unlinked ? [new Option("unlinked phrases", "unlinked")] : []),
    ...(errors ? [new Option("bad lines", "errors")] : []),
  );
  form.oninput = (event) => {
    if (event.target.name === "outcome") narrowTo({ outcome: event.target.value });
    refresh();
  };
  form.onsubmit = (event) => event.preventDefault();
  byId("clear").onclick = clearFilters;
  for (const button of document.querySelectorAll("[data-step]")) {
    button.onclick = () => turnPage(Number(button.dataset.step));
  }
  refresh();
}

start();
