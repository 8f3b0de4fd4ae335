// The overview. A row of a chart is a filter too, so the charts follow every filter but their own.

const MOST_BARS = 30;
const MOST_RIVALS = 3;

function drawBars(id, rows, nothing) {
  const list = byId(id);
  const most = Math.max(...rows.map((row) => row.count));
  const items = rows.map(({ label, hint, tone, count, share, outcome, phrase = "" }, position) => {
    const isOn = view.filter.outcome === outcome && view.filter.phrase === phrase;
    const onClick = () => {
      setFilter(isOn ? { outcome: "", phrase: "" } : { outcome, phrase });
      list.children[position]?.firstChild.focus();
    };
    const name = make("span", "words", isolated(label, "phrase"), hint && " ", hint && make("span", "quiet", ...hint));
    const number = make("span", "number", figure(count), share && make("span", "quiet", share));
    const button = makeButton(tone, onClick, name, number, makeBar(count / most));
    button.setAttribute("aria-pressed", isOn);
    return make("li", "", button);
  });
  const scrolled = list.scrollTop;
  list.replaceChildren(...(items.length ? items : [make("li", "quiet", nothing)]));
  list.scrollTop = scrolled;
}

function drawOutcomes(readings) {
  const counts = new Map(tally(readings.map((reading) => reading.outcome)));
  const outcomes = [...Object.keys(OUTCOMES), "resolved", "ambiguous", "unknown"].filter((key) => counts.has(key));
  drawBars("outcomes", outcomes.map((outcome) => ({
    outcome,
    label: outcomeLabel(outcome),
    tone: Object.hasOwn(OUTCOMES, outcome) ? "resolved" : outcome,
    count: counts.get(outcome),
    share: percent(counts.get(outcome) / readings.length),
  })), "No mentions.");
}

// The options that were offered most. A lone one is in doubt against whatever else its words can mean.
function rivalsIn(readings) {
  const ids = tally(readings.flatMap((reading) => reading.entities)).map(([id]) => id);
  const names = ids.slice(0, MOST_RIVALS).map((id) => isolated(nameAndId(id)));
  if (ids.length === 1) names.push("something else");
  if (ids.length > MOST_RIVALS) names.push(`${figure(ids.length - MOST_RIVALS)} more`);
  return names.flatMap((name) => [" / ", name]).slice(1);
}

function drawPhrases(outcome, readings) {
  const own = readings.filter((reading) => reading.status === outcome);
  drawBars(outcome, tally(own.map((reading) => reading.phrase)).slice(0, MOST_BARS).map(([phrase, count]) => ({
    outcome, phrase, count,
    label: phrase,
    tone: outcome,
    hint: outcome === "ambiguous" && rivalsIn(own.filter((reading) => reading.phrase === phrase)),
  })), `No phrase was ${outcome}.`);
}

function drawCharts(turns) {
  const filter = { ...view.filter, outcome: "", phrase: "" };
  const readings = turns.flatMap((turn) => turn.marked.filter((one) => fits(one, filter)).map((one) => one.reading));
  drawOutcomes(readings.filter(({ status }) => status !== "unlinked"));
  for (const outcome of ["ambiguous", "unknown", "unlinked"]) drawPhrases(outcome, readings);
}
