// The filters' controls.

const MOST_CHOICES = 2000; // in a menu; a browser slows down with many more
const FIXED_MENUS = ["outcome", "below", "labels", "order"];

const form = byId("filters");
const hasOption = (menu, value) => [...menu.options].some((option) => option.value === value);
let typingIn = null; // the letters of one search are one step for Back

// Where there are too many for a menu, the reader types one, with the commonest as suggestions.
function offer(name, values, labelFor = (value) => value, isSortedByLabel = true) {
  const menu = form.elements[name];
  const options = values.slice(0, MOST_CHOICES).map((value) => new Option(labelFor(value), value));
  menu.parentElement.hidden = values.length === 0;
  if (values.length <= MOST_CHOICES) {
    const { compare } = new Intl.Collator();
    menu.append(new Option("all", ""), ...(isSortedByLabel ? options.sort((a, b) => compare(a.text, b.text)) : options));
    return;
  }
  const suggestions = make("datalist", "", ...options);
  const input = Object.assign(make("input"), { name, placeholder: "all" });
  input.setAttribute("list", (suggestions.id = `${name}-suggestions`));
  menu.replaceWith(input, suggestions);
}

function makeChip(onRemove, ...children) {
  const chip = makeButton("chip", onRemove, ...children, make("span", "quiet", " ✕"));
  chip.title = "Remove this filter";
  return chip;
}

// Every filter that is on can be seen: in its control, or else as a chip.
function drawForm() {
  const { filter } = view;
  for (const control of form.querySelectorAll("[name]")) {
    const value = filter[control.name];
    if (control.options && !hasOption(control, value)) control.append(new Option(value, value));
    if (control.value !== value) control.value = value;
    if (value) control.parentElement.hidden = false;
    control.classList.toggle("on", Boolean(value));
  }
  byId("clear").setAttribute("aria-disabled", !Object.values(filter).some(Boolean));
  const dropPhrase = () => {
    setFilter({ outcome: "", phrase: "" });
    byId("turns").focus({ preventScroll: true });
  };
  byId("chips").replaceChildren(...[
    filter.phrase && makeChip(dropPhrase, `${filter.outcome} `, ...quoted(filter.phrase)),
    filter.within && makeChip(toggleDialogue, "the whole of ", ...quoted(filter.within)),
  ].filter(Boolean));
}

function startForm(dialogues, readings) {
  const valuesOf = (values) => tally(values).map(([value]) => value);
  offer("dialogue", dialogues, undefined, false);
  offer("speaker", valuesOf(allTurns.map((turn) => turn.speaker)));
  offer("entity", valuesOf(readings.flatMap((reading) => reading.named)), nameAndId);
  const outcomes = ["resolved", ...Object.keys(OUTCOMES), "ambiguous", "unknown"];
  form.elements.outcome.append(
    new Option("all", ""),
    new Option("any mention", "mentions"),
    ...outcomes.map((outcome) => new Option(outcomeLabel(outcome), outcome)),
    ...(readings.some(({ status }) => status === "unlinked") ? [new Option("unlinked phrases", "unlinked")] : []),
    ...(allTurns.some((turn) => turn.notes.error) ? [new Option("bad lines", "errors")] : []),
  );
  form.oninput = ({ target }) => {
    const changes = { [target.name]: target.value, ...(target.name === "outcome" && { phrase: "" }) };
    setFilter(changes, { amends: typingIn === target });
    typingIn = target.options ? null : target;
  };
  form.addEventListener("focusout", () => (typingIn = null));
  addEventListener("popstate", () => (typingIn = null));
  form.onsubmit = (event) => event.preventDefault();
  form.onkeydown = (event) => {
    if (event.key !== "Enter" || event.isComposing || event.target.name !== "text") return;
    event.preventDefault();
    byId("turns").focus();
  };
  byId("clear").onclick = () => {
    if (Object.values(view.filter).some(Boolean)) setFilter(Object.fromEntries(FILTER_KEYS.map((key) => [key, ""])));
  };
}
