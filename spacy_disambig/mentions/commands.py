"""Find a turn's commands: "take the key and open the door", "could you light lamp", "xyzzy the rope", "n".

This follows the lookup of the phrases, since only the world can say whether "light lamp" begins with a verb.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, groupby
from typing import NamedTuple

from spacy_disambig.lang.flags import Pos, Role
from spacy_disambig.lang.words import MARKS, Word
from spacy_disambig.mentions.actions import Said, read_action
from spacy_disambig.mentions.arguments import Arguments, Part
from spacy_disambig.mentions.chunker import Chunked
from spacy_disambig.mentions.leads import base_form, has_ending, opener_before
from spacy_disambig.mentions.phrase import Clause, Frame
from spacy_disambig.mentions.readings import token_of
from spacy_disambig.mentions.sentence import Noun, Sentence, is_own_verb
from spacy_disambig.mentions.tagging import BOUNDARIES, EDGE, HELPERS, LONGEST_REQUEST, OPENS_OBJECT
from spacy_disambig.mentions.tokens import NOUN, Token
from spacy_disambig.types import Argument
from spacy_disambig.world.world import World


class _Verb(NamedTuple):
    at: int  # among the sentence's tokens
    first: int  # with what leads up to it
    negated: bool
    is_reported: bool = False  # it is an argument of the verb before: "tell Ada *to open* it", "I plan *to open* it"


def read_commands(chunked: Chunked, nouns: Sequence[Noun], world: World) -> tuple[list[Frame], dict[int, Part]]:
    """The commands, and the part that each noun plays, by its place among `nouns`, which are in the text's order."""
    is_short, narrates = len(chunked.words) <= LONGEST_REQUEST, bool(world.language.commands.narrating)
    sentences = {
        clause.sentence
        for clause in chunked.clauses
        if clause.imperative or clause.is_led or (narrates if clause.verb else is_short and _may_command(clause, world))
    }
    if not sentences:
        return [], {}
    frames, parts = list[Frame](), dict[int, Part]()
    for sentence, clauses in groupby(zip(chunked.clauses, chunked.tokens, strict=True), lambda pair: pair[0].sentence):
        if sentence in sentences:
            tokens = _with_particles_apart(chain.from_iterable(tagged for _, tagged in clauses))
            found, played = _Reader(tokens, nouns, world).read(is_short)
            frames += found
            parts |= played
    return frames, parts


def _may_command(clause: Clause, world: World) -> bool:
    """For one in which the tagger found no verb: "push button", "n"."""
    if clause.prose:
        return False
    alone = world.language.commands.alone
    return bool(world.verbs) or any(Pos.BASE_FORM in w.lex.tags or w.lex.form in alone for w in clause.words)


def _with_particles_apart(tagged: Iterable[Token]) -> list[Token]:
    """Whether "on" is a particle is decided here, for "step on" as for any other."""
    tokens = []
    for token in tagged:
        if len(token.words) > 1 and token.role == Role.VERB:
            tokens += [replace(token_of(token.first), role=Role.VERB, lead=token.lead), *map(token_of, token.words[1:])]
        elif token.words:
            tokens.append(token)
    return tokens


