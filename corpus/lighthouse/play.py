"""A small text adventure. It reads none of the player's words itself. Run it: python corpus/lighthouse/play.py"""

import itertools
from pathlib import Path

from spacy_disambig import Dialogue, build

YOU = "you"


class Game:
    def __init__(self):
        self.chat = Dialogue(build(Path(__file__).with_name("world.json")))
        self.kb, self.is_over, self.numbers = self.chat.kb, False, itertools.count()

    def play(self, text):
        """One turn: what the player typed, to what the game says."""
        exits = list(self.kb.get(self.room)["exits"].values())
        doc = self.chat(text, YOU, location=self.room, scope=[self.room], in_view=exits)
        if doc._.pending_question:
            return doc._.pending_question.text
        said = []
        for turn in filter(None, (doc._.completed_request, doc._)):  # a reply completes an earlier turn
            for command in turn.commands:
                found = [None if one.mention is None else turn.mentions[one.mention] for one in command.arguments]
                if not command.direction and not all(mention and mention.status == "resolved" for mention in found):
                    missing = [*doc._.unlinked, *(one for one in turn.mentions if one.status == "unknown")]
                    return " ".join([*said, f"You see no such {missing[0].head if missing else 'thing'} here."])
                said.append("All right." if command.negated else self.act(command, list(filter(None, found))))
        return " ".join(said) or "Try: look, go, take, drop, open, search, talk to, give, put, light, inventory."

    def act(self, command, mentions):
        objects = [mention for mention in mentions if mention.role == "object"] or mentions[:1]
        other = next((mention.entities[0] for mention in mentions if mention not in objects), None)
        if command.action in ("go", "enter"):
            return self.go(command.direction, objects[0].entities[0] if objects else None)
        if command.action in ("look", "inventory", "quit"):
            return getattr(self, command.action)()
        if (action := getattr(self, f"do_{command.action}", None)) is None:
            return f"You can't {command.verb} anything here."
        done = [action(thing, other, mention.quantity) for mention in objects for thing in mention.entities]
        return " ".join(done) or f"What do you want to {command.verb}?"

    @property
    def room(self):
        return self.kb.get(YOU)["location"]

    def has(self, thing, state):
        return self.kb.get(thing).get("attributes", {}).get(state)

    def name(self, thing):
        fields = self.kb.get(thing)
        return fields["display"] + (f" ({fields['quantity']})" if "quantity" in fields else "")

    def listed(self, holder):
        things = [thing for thing in self.kb.contents(holder) if thing != YOU and not self.has(thing, "hidden")]
        return ", ".join(map(self.name, things)) or "nothing"

    def move(self, thing, holder, count=None):
        """A count splits a stack, and stacks of one kind join."""
        fields = self.kb.get(thing)
        if "quantity" not in fields or fields["location"] == holder:
            return self.kb.move(thing, holder)
        count = min(count or fields["quantity"], fields["quantity"])
        stack = next(
            (one for one in self.kb.contents(holder) if self.kb.get(one)["display"] == fields["display"]), None
        )
        if stack is None:
            self.kb.add(stack := f"stack_{next(self.numbers)}", **fields | {"location": holder, "quantity": 0})
        self.kb.set_quantity(stack, self.kb.get(stack)["quantity"] + count)
        self.kb.set_quantity(thing, fields["quantity"] - count)
        return self.kb.remove(thing) if count == fields["quantity"] else None

    def count(self, holder, display):
        held = map(self.kb.get, self.kb.contents(holder))
        return sum(fields.get("quantity", 1) for fields in held if fields["display"] == display)

    def look(self):
        return f"{self.kb.get(self.room)['description']} You see: {self.listed(self.room)}."

    def inventory(self):
        return f"You have: {self.listed(YOU)}."

    def quit(self):
        self.is_over = True
        return "Goodbye."

    def go(self, direction, place):
        exits = self.kb.get(self.room)["exits"]
        if (place := exits.get(direction, place)) not in exits.values():
            return "You can't go that way."
        self.kb.move(YOU, place)
        return self.look()

    def do_examine(self, thing, other, count):
        inside = f" It holds: {self.listed(thing)}." if self.has(thing, "open") else ""
        return self.kb.get(thing).get("description", f"An ordinary {self.name(thing)}.") + inside

    def do_search(self, thing, other, count):
        if self.has(thing, "open") is False:
            return "It is closed."
        for found in self.kb.contents(thing):
            self.kb.set_attribute(found, "hidden", None)
        return f"You find: {self.listed(thing)}."

    def do_take(self, thing, other, count):
        fields, name = self.kb.get(thing), self.kb.get(thing)["display"]
        if fields["type"] not in ("item", "key", "tool", "food") or self.kb.get(fields["location"])["type"] == "person":
            return (
                f"{name}: you have that already." if fields.get("location") == YOU else f"{name}: you can't take that."
            )
        self.move(thing, YOU, count)
        return f"{name}: taken."

    def do_put(self, thing, other, count):
        fields = self.kb.get(thing)
        if thing not in self.kb.contents(YOU, nested=True) or (other and self.has(other, "open") is False):
            return f"{fields['display']}: you can't."
        if other and (other == thing or other in self.kb.contents(thing, nested=True)):
            return f"{fields['display']}: it won't fit."
        self.move(thing, other or self.room, count)
        if other == "finn" and self.count("finn", "coin") >= 5 and self.count("finn", "match"):
            self.move("matches", YOU)
            return "Finn counts the coins, and hands over the matches."
        return f"{fields['display']}: done."

    do_drop = do_give = do_pour = do_put

    def do_open(self, thing, other, count):
        if self.has(thing, "open") is None or self.has(thing, "locked"):
            return "It won't open."
        self.kb.set_attribute(thing, "open", True)
        return f"You open the {self.name(thing)}, and see: {self.listed(thing)}."

    def do_unlock(self, thing, other, count):
        key = self.kb.get(thing).get("key")
        if key not in self.kb.contents(YOU) or other not in (None, key):
            return "You need the right key."
        self.kb.set_attribute(thing, "locked", False)
        return "Unlocked."

    def do_talk(self, thing, other, count):
        return self.kb.get(thing).get("says", "There is no answer.")

    def do_light(self, thing, other, count):
        if thing != "lamp" or "oil" not in self.kb.contents("lamp") or not self.count(YOU, "match"):
            return "The lamp in the tower is what matters. It needs oil in it, and a match."
        self.is_over = True
        return "The beam swings out over the water, and the ferry turns for home. You have won."


if __name__ == "__main__":
    game = Game()
    print(game.look())
    try:
        while not game.is_over:
            print(game.play(input("> ")))
    except (EOFError, KeyboardInterrupt):
        print()
