// Keeps the view after the address's "#", which a browser sends to nobody.

const ADDRESS_PAUSE = 350; // ms. Browsers refuse more changes than that allows, and a held arrow key would make them
let addressTimer = null;

function addressOf({ filter, page, chosen }) {
  const parts = FILTER_KEYS.filter((key) => filter[key]).map((key) => [key, filter[key]]);
  if (page) parts.push(["page", page + 1]);
  if (chosen) parts.push(["at", `${chosen.turn.index + 1}.${chosen.key}`]);
  return `#${new URLSearchParams(parts)}`;
}

function writeAddress() {
  if (addressTimer !== null || addressOf(view) === (location.hash || "#")) return;
  history.replaceState(null, "", addressOf(view));
  addressTimer = setTimeout(() => {
    addressTimer = null;
    writeAddress();
  }, ADDRESS_PAUSE);
}

function stopWaiting() {
  clearTimeout(addressTimer);
  addressTimer = null;
}

// Call it before a change, so that Back comes to the view as it is now.
function leaveAddress() {
  stopWaiting();
  writeAddress();
  stopWaiting();
  history.pushState(null, "", addressOf(view));
}

// Anyone can write an address, so what makes no sense in it is left out.
function readAddress() {
  stopWaiting();
  byId("picker").close();
  const parts = new URLSearchParams(location.hash.slice(1));
  const filter = Object.fromEntries(FILTER_KEYS.map((key) => [key, parts.get(key) ?? ""]));
  for (const key of FIXED_MENUS) if (!hasOption(form.elements[key], filter[key])) filter[key] = "";
  if (!filter.outcome) filter.phrase = "";
  const [number, key] = (parts.get("at") ?? "").split(".");
  const turn = turnsInLog[Number(number) - 1];
  const chosen = turn && phrasesOf(turn).find((phrase) => phrase.key === key);
  show(filter, Math.max(0, parseInt(parts.get("page"), 10) - 1 || 0), chosen);
  if (view.chosen) goTo(view.chosen, "center");
}
