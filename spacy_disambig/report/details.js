// The panel about the chosen phrase: what the pipeline made of it, and the buttons that label it.

const NUMBERED = 9; // candidates that have a key
const MOST_UNRANKED = 100;
const CONFIRMATIONS = { resolved: "Confirm", ambiguous: "Right to ask", unknown: "Confirm" };

function makeAction(key, name) {
  const button = makeButton("", ACTIONS[key], make("kbd", "", key), " ", name);
  button.setAttribute("aria-keyshortcuts", key);
  return button;
}

function makeCandidate({ id, probability, match, reasons }, reading, number) {
  const isChosen = reading.entities.includes(id);
  // The members of a set are no rivals, so their shares of the probability mean nothing.
  const isMember = isChosen && reading.status === "resolved" && reading.entities.length > 1;
  const share = make("span", "number", isMember ? "linked" : percent(probability));
  const parts = [makeEntity(id), makeBar(isMember ? 1 : probability), share];
  const key = make("kbd", number > NUMBERED ? "spare" : "", number <= NUMBERED && String(number));
  const row = number ? makeButton("", () => labelChosen(linkTo([id])), key, ...parts) : make("div", "", ...parts);
  if (number) row.title = "Label it as this";
  const why = make("ul", "", ...(reasons.length ? reasons : [match]).map((reason) => make("li", "", reason)));
  return make("li", `candidate ${isChosen ? `chosen ${reading.status}` : ""}`, row, why);
}

function describeOutcome({ status, outcome, entities: ids, candidates, probability }) {
  if (status === "missed") return "selected words";
  if (status === "unlinked") return "unlinked: nothing fits";
  if (status === "unknown") return `unknown: ${candidates.length ? "only near misses" : "nothing fits"}`;
  if (status !== "resolved" || ids.length < 2) return outcomeLabel(outcome);
  return `${outcomeLabel(outcome)}: a set of ${figure(ids.length)}${probability === null ? "" : `, ${percent(probability)}`}`;
}

function makeHeading(tag, text, reading) {
  const outcome = make("span", `mention ${reading.status}`, describeOutcome(reading));
  return make("div", "heading", make(tag, "", ...quoted(clipped(text, 200))), outcome);
}

function describe(reading, isLabellable) {
  const { entities: ids, candidates, question, replaces, qualifiers } = reading;
  const ranked = new Set(candidates.map(({ id }) => id));
  const unranked = ids.filter((id) => !ranked.has(id));
  const more = unranked.length > MOST_UNRANKED ? ` and ${figure(unranked.length - MOST_UNRANKED)} more` : "";
  const listed = unranked.slice(0, MOST_UNRANKED).map(nameAndId).join(", ") + more;
  return [
    question && Object.assign(make("p", "said", question), { dir: "auto" }),
    replaces && make("p", "", "In place of ", ...quoted(replaces)),
    make("ol", "", ...candidates.map((one, index) => makeCandidate(one, reading, isLabellable ? index + 1 : null))),
    listed && make("p", "quiet", candidates.length > 0 && "Also ", isolated(listed)),
    ...qualifiers.map(({ reading: inner }) => make(
      "section", "", make("p", "quiet", "Qualified by"), makeHeading("h3", inner.text, inner), ...describe(inner, false),
    )),
  ];
}

function makeActions(phrase) {
  const confirmation = CONFIRMATIONS[confirmationOf(phrase).status];
  const { filter } = view;
  return make(
    "p", "actions",
    confirmation && makeAction("y", confirmation),
    makeAction("e", "Entity…"),
    makeAction("n", "None"),
    !isMissed(phrase) && phrasesOf(phrase.turn).length > 1 && makeAction("a", "Confirm the turn"),
    labelOf(phrase) && makeAction("x", "Remove the label"),
    filter.within && makeAction("s", "Back to the results"),
    !filter.within && phrase.turn.dialogue && isNarrowed(filter) && makeAction("s", "Show in its dialogue"),
  );
}

function drawDetails() {
  const phrase = view.chosen;
  const makeLabel = (whose, label) => label && make("p", "verdict", make("span", "quiet", whose), isolated(describeLabel(label)));
  const parts = !phrase ? [] : [
    makeHeading("h2", textOf(phrase), phrase.reading),
    makeActions(phrase),
    makeLabel("Your label: ", labelOf(phrase)),
    makeLabel("The log's label: ", givenLabelOf(phrase)),
    selection && make("p", "quiet keys", "Arrows move, Shift extends, and Enter picks the entity."),
    ...describe(phrase.reading, true),
  ];
  byId("help").hidden = Boolean(phrase);
  byId("close").hidden = !phrase;
  byId("details").replaceChildren(...parts.filter(Boolean));
  byId("panel").scrollTop = 0;
}
