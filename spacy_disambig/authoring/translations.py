"""What a world's translations leave out, and what they hold that the world does not."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

from spacy_disambig.authoring.findings import Edit, Finding, Mend, counted, listing, quote
from spacy_disambig.errors import WorldError, did_you_mean
from spacy_disambig.lang.language import Language, bundled_languages, load_language
from spacy_disambig.world.entity import Content, Entity
from spacy_disambig.world.reading.fields import read_checked_entity
from spacy_disambig.world.reading.gathering import Origin, Places
from spacy_disambig.world.reading.terms import Terms, term_key
from spacy_disambig.world.reading.translation import ALIASES, LABELS, WORDED, Translation
from spacy_disambig.world.reading.translation_files import Translations
from spacy_disambig.world.reading.validation import validate

_MOST_SUGGESTIONS = 50  # each one scans every id


def check_translations(translations: Translations, places: Places, language: Language) -> Iterator[Finding]:
    """All of them, whichever language is in use."""
    if translations.problems:
        raise WorldError(translations.problems)
    if not places.files:  # a pipe, which can't be read again
        return
    source = str(places.files[0].path)
    if language.code != "en" and language.code not in translations.by_language:
        message = f"The world has no translation into {quote(language.code)}, so its names are used as written."
        yield Finding("untranslated", "note", source, message, Mend("If they are in another language, add one."))
    if translations.by_language:
        written = validate(translations.world_in(None), source)
        for code, translation in translations.by_language.items():
            known = language if code == language.code else load_language(code) if code in bundled_languages() else None
            origins = {key[1:]: origin for key, origin in translations.origins.items() if key[0] == code}
            review = _Review(code, translation, written, places, origins)
            yield from review.strays()
            yield from review.gaps()
            yield from review.lacking_terms(known) if known else ()


@dataclass(frozen=True, slots=True)
class _Review:
    code: str
    translation: Translation
    written: Content
    places: Places
    origins: dict[tuple[str, str], Origin]  # by section and key

    def strays(self) -> Iterator[Finding]:
        entities = {entity.id: entity for entity in self.written.entities}
        kinds = {kind for entity in entities.values() for kind in (entity.id, entity.type, entity.subtype) if kind}
        sections = {
            "entities": ("entity", entities.keys()),
            "facts": ("fact", {fact.id for fact in self.written.facts}),
            "cues": ("type, subtype or id", kinds),
        }
        for section, (what, known) in sections.items():
            for number, key in enumerate(key for key in getattr(self.translation, section) if key not in known):
                message = f"The world has no {what} {quote(key)}, so this is not used."
                advice = did_you_mean(key, known) if number < _MOST_SUGGESTIONS else ""
                mend = Mend(advice or "Remove it, unless your program adds that later.")
                finding = Finding("stray_translation", "warning", self._place(section, key), message, mend)
                yield _at(finding, self.origins[section, key])
        for key, given in self.translation.entities.items():
            if key in entities and (ignored := _ignored(entities[key], read_checked_entity(key, given), given)):
                message = f"A translation can't change {listing(ignored)}, so the world's is used."
                mend = Mend('Remove it. The word for a type goes under "terms".')
                finding = Finding("stray_translation", "warning", self._place("entities", key), message, mend, (key,))
                yield _at(finding, self.origins["entities", key])

    def gaps(self) -> Iterator[Finding]:
        for entity in self.written.entities:
            if entity.id not in self.translation.entities:
                advice = "Translate it; or give it an empty entry, if its name stays."
                yield self._gap(entity.id, f"{quote(entity.label)} has", advice, (entity.id,))
            elif left := _left_as_written(entity, self.translation):
                what = f"Its {listing(left)} {'has' if left in (['display'], ['description']) else 'have'}"
                finding = self._gap(entity.id, what, "Add that to its entry.", (entity.id,))
                yield _at(finding, self.origins["entities", entity.id])
        for position, fact in enumerate(self.written.facts):
            if fact.text and fact.id not in self.translation.facts:
                yield self._gap(f"facts[{position}]", f"The fact {quote(fact.id)} has", 'Add it under "facts".')
        for key, words in self.written.cues.items():
            if words and key not in self.translation.cues:
                yield self._gap(f"cues.{key}", "These cues have", 'Add them under "cues".')

    def lacking_terms(self, language: Language) -> Iterator[Finding]:
        """Once for each word, however many entities have it."""
        if not (any(language.terms.values()) or self.translation.terms):  # as for English, which they are in
            return
        terms, users = Terms(self.translation.terms, language), defaultdict(list)
        for entity in self.written.entities:
            given = self.translation.entities.get(entity.id, {})
            for word in dict.fromkeys(terms.lacking(_untouched_traits(entity, given))):
                users[word].append(entity.id)
        for word, ids in users.items():
            what = f"The word {quote(word)}, which {counted(len(ids), 'entity uses', 'entities use')}, has"
            yield self._gap(ids[0], what, 'Add it under "terms".', tuple(ids))

    def _gap(self, place: str, what: str, advice: str, ids: tuple[str, ...] = ()) -> Finding:
        message = f"{what} no translation into {quote(self.code)}."
        return _at(Finding("untranslated", "warning", place, message, Mend(advice), ids), self.places.of(place))

    def _place(self, section: str, key: str) -> str:
        return (
            f"translations.{self.code}.{key}" if section == "entities" else f"translations.{self.code}.{section}.{key}"
        )


def _at(finding: Finding, origin: Origin | None) -> Finding:
    return replace(finding, file=str(origin.file.path), line=origin.line) if origin else finding


def _ignored(entity: Entity, translated: Entity, given: dict[str, object]) -> list[str]:
    """A copy of the world's own value does no harm."""
    others = (name for name in given if name not in WORDED and name in Entity.__dataclass_fields__)
    return [name for name in others if getattr(translated, name) != getattr(entity, name)]


