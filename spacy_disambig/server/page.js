"use strict";
// The page keeps the dialogue's state itself, so it leaves nothing on the server. All text goes in as text.

const PAGE_SIZE = 10; // options of a catalog's question
const byId = (id) => document.getElementById(id);
const setting = byId("setting").elements;
const input = byId("say").elements.text;
let token = "";
let state = null;
let queue = Promise.resolve();

function make(tag, className, ...children) {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children.filter(Boolean));
  return element;
}

async function call(route, query = {}, body = undefined) {
  const response = await fetch(`v1/${route}?${new URLSearchParams(query)}`, {
    method: body ? "POST" : "GET",
    headers: { "Content-Type": "application/json", ...(token && { Authorization: `Bearer ${token}` }) },
    body: JSON.stringify(body),
  }).catch(() => Promise.reject(new Error("The server can't be reached.")));
  byId("unlock").hidden = response.status !== 401;
  if (response.status === 401) throw new Error(token ? "That is not the token." : "");
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

const inFork = (query) => (setting.fork.value ? { ...query, fork: setting.fork.value } : query);

// One after another, since each turn needs the state that the last one left.
function attempt(action) {
  queue = queue.then(action).then(() => "", (error) => error.message).then((text) => (byId("problem").textContent = text));
}

// The world

const nameOf = ({ id, record }) => String(record.display ?? record.name ?? id);

function offer(list, entities) {
  byId(list).replaceChildren(...entities.map((entity) => new Option(nameOf(entity), entity.id)));
}

async function showWorld() {
  const { forks } = await call("forks");
  byId("fork-label").hidden = !forks.length && !setting.fork.value;
  byId("forks").replaceChildren(...forks.map((fork) => new Option(fork)));
  const { entities, total } = await call("entities", inFork({ limit: 300 }));
  const places = new Set(entities.map(({ record }) => record.location));
  const isPerson = ({ record }) => record.type === "person" || record.pronoun;
  const names = [...new Set(entities.map(nameOf))];
  byId("size").textContent = `${total.toLocaleString("en")} ${total === 1 ? "entity" : "entities"} ·`;
  byId("names").textContent = names.length ? `It has: ${names.slice(0, 15).join(", ")}${names[15] ? ", …" : ""}` : "";
  offer("places", entities.filter((one) => one.record.type === "place" || (places.has(one.id) && !isPerson(one))));
  offer("speakers", entities.filter(isPerson));
}

// A name will do for an id, where it is clear whose it is.
async function idFor(field) {
  const text = field.value.trim();
  if (!text || [...field.list.options].some((option) => option.value === text)) return text || null;
  const { candidates } = await call("search", inFork({ q: text, k: 5 }));
  const named = candidates.filter(({ name }) => name.toLowerCase() === text.toLowerCase());
  if (named.length === 1 && !candidates.some(({ id }) => id === text)) field.value = named[0].id;
  return field.value.trim();
}

// The dialogue

async function say(text) {
  const [place, speaker] = [await idFor(setting.place), await idFor(setting.speaker)];
  if (setting.reach.value && !place) throw new Error("Name a place, or let anything be meant.");
  const context = { location: place, scope: setting.reach.value ? [place] : null, policy: setting.policy.value || null };
  const turn = await call("resolve", inFork({ offsets: "utf16" }), { text, speaker, context, state });
  state = turn.state;
  for (const button of document.querySelectorAll("#dialogue button")) button.disabled = true;
  byId("dialogue").append(drawTurn(turn));
  const marks = [...byId("dialogue").lastChild.querySelectorAll(".mention")];
  if (marks.length) (marks.find((mark) => !mark.classList.contains("resolved")) ?? marks[0]).click();
  else choose(null);
  input.scrollIntoView({ block: "nearest" });
}

function drawTurn(turn) {
  const { completed_request: request, pending_question: question } = turn;
  const note = (label, text) => make("p", "note", make("b", "", `${label} `), text);
  const commands = [request, turn].flatMap((one) => one?.commands.map((command) => describeCommand(command, one)) ?? []);
  return make(
    "li", "",
    make("p", "said", turn.speaker && make("span", "quiet", `${turn.speaker}: `), ...markUp(turn)),
    request && note("understood", request.filled),
    ...(question ? [make("p", "asks", question.text), drawOptions(question)] : commands.map((one) => note("command", one))),
    !turn.mentions.length && !commands.length && !request && !question && make("p", "note", "Nothing in the world is named."),
  );
}

function markUp({ text, mentions, unlinked }) {
  const pieces = [];
  let end = 0;
  for (const span of [...mentions, ...unlinked].sort((a, b) => a.start - b.start)) {
    const start = Math.max(span.start, end);
    const words = text.slice(start, span.end);
    pieces.push(text.slice(end, start), span.status ? drawMention(span, words) : make("span", "unlinked", words));
    end = Math.max(end, span.end);
  }
  return [...pieces, text.slice(end)];
}

const brief = (ids) => ids.slice(0, 3).join(", ") + (ids.length > 3 ? ` +${ids.length - 3}` : "");

function drawMention(mention, words) {
  const element = make("span", `mention ${mention.status}`, words);
  element.setAttribute("role", "button");
  element.tabIndex = 0;
  if (mention.status === "resolved") element.dataset.link = brief(mention.entities);
  element.onclick = () => choose(mention, element);
  element.onkeydown = (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    element.click();
  };
  return element;
}

function describeCommand(command, { text, mentions }) {
  const parts = command.arguments.map(({ role, start, end, mention: index }) => {
    const mention = mentions[index];
    if (mention?.status !== "resolved") return `${role}: “${text.slice(start, end)}”`;
    return `${role}: ${mention.quantity === undefined ? "" : `${mention.quantity} × `}${brief(mention.entities)}`;
  });
  return `${command.negated ? "not " : ""}${command.action}(${(command.direction ? [command.direction] : parts).join(", ")})`;
}

function drawOptions({ options, page }) {
  const shown = page ? options.slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE) : options;
  const buttons = shown.map(({ label }) => {
    const button = make("button", "", label);
    button.onclick = () => {
      attempt(() => button.disabled || say(label)); // a double click answers once
      input.focus();
    };
    return button;
  });
  return make("p", "actions", ...buttons);
}

