"""Names that the resolver can't hear, or hears where they aren't meant: a room called "Outside", a dog called "Sit"."""

from collections.abc import Iterator

from spacy_disambig.authoring.findings import Edit, Finding, Level, Mend, quote
from spacy_disambig.authoring.naming import renamings
from spacy_disambig.authoring.probe import Listed, Probe
from spacy_disambig.authoring.wording import own_phrase
from spacy_disambig.lang.flags import Pos, Role
from spacy_disambig.lang.words import Word, is_mark, split_words

_VERB = "a common verb"


def check_words(probe: Probe, names: list[Listed]) -> Iterator[Finding]:
    """`names` are the places where one name is listed."""
    text, ids = names[0].text, tuple(dict.fromkeys(name.entity for name in names))
    words = [word for word in split_words(text, probe.world.language) if not is_mark(word)]
    word_class = _word_class(words[0]) if len(words) == 1 else ""
    what = f"{quote(text)} is {word_class}" if word_class else quote(text)
    level: Level
    if not any(probe.hear(spelling, ids) for spelling in dict.fromkeys(name.text for name in names)):
        is_lost = any(own_phrase(probe, thing) is None for thing in probe.things_among(_labelled(probe, names)))
        level = "error" if is_lost else "warning"
        message = f"{what}, and is not heard as a name." if word_class else f"{what} is not heard as this name."
        message += " No other phrase singles it out." if is_lost else ""
    elif word_class and (sentence := _false_link(probe, text.lower(), ids)):
        level, message = "warning", f"{what}, and {quote(sentence)} is taken to mention it."
    elif word_class == _VERB and text.islower() and Pos.NOUN in words[0].lex.tags:
        return  # a sign or a note: that is what the thing is called, and it is heard
    elif word_class and (names := [name for name in names if not name.is_alias or name.field == "primary_aliases"]):
        level, message = "note", f"{what}. It is heard in a plain request, but may be missed in looser talk."
        ids = tuple(dict.fromkeys(name.entity for name in names))
    else:
        return
    kind = "common_word" if word_class else "unheard"
    yield Finding(kind, level, names[0].place, message, _mend(probe, names), ids, phrase=text)


def _word_class(word: Word) -> str:
    if word.lex.role and word.lex.role != Role.CODE:
        return "a function word"
    if word.lex.number is not None:
        return "a number"
    tags = word.lex.tags
    return _VERB if tags.startswith(Pos.VERB) and Pos.BASE_FORM in tags and Pos.THING not in tags else ""


def _false_link(probe: Probe, word: str, ids: tuple[str, ...]) -> str | None:
    """A sentence that uses the word as a verb, and yet is linked."""
    language = probe.world.language
    if Pos.BASE_FORM in split_words(word, language)[0].lex.tags:
        for frame in (language.probes["commanding"], language.probes["telling"]):
            if any(not set(mention.entities).isdisjoint(ids) for mention in probe.say(frame, word)):
                return frame.format(name=word)
    return None


def _labelled(probe: Probe, names: list[Listed]) -> list[str]:
    """The entities that are called by this name first of all."""
    key = probe.world.key_of(names[0].text)
    return [name.entity for name in names if probe.world.key_of(probe.entity(name.entity).label) == key]


def _mend(probe: Probe, names: list[Listed]) -> Mend:
    """An alias can go, but a label must be replaced."""
    labelled = _labelled(probe, names)
    renamed = next(renamings(probe, probe.things_among(labelled)), None) if labelled else Mend("")
    if renamed is None:
        return Mend("Give it a name that has a noun in it.")
    replaced = {edit.path for edit in renamed.edits}
    dropped: list[Edit] = [name.replaced(None) for name in names if name.replaced(None).path not in replaced]
    advice = f"Remove the alias {quote(names[0].text)}, or add a noun to it." if dropped else ""
    return Mend(f"{renamed.text} {advice}".strip(), (*renamed.edits, *dropped))