def _left_as_written(entity: Entity, translation: Translation) -> list[str]:
    """A proper name may well be the same in both languages."""
    given, display = translation.entities[entity.id], entity.display or entity.name
    is_left = {
        "display": display and not display[0].isupper() and given.keys().isdisjoint(LABELS),
        "aliases": any(getattr(entity, name) for name in ALIASES) and not translation.names(entity.id),
        "description": entity.description and "description" not in given,
        "cues": entity.cues and "cues" not in given,
    }
    return [name for name, left in is_left.items() if left]


def _untouched_traits(entity: Entity, given: dict[str, object]) -> Entity:
    """Without the adjectives and the attributes' values that its own entry has words for."""
    own = read_checked_entity(entity.id, given)
    stated = {*map(term_key, own.attributes), *(term_key(text.rpartition(":")[0]) for text in own.adjectives)}
    return replace(
        entity,
        adjectives=tuple(text for text in entity.adjectives if term_key(text.rpartition(":")[0]) not in stated),
        attributes={name: () if term_key(name) in stated else values for name, values in entity.attributes.items()},
    )


def in_translation(finding: Finding, translations: Translations, code: str) -> Finding:
    """A finding about words that came from the translation in use points there, and so do its edits."""
    translation = translations.by_language.get(code)
    if translation is None:
        return finding

    def is_translated(key: object, field: object) -> bool:
        return str(key) in translation.entities and field in WORDED

    def moved(edit: Edit) -> Edit:
        is_cue = edit.path[0] == "cues" and edit.path[1] in translation.cues
        is_moved = is_cue or (edit.path[0] == "entities" and is_translated(*edit.path[1:]))
        return replace(edit, path=("translations", code, *edit.path)) if is_moved else edit

    key, _, field = finding.place.rpartition(".")
    finding = replace(finding, mend=replace(finding.mend, edits=tuple(map(moved, finding.mend.edits))))
    return _at(finding, translations.origins[code, "entities", key]) if is_translated(key, field) else finding