// The details

function choose(mention, element) {
  document.querySelector(".mention[aria-current]")?.removeAttribute("aria-current");
  element?.setAttribute("aria-current", "true");
  byId("help").hidden = Boolean(mention);
  byId("details").replaceChildren(...(mention ? describe(mention, "h2") : []));
}

function describe({ text, status, basis, entities, candidates, replaces, qualifiers = [] }, heading) {
  const verdict = status !== "unknown" ? "" : candidates.length ? ": only near misses" : ": nothing fits";
  const items = candidates.map(({ id, probability, match, reasons }) => {
    const bar = make("span", "bar");
    bar.style.width = `${100 * probability}%`;
    const share = make("span", "number", `${Math.round(100 * probability)}%`);
    const why = make("ul", "", ...(reasons.length ? reasons : [match]).map((reason) => make("li", "", reason)));
    const row = make("div", "", make("span", "", id), make("span", "track", bar), share);
    return make("li", `candidate ${entities.includes(id) ? `chosen ${status}` : ""}`, row, why);
  });
  return [
    make(heading, "", `“${text}”`),
    make("p", "", make("span", `mention ${status}`, status + (basis ? ` by ${basis}` : verdict))),
    replaces && make("p", "", `In place of “${replaces.text}”`),
    make("ol", "", ...items),
    ...qualifiers.map((inner) => make("section", "", make("p", "quiet", "Qualified by"), ...describe(inner, "h3"))),
  ].filter(Boolean);
}

function restart() {
  state = null;
  byId("dialogue").replaceChildren();
  choose(null);
  return showWorld();
}

function onSubmit(form, action) {
  byId(form).onsubmit = (event) => {
    event.preventDefault();
    action(event.target.elements);
  };
}

onSubmit("say", () => {
  const text = input.value;
  input.value = "";
  attempt(() => say(text).catch((error) => {
    input.value ||= text;
    throw error;
  }));
});
onSubmit("unlock", (fields) => {
  token = fields.token.value.trim();
  attempt(showWorld);
});
onSubmit("setting", () => input.focus());
byId("restart").onclick = setting.fork.onchange = () => attempt(restart);
attempt(showWorld);