class _Reader(Sentence):
    def read(self, is_short: bool) -> tuple[list[Frame], dict[int, Part]]:
        tokens, frames, parts = self.tokens, list[Frame](), dict[int, Part]()
        verbs = list(self.find_verbs()) or (self.find_lone_word() if is_short else [])
        teller: Frame | None = None  # of "tell Ada to ..."
        for verb, following in zip(verbs, [*verbs[1:], None], strict=False):
            end = following.first if following else len(tokens)
            if self.is_interjection(verb, end):
                continue
            frame = Frame(base_form(tokens[verb.at].first), verb.negated, tokens[verb.first].first.start)
            said = [token for token in tokens[verb.at + 1 : end] if token.role not in BOUNDARIES]
            frame.end = (said[-1] if said else tokens[verb.at]).words[-1].end
            arguments = Arguments(self, frame)
            parts |= arguments.read(verb.first, verb.at, end)
            for own in arguments.frames:
                read_action(own, self.said_of(own, arguments.parts), self.language)
            if verb.is_reported and frames and not teller:
                teller, first = frames[-1], verb.at if verb.first == verb.at - 1 else verb.first
                teller.extras.append(Argument(tokens[verb.at - 1].form, tokens[first].first.start, frame.end))
            if teller:
                teller.extras[-1], teller.end = replace(teller.extras[-1], end=frame.end), frame.end
            else:
                frames += arguments.frames
            if following and tokens[following.first - 1].role == Role.BREAK:
                teller = None
        return frames, parts

    def said_of(self, frame: Frame, parts: dict[int, Part]) -> list[Said]:
        """Its arguments, in the order of the text."""
        taken = [(part.start, self.nouns[i].end, part.role) for i, part in parts.items() if part.frame is frame]
        taken += [(extra.start, extra.end, extra.role) for extra in frame.extras]
        return [Said(role, self.words_between(start, end)) for start, end, role in sorted(taken) if role]

    def words_between(self, start: int, end: int) -> list[Word]:
        first = bisect_right(self.tokens, start, key=lambda token: token.words[-1].end)
        tokens = self.tokens[first : bisect_left(self.tokens, end, first, key=lambda token: token.words[0].start)]
        return [word for token in tokens for word in token.words if start <= word.start < end]

    def is_name(self, offset: int) -> bool:
        noun = self.noun_at(offset)
        return noun is not None and self.nouns[noun].is_named_outright

    def is_listed(self, verb: str) -> bool:
        return verb in self.words.verbs or is_own_verb(verb, self.world)

    def find_verbs(self) -> Iterator[_Verb]:
        tokens = self.tokens
        leads = {token.lead.start: (i, token.lead) for i, token in enumerate(tokens) if token.lead}
        last: _Verb | None = None  # the command that is going on
        is_stated = False  # or else a statement is
        for i, token in enumerate(tokens):
            if last is not None and i <= last.at:
                continue
            verb = None
            if led := leads.pop(token.first.start, None):
                verb = _Verb(led[0], i, led[1].negated)
            elif token.role in (NOUN, Role.VERB):
                verb = self.read_verb(i, last, is_stated)
            if verb is not None:
                last, is_stated = verb, False
                yield verb
            elif token.role == Role.SUBJECT and self.token(i - 1).role in BOUNDARIES:
                last, is_stated = None, True
            elif last is None and (token.role == Role.VERB or token.role in HELPERS):
                is_stated = True

    def read_verb(self, i: int, last: _Verb | None, is_stated: bool) -> _Verb | None:
        """For a word that nothing leads up to."""
        tokens, language, first = self.tokens, self.language, i
        if last and tokens[i].role == Role.VERB and self.is_infinitive(i):
            is_denied, earlier = self.token(i - 2).role == Role.NOT, base_form(tokens[last.at].first)
            first = i - 1 - is_denied
            governor = tokens[first - 1]  # "stop *trying* to open it" is no command to open it
            is_governed = governor.role == Role.VERB or Pos.GERUND in governor.tags
            is_reported = earlier in self.words.reporting or (is_governed and earlier not in self.words.moving)
            return _Verb(i, first, last.negated or is_denied, is_reported)
        while language.grammar.attached and self.is_clitic(self.token(first - 1)):
            first -= 1
        if (before := opener_before(tokens, first, language)) is None:
            return None
        joiner = self.token(before)
        if is_stated and joiner.role in (Role.AND, Role.BUT):  # "they come and take it"
            return None
        is_denied = last is not None and last.negated and joiner.form in language.negation_carriers
        if self.token(first - 1).form in self.words.negators:
            if language.grammar.inflection:
                return None  # "no abre" states; "no abras" has a lead
            is_denied = True
        return _Verb(i, first, is_denied) if self.is_verb(i, first, goes_on=last is not None) else None

    def is_infinitive(self, i: int) -> bool:
        token, before = self.tokens[i], self.tokens[i - 1]
        if self.language.grammar.inflection:
            return before.role == Role.LINK and token.form == token.first.lex.verb
        is_marked = before.form == self.language.infinitive and Pos.BASE_FORM in token.tags
        return is_marked and self.token(i - 2).role != Role.QUESTION and self.after(i).role not in BOUNDARIES

    def is_verb(self, i: int, first: int, goes_on: bool) -> bool:
        """For a word where a command could begin. After another command, it may as well be one more object."""
        token, after = self.tokens[i], self.after(i)
        word, tags, verb = token.first, token.first.lex.tags, base_form(token.first)
        if goes_on and verb in self.words.alone and after.role in BOUNDARIES and self.token(i - 1).role != Role.AND:
            return not self.is_name(word.start)  # "take lamp, n"
        if token.role == NOUN and (word.possessive or token.chosen or self.is_named(word.start)):
            return False
        if is_own_verb(verb, self.world) or (token.role == Role.VERB and verb in self.words.alone):
            return True
        if self.language.grammar.inflection and token.role == Role.VERB and (first < i or Pos.BASE_FORM not in tags):
            return self.is_told_or_asked(i, first)
        following = (
            token.words[1] if len(token.words) > 1 else (self.after(i + 1) if after.role == Role.LINK else after).first
        )
        has_named_object = following is not EDGE.first and self.is_named(following.start)
        takes_object = after.role in OPENS_OBJECT and self.language.pronouns.get(after.form) != "addressee"
        if Pos.BASE_FORM not in tags:  # a game's own verb, if it is no other word
            is_strange = Pos.VERB not in tags and (token.role == Role.VERB or token.maybe_verb)
            return is_strange and (takes_object or has_named_object or (len(word.text) == 1 and after.role == NOUN))
        is_idle = verb in self.words.stative or verb in self.language.replies["agreeing"]
        if is_idle and not (takes_object or has_named_object):
            return False
        if token.role == Role.VERB:
            return tags[0] == Pos.VERB or takes_object or has_named_object or self.is_listed(verb)
        if not goes_on:
            return self.is_listed(verb) or (has_named_object and after.role != Role.LINK) or tags[0] == Pos.VERB
        if after.role in BOUNDARIES or self.language.links.get(after.form) in ("of", "from"):
            return self.is_listed(verb) and Pos.THING not in tags  # "take the lamp and leave", but "and ring"
        return self.is_listed(verb) or (token.maybe_verb and tags[0] == Pos.VERB)

    def is_told_or_asked(self, i: int, first: int) -> bool:
        """By its ending: "abro la puerta", "¿me abres la puerta?"."""
        word, words = self.tokens[i].first, self.words
        if word.lex.verb in words.stative or word.lex.verb in words.perceiving:
            return False
        is_favour = first < i and self.tokens[first].form in words.recipients and has_ending(word, words.asking)
        return has_ending(word, words.narrating) or (
            is_favour and self.language.pronouns.get(self.tokens[first].form) == "speaker"
        )

    def find_lone_word(self) -> list[_Verb]:
        """ "N", "inventory", or a world's own "xyzzy"."""
        said = [i for i, token in enumerate(self.tokens) if token.role not in MARKS]
        if len(said) != 1:
            return []
        if self.is_name((token := self.tokens[said[0]]).first.start) and not self.is_way(token):
            return []
        is_command = token.form in self.words.alone or token.form in self.world.verbs
        return [_Verb(said[0], said[0], False)] if is_command else []

    def is_way(self, token: Token) -> bool:
        """A direction is a command, even where an exit is called so."""
        return len(token.words) == 1 and token.form in self.language.actions.directions

    def is_interjection(self, verb: _Verb, end: int) -> bool:
        """ "Wait, the red one" and "no wait" are no commands. "Wait, then go north" has two."""
        token = self.tokens[verb.at]
        if token.lead or base_form(token.first) not in self.words.interjections:
            return False
        rest = [other for other in self.tokens[verb.at + 1 : end] if other.role not in (*BOUNDARIES, Role.FILLER)]
        is_set_off = self.token(verb.at + 1).role in MARKS or (bool(rest) and rest[0].role == Role.SUBJECT)
        is_objection = self.token(verb.at - 1).form in self.language.replies["objecting"]
        return is_objection or (is_set_off and bool(rest))
