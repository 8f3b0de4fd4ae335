"""Understand a reply to "which one?": a label, a position, or any words that are true of some options and not others.

The words go through the same test as a phrase's modifiers, over the options alone.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby

from spacy_disambig.discourse.labels import label_key
from spacy_disambig.discourse.positions import read_positions
from spacy_disambig.lang.words import Word, is_mark, name_key
from spacy_disambig.matching.fit import Fit, Reference, Term
from spacy_disambig.matching.matcher import Setting
from spacy_disambig.matching.modifiers import Said, apply_modifiers
from spacy_disambig.matching.sets import compare
from spacy_disambig.matching.typos import corrected_readings
from spacy_disambig.phrases.chunker import LONGEST_PHRASE, Chunked
from spacy_disambig.phrases.phrase import Phrase
from spacy_disambig.types import Option
from spacy_disambig.world.world import World

_LONGEST_REPLY = 60  # words


@dataclass(slots=True)
class Reply:
    words: list[Word]
    fits: list[Fit]  # none where it asks for something that was not offered
    many: bool = False  # all of them are meant
    any: bool = False  # any of them will do
    explained: set[int] = field(default_factory=set)  # the offsets of the words that are true of some option


@dataclass(slots=True)
class ReplyReader:
    chunked: Chunked
    options: Sequence[Option]
    pool: Sequence[str]  # every entity in question, which may be more than the options list
    world: World
    setting: Setting

    def read(self) -> Reply | None:
        """None where the turn picks nothing: it is a new request, or it declines."""
        words = [word for clause in self.chunked.clauses for word in clause.words]
        if not words or len(words) > _LONGEST_REPLY:
            return None
        key = label_key(self.chunked.text, self.world.language)
        for option in self.options:
            if label_key(option.label, self.world.language) == key:
                said = [word for word in words if not is_mark(word)] or words
                return Reply(said, self.chosen(option.entities, "its label"), explained={word.start for word in words})
        sentences = [
            list(group) for is_stop, group in groupby(words, lambda word: word.lex.role == "stop") if not is_stop
        ]
        return next(filter(None, map(self.read_sentence, reversed(sentences))), None)

    def rows(self, entities: Sequence[str]) -> list[int]:
        return [self.world.rows[entity] for entity in entities if entity in self.world.rows]

    def chosen(self, entities: Sequence[str], how: str) -> list[Fit]:
        return [Fit(row, "reply", terms=(Term("answers", 1, f"picked by {how}"),)) for row in self.rows(entities)]

    def has(self, kind: str, words: list[Word]) -> bool:
        said = f" {' '.join(word.lex.form for word in words)} "
        return any(f" {phrase} " in said for phrase in self.world.language.replies[kind])

    def read_sentence(self, sentence: list[Word]) -> Reply | None:
        words = [word for word in sentence if not is_mark(word)]
        if not words or self.has("cancelling", words):
            return None
        if self.has("indifferent", words):
            return Reply(words, self.chosen(self.pool, "any"), any=True)
        wanted, unwanted = self.split_negation(sentence)
        trials = self.try_words(self.content(wanted))
        explained = {word.start for word in self.content(wanted) if any(_explains(fit, word) for fit in trials)}
        strays = [word for word in self.content(wanted) if word.start not in explained and not self.is_framing(word)]
        tells_apart = len({(fit.matched, fit.described) for fit in trials}) > 1
        reply = self.read_choice(wanted, strays, tells_apart) or self.read_words(wanted, trials, explained, strays)
        if unwanted:
            reply = self.rule_out(unwanted, reply)
        if reply is not None:
            reply.words = self.trim(words, reply)
        return reply

    def split_negation(self, sentence: list[Word]) -> tuple[list[Word], list[Word]]:
        """ "Not Gregor, Elena" and "the one without a beard" each have a part that must be false."""
        parts: tuple[list[Word], list[Word]] = ([], [])
        negated, language = False, self.world.language
        for i, word in enumerate(sentence):
            role, form = word.lex.role, word.lex.form
            denies = form in language.replies["negating"] and i + 1 < len(sentence) and not is_mark(sentence[i + 1])
            denies = denies and (role != "indefinite" or (i > 0 and not sentence[i + 1].lex.role))  # "no, the red one"
            if denies or role in ("not", "except") or (role == "but" and self.has("all", parts[0])):
                negated = True
            elif is_mark(word) or role == "but":
                negated = False
            else:
                parts[negated].append(word)
        return parts

    def content(self, words: list[Word]) -> list[Word]:
        """The words that may say something about an option. A function word counts where one has it as a name."""
        names = {head for row in self.rows(self.pool[:50]) for head in self.world.profiles[row].heads}
        return [word for word in words if word.lex.role == "" or (word.key in names and not is_mark(word))]

    def is_framing(self, word: Word) -> bool:
        replies = self.world.language.replies
        return word.lex.root in replies["framing"] or word.lex.form in replies["objecting"] | replies["agreeing"]

    def try_words(self, words: list[Word]) -> list[Fit]:
        words = next(iter(corrected_readings(words, self.world, prose=len(words) > 3)), words)
        fits = [Fit(row, "reply") for row in self.rows(self.pool)]
        for start in range(0, len(words), LONGEST_PHRASE):
            said = Said(words[start : start + LONGEST_PHRASE], self.world, is_name=len(words) <= 3)
            for fit in fits:
                # In a reply, the description has the last word: "the first of the trilogy".
                known = self.world.description(fit.row)
                used = [i for i, word in enumerate(said.words) if word.lex.root in known and not self.is_framing(word)]
                on_record = apply_modifiers(Fit(fit.row), Said([said.words[i] for i in used], self.world)).matched
                used = [i for i in used if not any(said.words[i].text in text.split() for text in on_record)]
                fit.described += tuple(said.words[i].text for i in used)
                apply_modifiers(fit, said, used)
        for fit in fits:
            fit.whole = name_key(words) in self.world.profiles[fit.row].names
        return fits

    def read_choice(self, wanted: list[Word], strays: list[Word], tells_apart: bool) -> Reply | None:
        """A reply about the list itself: "the second", "both", "either", "yes"."""
        language = self.world.language
        if tells_apart:
            return None
        listed = [word for word in strays if word.lex.number is None and word.lex.form not in language.reply_positions]
        if self.has("any", wanted) and all(self.has("any", [word]) for word in listed):
            return Reply(wanted, self.chosen(self.pool, "any"), any=True)
        if any(word.lex.form not in language.replies["middle"] for word in listed):
            return None
        positions = read_positions(wanted, len(self.options), language)
        if positions is not None and not self.has("all", wanted):
            if any(not 0 <= position < len(self.options) for position in positions) or self.is_other_label(wanted):
                return Reply(wanted, [])
            entities = [entity for position in positions for entity in self.options[position].entities]
            return Reply(wanted, self.chosen(entities, "its place in the list"), many=len(positions) > 1)
        if self.has("all", wanted) and not any(word.lex.role in ("be", "subject") for word in wanted):  # "that's all"
            is_miscounted = any(word.lex.role == "both" for word in wanted) and len(self.pool) > 2
            return Reply(wanted, self.chosen(self.pool, "all"), many=not is_miscounted)
        points = any(word.lex.role == "demonstrative" for word in wanted)
        if len(self.options) == 1 and (points or self.has("agreeing", wanted)):
            return Reply(wanted, self.chosen(self.pool, "agreeing"))
        return None

    def is_other_label(self, wanted: list[Word]) -> bool:
        """Between Pump 3 and Pump 4, "1" is not the first of them."""
        numbered = (any(map(str.isdigit, self.world.profiles[row].label_words)) for row in self.rows(self.pool))
        return all(numbered) and not any(
            word.lex.ordinal or word.lex.number is None and not word.lex.role for word in wanted
        )

    def read_words(
        self, wanted: list[Word], trials: list[Fit], explained: set[int], strays: list[Word]
    ) -> Reply | None:
        fits = [fit for fit in trials if not fit.conflict]
        if not fits and any(fit.described for fit in trials):
            fits = trials
        if listed := self.read_list(wanted, fits):
            listed.explained = explained
            return listed
        pointed = self.follow_pointers(wanted, fits)
        looks_like_reply = any(word.lex.role == "proform" for word in wanted) and any(
            word.lex.role == "definite" for word in wanted
        )
        contradicts = not fits and bool(trials) and len(strays) == 1 and strays[0].key in self.world.language.contrasts
        # "Book the hotel for Friday" has a word that is true of every hotel, but says nothing about which.
        tells_apart = len({_merit(fit)[0] for fit in trials}) > 1 and len(strays) <= 2 * len(explained)
        is_about_them = bool(explained) and (tells_apart or not strays or any(fit.described for fit in fits))
        if not (is_about_them or looks_like_reply or contradicts or pointed is not None):
            return None
        fits = _best_explained(fits if pointed is None else pointed)
        for fit in fits:
            fit.terms = _terms(fit, pointed is not None)
        many = self.has("all", wanted) or any(word.lex.role == "proform" and word.lex.number is None for word in wanted)
        return Reply(wanted, fits, many=many, explained=explained)

    def read_list(self, wanted: list[Word], fits: list[Fit]) -> Reply | None:
        """ "Red and blue", where no one option is both."""
        parts = [
            self.content(list(part))
            for is_and, part in groupby(wanted, lambda word: word.lex.role == "and")
            if not is_and
        ]
        if len(parts) < 2 or any(not fit.unrecorded for fit in fits):
            return None
        picks = [
            _best_explained([fit for fit in self.try_words(part) if fit.matched and not fit.conflict]) for part in parts
        ]
        if any(len(pick) != 1 for pick in picks):
            return None
        entities = dict.fromkeys(self.world.entities[pick[0].row].id for pick in picks)
        either = any(word.lex.role == "and" and word.lex.form != self.world.language.ampersand for word in wanted)
        return Reply(wanted, self.chosen(list(entities), "its name"), many=not either, any=either)

    def follow_pointers(self, wanted: list[Word], fits: list[Fit]) -> list[Fit] | None:
        """Narrow by "mine", "yours", "here", "her" or "the bigger one". None where the reply has no such word."""
        world, setting = self.world, self.setting
        for word in wanted:
            kind = world.language.pronouns.get(word.lex.form)
            is_owner = word.lex.form in world.language.owning_pronouns or word.lex.role in ("my", "your")
            holder = setting.location if word.lex.role == "here" else None
            holder = (
                {"speaker": setting.speaker, "addressee": setting.addressee}.get(kind or "") if is_owner else holder
            )
            kept = [fit for fit in fits if holder in world.holders(fit.row)]
            if is_owner and kind == "speaker" and not kept:  # a game calls the player's things "your ..."
                kept = [
                    fit
                    for fit in fits
                    if any(world.language.roles.get(key) == "your" for key in world.profiles[fit.row].name_words)
                ]
            if kind in ("he", "she") and len(self.content(wanted)) == 0:
                kept = [
                    fit
                    for fit in fits
                    if kind
                    in (world.entities[row].pronoun for row in (fit.row, *self.rows(world.holders(fit.row)[:1])))
                ]
            if kept:
                return kept
        graded = next(
            (
                word
                for word in wanted
                if any(word.lex.root in scale.ranks for scale in world.language.scales) and word.lex.root != word.key
            ),
            None,
        )
        comparison = next((phrase.comparison for phrase in self.chunked.phrases if phrase.comparison), None)
        comparison = comparison or (None if graded is None else (graded, False))
        if comparison is None or comparison[0].end > wanted[-1].end:
            return None
        reference = Reference(
            Phrase(self.chunked.clauses[0], comparison=comparison), 0, 0, [], None, [replace(fit) for fit in fits]
        )
        compare(reference, world)
        return reference.fits if len(reference.fits) < len(fits) else None

    def rule_out(self, unwanted: list[Word], reply: Reply | None) -> Reply | None:
        trials = self.try_words(self.content(unwanted))
        most = max((len(fit.matched) + len(fit.described) for fit in trials), default=0)
        excluded = {fit.row for fit in _best_explained(trials)} if most else set()
        if len(excluded) in (0, len(trials)) and len(self.content(unwanted)) <= 1:
            positions = read_positions(unwanted, len(self.options), self.world.language) or ()
            excluded = {
                row for i in positions if 0 <= i < len(self.options) for row in self.rows(self.options[i].entities)
            }
        if len(excluded) in (0, len(trials)):
            return reply
        reply = reply or Reply(unwanted, self.chosen(self.pool, "ruling out the rest"))
        reply.fits = [fit for fit in reply.fits if fit.row not in excluded] or [
            fit
            for fit in self.chosen(self.pool, "ruling out the rest")
            if fit.row not in excluded and any(f.described for f in reply.fits)
        ]
        reply.explained |= {word.start for word in unwanted}
        return reply

    def trim(self, words: list[Word], reply: Reply) -> list[Word]:
        """Leave out "sorry, I meant" and "please"."""

        def is_padding(word: Word) -> bool:
            is_frame = word.lex.role in ("filler", "subject", "be", "auxiliary", "pronoun") or self.is_framing(word)
            return is_frame and word.start not in reply.explained

        kept = [i for i, word in enumerate(words) if not is_padding(word)]
        return words[kept[0] : kept[-1] + 1] if kept else words


def _explains(fit: Fit, word: Word) -> bool:
    return word.text in fit.described or any(word.text in text.split() for text in fit.matched)


def _merit(fit: Fit) -> tuple[int, int, bool, int]:
    """How many words are true of it; then how many are on record, whether they are its whole name, and the very words."""
    on_record = sum(len(text.split()) for text in fit.matched)
    return on_record + len(fit.described), on_record, fit.whole, -fit.loose


def _best_explained(fits: list[Fit]) -> list[Fit]:
    best = max(map(_merit, fits), default=None)
    return [fit for fit in fits if _merit(fit) == best]


def _terms(fit: Fit, pointed: bool) -> tuple[Term, ...]:
    quoted = ", ".join(f'"{text}"' for text in fit.matched or fit.described)
    if fit.matched or pointed:
        return (Term("answers", 1, f"picked by {quoted or 'what the reply points at'}"),)
    return (
        (Term("described", min(len(fit.described), 3) / 3, f"its description has {quoted}"),) if fit.described else ()
    )
