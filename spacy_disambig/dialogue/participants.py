"""Who is talking to whom. With three people in a room, "you" need not be the one who spoke last."""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from spacy_disambig.caching import lazy
from spacy_disambig.lang.flags import Pos, Role
from spacy_disambig.lang.language import Language
from spacy_disambig.lang.words import Word, up_to_mark
from spacy_disambig.linking.match import Fit, HeadMatch, Span, Term
from spacy_disambig.linking.reading.turn import Setting
from spacy_disambig.linking.situation import Situation
from spacy_disambig.linking.table.groups import divide
from spacy_disambig.world.world import World

_SHORTEST_NICKNAME = 3  # letters
_OTHER_SENTENCE = 0.6  # what is left of being called by name, outside that sentence
_CALL_REACH = 60  # characters
_LOOK_AROUND = 4  # words


@dataclass
class Participants:
    situation: Situation
    setting: Setting
    addressed: str | None = None  # who this turn has so far been understood to speak to

    @property
    def world(self) -> World:
        return self.situation.world

    def fits(self, span: Span) -> list[Fit]:
        """Who "I" or "you" may be."""
        kind, rows = span.phrase.pronoun, self.world.rows
        if kind == "speaker" or "addressee" in self.situation.context:
            given = self.setting.speaker if kind == "speaker" else self.setting.addressee
            if given is None or given not in rows:
                return []
            return [Fit(rows[given], "pronoun", terms=(Term("participant", 1, f"is the {kind}"),))]
        if not self.vocatives and self.setting.addressee not in rows:
            return []
        found: dict[str, list[Term]] = {}
        for entity, term in (*self.calls(span), *self.turn_taking()):
            if entity in rows and entity != self.setting.speaker:
                found.setdefault(entity, []).append(term)
        for entity in found.keys() & self.spoken_of:
            found[entity].append(Term("spoken_of", 1, "is talked about in this turn"))
        return [Fit(rows[entity], "pronoun", terms=tuple(terms)) for entity, terms in found.items()]

    def calls(self, span: Span) -> Iterator[tuple[str, Term]]:
        if self.vocatives and not self.is_to_several(span):
            after = bisect_left(self.vocatives, span.start, key=lambda call: call[1].start)
            beside = self.vocatives[max(after - 1, 0) : after + 1]
            entity, nearest = min(beside, key=lambda call: abs(call[1].start - span.start))
            is_beside = nearest.phrase.clause.sentence == span.phrase.clause.sentence
            gap = max(nearest.start - span.end, span.start - nearest.end)
            # Whoever has no id may be a narrator, who turns from one listener to the next without a word.
            if self.setting.speaker in self.world.rows or gap <= (_CALL_REACH if is_beside else _CALL_REACH // 2):
                yield entity, Term("called", 1 if is_beside else _OTHER_SENTENCE, "is called by name")

    def is_to_several(self, span: Span) -> bool:
        """ "You guys", "you two", "you all"."""
        for word in self.situation.around(span.start, span.end, 1)[1]:
            lex = word.lex
            return lex.role in (Role.ALL, Role.BOTH) or (lex.plural and Pos.PERSON in lex.tags) or (lex.number or 0) > 1
        return False

    def turn_taking(self) -> Iterator[tuple[str, Term]]:
        speaker, voices = self.setting.speaker, self.situation.history.voices
        if self.setting.addressee not in self.world.rows:
            return  # whoever spoke last has no id, and is the likeliest
        others = [voice for voice in reversed(voices) if voice.speaker != speaker]
        for place, other in enumerate(dict.fromkeys(voice.speaker for voice in others)):
            yield (
                other,
                Term("spoke_lately", 1 / place, "spoke lately") if place else Term("spoke_last", 1, "spoke last"),
            )
        if others and others[0].addressee is not None:
            strength = 1 if others[0].addressee == speaker else -1
            reason = "spoke to the speaker" if strength > 0 else "spoke to someone else"
            yield others[0].speaker, Term("replying", strength, reason)
        own = next((voice for voice in reversed(voices) if voice.speaker == speaker and voice.addressee), None)
        if own is not None and own.addressee is not None:
            yield own.addressee, Term("addressed", 1, "is who the speaker last spoke to")

    @lazy
    def named(self) -> list[tuple[str, Span]]:
        """The people that the turn names, each taken at the likeliest of its namesakes."""
        world, named = self.world, []
        for span in [span for span in self.situation.spans if span.fits]:
            fits = divide(span.fits, lambda crowd: [crowd.among(world.rows_of(self.situation.history.present))])
            people = [world.entities[fit.row] for fit in fits if _is_personal_name(fit, span, world)]
            if people:
                present = self.situation.history.present
                named.append((max(people, key=lambda e: (e.id in present, e.prior, e.id)).id, span))
        return named

    @lazy
    def vocatives(self) -> list[tuple[str, Span]]:
        return [(entity, span) for entity, span in self.named if self.is_vocative(span)]

    @lazy
    def spoken_of(self) -> set[str]:
        return {entity for entity, _ in self.named}.difference(entity for entity, _ in self.vocatives)

    def is_vocative(self, span: Span) -> bool:
        """It stands apart from its sentence: "Elena, come here", "hi Elena", "how are you Elena?"."""
        if span.phrase.determiner or not span.words or span.words[-1].possessive:
            return False
        language = self.world.language
        before, after = self.situation.around(span.start, span.end, _LOOK_AROUND)
        lead, tail = up_to_mark(before), up_to_mark(after)
        hails = 0 < len(lead) < _LOOK_AROUND and (
            lead[0].lex.role == Role.FILLER or lead[0].lex.form in language.hailing
        )
        follows_you = bool(lead) and language.pronouns.get(lead[0].lex.form) == "addressee" and not tail
        goes_on = not tail or language.pronouns.get(tail[0].lex.form) in ("speaker", "addressee")
        return (follows_you or ((hails or not lead) and goes_on)) and not (_is_listed(before) or _is_listed(after))

    def read_form_of_address(self, span: Span) -> None:
        """In "thank you, sir" and "Dad, wait!", the noun is as good as "you"."""
        words, language = span.phrase.words, self.world.language
        if words[0].lex.form not in language.forms_of_address:
            return
        if not any(fit.head == HeadMatch.NAME for fit in span.fits) and self.is_vocative(span):
            span.head, span.phrase.pronoun, span.fits = words[0], "addressee", []
            span.unknown = False

    def read_nickname(self, span: Span) -> None:
        """A capitalised word that the world lacks may be short for someone who is about: "Greg", "Els"."""
        word = span.phrase.words[0]
        if not word.capital or word.lex.tags or span.names_something or self.situation.is_strict:
            return
        world, history = self.world, self.situation.history
        if len(word.lex.form) >= _SHORTEST_NICKNAME:
            about = history.present.union(*(antecedent.entities for antecedent in history.antecedents)) - {
                self.setting.speaker
            }
            for row in sorted(world.rows[entity] for entity in about if entity in world.rows):
                profile = world.profiles[row]
                if profile.person and any(_is_short_for(word.lex.form, name, world.language) for name in profile.heads):
                    term = Term("nickname", 1, f'"{word.text}" may be short for its name')
                    span.head = word
                    span.fits.append(Fit(row, head=HeadMatch.NOUN, terms=(term,)))


def _is_personal_name(fit: Fit, span: Span, world: World) -> bool:
    """Not just its type: "that was brave, people" calls nobody in particular."""
    profile = world.profiles[fit.row]
    is_kind = fit.name is None and span.head is not None and span.head.key in profile.kinds
    return profile.person and fit.head <= HeadMatch.NOUN and fit.tier != "pronoun" and not is_kind


def _is_listed(side: list[Word]) -> bool:
    """Beyond a comma stands another name."""
    if len(side) < 2 or side[0].lex.role != Role.COMMA:
        return False
    word = side[1]
    return word.marked_as_name and not word.lex.role and not word.lex.tags


def _is_short_for(nickname: str, name: str, language: Language) -> bool:
    """It begins the name; or, with a pet ending, it has the same first consonants."""
    if name.startswith(nickname):
        return name != nickname
    stem = next((nickname.removesuffix(end) for end in language.pet_endings if nickname.endswith(end)), "")
    skeleton, full = (
        "".join(letter for letter, _ in groupby(text) if letter not in language.vowels) for text in (stem, name)
    )
    return len(stem) >= _SHORTEST_NICKNAME and (
        name.startswith(stem) or (len(skeleton) > 2 and full.startswith(skeleton))
    )
