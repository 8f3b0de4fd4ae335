// The rules of play.py, for a world that lives in a server. It reads none of the player's words itself.

const YOU = "you";
const PORTABLE = ["item", "key", "tool", "food"];
const LIKE_PUT = ["drop", "give", "pour"];

const name = ({ display, quantity }) => (quantity === undefined ? display : `${display} (${quantity})`);

export class Game {
  isOver = false;

  constructor(client) {
    this.client = client;
  }

  // One turn: what the player typed, to what the game says.
  async play(text) {
    const room = await this.room();
    const context = { location: room.id, scope: [room.id], in_view: Object.values(room.exits) };
    const answer = await this.client.say(text, YOU, context);
    if (answer.pending_question) return answer.pending_question.text;
    const said = [];
    for (const turn of [answer.completed_request, answer].filter(Boolean)) { // a reply completes an earlier turn
      for (const command of turn.commands) {
        const found = command.arguments.map((argument) => turn.mentions[argument.mention]);
        if (!command.direction && !found.every((mention) => mention?.status === "resolved")) {
          const [missing] = [...answer.unlinked, ...turn.mentions.filter(({ status }) => status === "unknown")];
          return [...said, `You see no such ${missing?.head ?? "thing"} here.`].join(" ");
        }
        said.push(command.negated ? "All right." : await this.act(command, found.filter(Boolean)));
      }
    }
    return said.join(" ") || "Try: look, go, take, drop, open, search, talk to, give, put, light, inventory.";
  }

  async act({ action, verb, direction }, mentions) {
    let objects = mentions.filter(({ role }) => role === "object");
    if (!objects.length) objects = mentions.slice(0, 1);
    const other = mentions.find((mention) => !objects.includes(mention))?.entities[0];
    if (["go", "enter"].includes(action)) return this.go(direction, objects[0]?.entities[0]);
    if (["look", "inventory", "quit"].includes(action)) return this[action]();
    const rule = this[`do_${LIKE_PUT.includes(action) ? "put" : action}`];
    if (!rule) return `You can't ${verb} anything here.`;
    const done = [];
    for (const { entities, quantity } of objects) {
      for (const id of entities) done.push(await rule.call(this, await this.get(id), await this.get(other), quantity));
    }
    return done.join(" ") || `What do you want to ${verb}?`;
  }

  async get(id) {
    return id && { attributes: {}, ...(await this.client.get(id)), id };
  }

  async room() {
    return this.get((await this.get(YOU)).location);
  }

  async listed(holder) {
    const things = (await this.client.contents(holder)).filter(({ id, attributes }) => id !== YOU && !attributes?.hidden);
    return things.map(name).join(", ") || "nothing";
  }

  async holds(holder, thing, nested = false) {
    return (await this.client.contents(holder, nested)).some(({ id }) => id === thing);
  }

  async count(holder, display) {
    const things = (await this.client.contents(holder)).filter((thing) => thing.display === display);
    return things.reduce((sum, { quantity = 1 }) => sum + quantity, 0);
  }

  // A count splits a stack, and stacks of one kind join. It is one batch, so no crash can make or lose a coin.
  async move({ id, ...record }, holder, count) {
    if (record.quantity === undefined || record.location === holder) return this.client.patch(id, { location: holder });
    const moved = Math.min(count || record.quantity, record.quantity);
    const stack = (await this.client.contents(holder)).find(({ display }) => display === record.display);
    await this.client.apply([
      stack
        ? { op: "patch", id: stack.id, record: { quantity: stack.quantity + moved } }
        : { op: "put", id: crypto.randomUUID(), record: { ...record, location: holder, quantity: moved } },
      moved < record.quantity ? { op: "patch", id, record: { quantity: record.quantity - moved } } : { op: "delete", id },
    ]);
  }

  async look() {
    const room = await this.room();
    return `${room.description} You see: ${await this.listed(room.id)}.`;
  }

  async inventory() {
    return `You have: ${await this.listed(YOU)}.`;
  }

  quit() {
    this.isOver = true;
    return "Goodbye.";
  }

  async go(direction, place) {
    const { exits } = await this.room();
    const location = exits[direction] ?? place;
    if (!Object.values(exits).includes(location)) return "You can't go that way.";
    await this.client.patch(YOU, { location });
    return this.look();
  }

  async do_examine(thing) {
    const inside = thing.attributes.open ? ` It holds: ${await this.listed(thing.id)}.` : "";
    return (thing.description ?? `An ordinary ${name(thing)}.`) + inside;
  }

  async do_search(thing) {
    if (thing.attributes.open === false) return "It is closed.";
    const hidden = (await this.client.contents(thing.id)).filter(({ attributes }) => attributes?.hidden);
    await this.client.apply(hidden.map(({ id }) => ({ op: "patch", id, record: { attributes: { hidden: null } } })));
    return `You find: ${await this.listed(thing.id)}.`;
  }

  async do_take(thing, _, count) {
    if (thing.location === YOU) return `${thing.display}: you have that already.`;
    if (!PORTABLE.includes(thing.type) || (await this.get(thing.location)).type === "person") {
      return `${thing.display}: you can't take that.`;
    }
    await this.move(thing, YOU, count);
    return `${thing.display}: taken.`;
  }

  async do_put(thing, other, count) {
    if (!(await this.holds(YOU, thing.id, true)) || other?.attributes.open === false) return `${thing.display}: you can't.`;
    if (other && (other.id === thing.id || (await this.holds(thing.id, other.id, true)))) {
      return `${thing.display}: it won't fit.`;
    }
    await this.move(thing, (other ?? (await this.room())).id, count);
    if (other?.id === "finn" && (await this.count("finn", "coin")) >= 5 && (await this.holds("finn", "matches"))) {
      await this.move(await this.get("matches"), YOU);
      return "Finn counts the coins, and hands over the matches.";
    }
    return `${thing.display}: done.`;
  }

  async do_open(thing) {
    if (thing.attributes.open === undefined || thing.attributes.locked) return "It won't open.";
    await this.client.patch(thing.id, { attributes: { open: true } });
    return `You open the ${name(thing)}, and see: ${await this.listed(thing.id)}.`;
  }

  async do_unlock(thing, other) {
    if (!(await this.holds(YOU, thing.key)) || (other && other.id !== thing.key)) return "You need the right key.";
    await this.client.patch(thing.id, { attributes: { locked: false } });
    return "Unlocked.";
  }

  do_talk(thing) {
    return thing.says ?? "There is no answer.";
  }

  async do_light(thing) {
    if (thing.id !== "lamp" || !(await this.holds("lamp", "oil")) || !(await this.count(YOU, "match"))) {
      return "The lamp in the tower is what matters. It needs oil in it, and a match.";
    }
    this.isOver = true;
    return "The beam swings out over the water, and the ferry turns for home. You have won.";
  }
}
