// The dialog in which any entity can be found for the chosen phrase, or several for a set.

const MOST_FOUND = 50;

const picker = { found: [], active: 0, members: [] };
let searchable = null;

// Those of the log come first, the commonest at the top.
function listEntities() {
  const readings = readingsOf(allTurns);
  const inLog = tally(readings.flatMap(({ named, candidates }) => [...named, ...candidates.map(({ id }) => id)]));
  return [...new Set([...inLog.map(([id]) => id), ...entities.keys()])]
    .filter((id) => !data.hasWholeWorld || entities.has(id))
    .map((id) => {
      const { name = "", about = "", aliases = [] } = entities.get(id) ?? {};
      const names = [id, id.replaceAll("_", " "), name, ...aliases].map(folded);
      return { id, names, text: ` ${names.join(" ")} ${folded(about)}` };
    });
}

// Each word must be found. A whole name goes before the start of a word, and that before the middle.
function findEntities(typed) {
  const sought = folded(typed);
  const words = sought.split(" ");
  const candidates = new Set(view.chosen.reading.candidates.map(({ id }) => id));
  const rank = ({ id, names, text }) => {
    if (sought && names.includes(sought)) return id === typed ? 0 : 1;
    const isName = names.some((name) => name.startsWith(sought));
    return (isName ? 2 : words.every((word) => text.includes(` ${word}`)) ? 4 : 6) + (candidates.has(id) ? 0 : 1);
  };
  return (searchable ??= listEntities())
    .filter(({ text }) => words.every((word) => text.includes(word)))
    .map((entity) => [rank(entity), entity.id])
    .sort((a, b) => a[0] - b[0])
    .slice(0, MOST_FOUND)
    .map(([, id]) => ({ id, about: entities.get(id)?.about }));
}

function makeOption({ id, about }, position) {
  const isMember = picker.members.includes(id);
  const add = makeButton("", () => toggleMember(id), isMember ? "−" : "+");
  Object.assign(add, { tabIndex: -1, title: isMember ? "Take it out of the set" : "Add it to a set" });
  const option = make("li", "", make("span", "", makeEntity(id), about && " ", about && isolated(about, "quiet")), add);
  option.id = `option-${position}`;
  option.setAttribute("role", "option");
  option.onclick = (event) => event.target === add || finishPicking(id);
  return option;
}

function activate(position) {
  const options = [...byId("found").children];
  picker.active = Math.max(0, Math.min(position, options.length - 1));
  options.forEach((option, index) => option.setAttribute("aria-selected", index === picker.active));
  options[picker.active]?.scrollIntoView({ block: "nearest" });
  byId("sought").setAttribute("aria-activedescendant", options[picker.active]?.id ?? "");
}

function drawPicker() {
  const typed = byId("sought").value.trim();
  // With a set and nothing typed, the list is the set, so that Enter adds no stranger to it.
  picker.found = picker.members.length && !typed ? picker.members.map((id) => ({ id })) : findEntities(typed);
  if (typed && !data.hasWholeWorld && !picker.found.some(({ id }) => id === typed)) {
    picker.found.push({ id: typed, about: "this id, as typed" });
  }
  byId("found").replaceChildren(...picker.found.map(makeOption));
  byId("not-found").hidden = picker.found.length > 0;
  byId("members").hidden = !picker.members.length;
  byId("members").replaceChildren("Label as ", isolated(describeLabel(linkTo(picker.members))));
  activate(0);
}

function toggleMember(id) {
  picker.members = picker.members.includes(id) ? picker.members.filter((one) => one !== id) : [...picker.members, id];
  byId("sought").value = "";
  byId("sought").focus();
  drawPicker();
}

function finishPicking(...ids) {
  byId("picker").close();
  labelChosen(linkTo([...new Set([...picker.members, ...ids])]));
}

function openPicker() {
  picker.members = [];
  byId("picker-title").replaceChildren(...quoted(clipped(textOf(view.chosen), 80)), " is");
  byId("sought").value = "";
  byId("picker").showModal();
  drawPicker();
}

function startPicker() {
  byId("no-world").hidden = entities.size > 0;
  byId("sought").oninput = drawPicker;
  byId("members").onclick = () => finishPicking();
  byId("cancel").onclick = () => byId("picker").close();
  byId("sought").onkeydown = (event) => {
    const id = picker.found[picker.active]?.id;
    if (event.isComposing || !["ArrowDown", "ArrowUp", "Enter"].includes(event.key)) return;
    event.preventDefault();
    if (event.key !== "Enter") activate(picker.active + ARROWS[event.key]);
    else if (id !== undefined && !event.repeat) (event.shiftKey ? toggleMember : finishPicking)(id);
  };
}
