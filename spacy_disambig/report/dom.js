// Makes elements. Users' text goes into text nodes only.

const byId = (id) => document.getElementById(id);

function make(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  for (const child of children) if (child) element.append(child);
  return element;
}

// Users' text in a line of ours, whose direction it must not upset.
const isolated = (text, className = "") => make("bdi", className, text);
const quoted = (text) => ["“", isolated(text), "”"];

function makeButton(className, onClick, ...children) {
  return Object.assign(make("button", className, ...children), { type: "button", onclick: onClick });
}

function makeBar(share) {
  const bar = make("span", "bar");
  bar.style.width = share ? `max(2px, ${share * 100}%)` : "0";
  return make("span", "track", bar);
}

function makeEntity(id) {
  const name = nameOf(id);
  return make("span", "entity", isolated(name), name !== id && " ", name !== id && isolated(id, "id"));
}
