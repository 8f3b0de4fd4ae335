"""A language from a user's own file. What they wrote is saved with a pipeline, and gets its defaults at each load."""

import json
import re
from functools import cached_property, lru_cache
from itertools import chain
from pathlib import Path
from typing import Any

from spacy_disambig.encoding import decode
from spacy_disambig.errors import DisambigError, describe_value
from spacy_disambig.files.streams import naming_faults, unpacked
from spacy_disambig.lang.bare import describe_bare, warn_once
from spacy_disambig.lang.flags import Pos
from spacy_disambig.lang.keys import Checker, Keys, is_open
from spacy_disambig.lang.language import LANGUAGE_CODE, Language, bundled, bundled_languages, load_language, merged
from spacy_disambig.lang.lexicon import Lexicon
from spacy_disambig.lang.word_list import read_word_list
from spacy_disambig.resources import TomlError, parse_toml
from spacy_disambig.types import Json

LanguageSource = str | Path

_VERSION = 1
_HEADER = ("version", "code", "extends", "lexicon")


class OwnLanguage(Language):
    def __init__(self, definition: str) -> None:
        """`definition` is JSON: the file's checked content, and the lines of its lexicon."""
        self.definition = definition
        written = json.loads(definition)
        self.extends: str | None = written.pop("extends", None)
        self._own_words: str = written.pop("lexicon", "")
        if written.pop("version") > _VERSION:
            raise DisambigError("This language was saved by a later version of spacy_disambig. Upgrade to load it.")
        super().__init__(written.pop("code"), _completed(written, self.extends))

    @cached_property
    def lexicon(self) -> Lexicon:
        """The file's own adjectives and verbs are real words, or they would be taken for typos and plurals."""
        base = load_language(self.extends).lexicon if self.extends else None
        verbs = (self.placing_verbs, self.shifting_verbs, self.giving_verbs, self.picking_verbs, self.wearing_verbs)
        tags = dict.fromkeys(chain(*verbs, self.replies["framing"], self.replies["choosing"]), Pos.VERB + Pos.BASE_FORM)
        tags |= dict.fromkeys(chain(self.contrasts, *(scale.ranks for scale in self.scales)), Pos.ADJECTIVE)
        implied = [f"{word}\t{tag}\n" for word, tag in tags.items() if not (base and base.get(word))]
        return Lexicon.of_lines("".join(implied) + self._own_words, base)

    def __reduce__(self) -> tuple[Any, ...]:
        return restore_language, (self.definition,)


class Unsupported(OwnLanguage):
    """A placeholder with no words, for a language that neither spaCy nor this package describes."""


@lru_cache(maxsize=16)
def restore_language(definition: str) -> OwnLanguage:
    """One object for one definition, since words are cached by their language."""
    return OwnLanguage(definition)


def choose_language(source: LanguageSource | Language) -> Language:
    """Load a language by its code, or by the path of its file."""
    if isinstance(source, Language):
        return source
    if not isinstance(source, str | Path):
        raise DisambigError(f"lang: expected a code or the path of a language file, found {describe_value(source)}.")
    is_code = isinstance(source, str) and (LANGUAGE_CODE.fullmatch(source) or not re.search(r"[./\\]", source))
    if not is_code:
        return _read_language(Path(source))
    if (bare := _bare_language(str(source))) is None:
        return load_language(str(source))
    warn_once(bare.code)
    return bare


def _bare_language(code: str) -> Language | None:
    """It is saved as a user's language is, so a pipeline keeps its stop words whatever a later spaCy has."""
    described = describe_bare(code)
    return None if described is None else restore_language(json.dumps({"version": _VERSION, **described}))


def placeholder_language(code: str) -> Language:
    """For a component that is yet to be given its world, which may bring a language of its own."""
    if code in bundled_languages():
        return load_language(code)
    return _bare_language(code) or Unsupported(json.dumps({"version": _VERSION, "code": code}))


def _read_text(path: Path) -> str:
    try:
        with naming_faults(path), path.open("rb") as file:
            return decode(unpacked(file).read()).rstrip("\x1a")
    except UnicodeDecodeError:
        raise DisambigError(f"{path}: not text in a known encoding. Save it as UTF-8.") from None


def _read_language(path: Path) -> Language:
    try:
        given = parse_toml(re.sub(r"\r\n?", "\n", _read_text(path)))
    except TomlError as error:
        advice = 'Write a key as: definite = "de het"'
        raise DisambigError(f"{path}: not valid TOML: {error}. {advice}") from None
    header = _read_header({key: given.pop(key) for key in _HEADER if key in given}, path)
    inherited = bundled(header["extends"]).get("grammar", {}) if "extends" in header else {}
    grammar = given.get("grammar")
    checker = Checker(str(path), inherited | (grammar if isinstance(grammar, dict) else {}))
    written = checker.read(given)
    whole = _completed(written, header.get("extends"))
    if not checker.problems:
        _check_together(whole, checker)
    if checker.problems:
        raise DisambigError("\n".join(checker.problems))
    if "lexicon" in header:
        words = path.parent / header["lexicon"]
        try:
            text = _read_text(words)
        except DisambigError as error:
            raise DisambigError(f"{path}: lexicon: {error}") from None
        header["lexicon"] = read_word_list(text, str(words), checker.folded_word, whole["plurals"]["endings"])
    return restore_language(json.dumps(header | written))


def _read_header(header: Json, path: Path) -> Json:
    version, extends = header.get("version"), header.get("extends")
    code = header.setdefault("code", extends)
    if type(version) is int and version > _VERSION:
        problem = f"version: {version} is for a later version of spacy_disambig. Upgrade to read it."
    elif type(version) is not int or version < 1:
        problem = f"version: missing, or not a whole number. Begin the file with: version = {_VERSION}"
    elif extends is not None and extends not in bundled_languages():
        problem = f"extends: expected one of {', '.join(bundled_languages())}, found {describe_value(extends)}."
    elif not (isinstance(code, str) and LANGUAGE_CODE.fullmatch(code)):
        problem = 'code: missing, or not two or three lower-case letters. Above the first [table], write: code = "nl"'
    elif not isinstance(header.get("lexicon", ""), str):
        problem = f"lexicon: expected the path of a word list, found {describe_value(header['lexicon'])}."
    else:
        return {key: value for key, value in header.items() if value}
    raise DisambigError(f"{path}: {problem}")


def _check_together(whole: Json, checker: Checker) -> None:
    """Check the keys that depend on other keys."""
    contrasting = {word for groups in whole["contrasts"].values() for group in groups for word in group.split()}
    for cover, covered in whole["covers"].items():
        for word in (word for word in (cover, *covered.split()) if word not in contrasting):
            checker.report(("covers", cover), f'"{word}" is in none of the [contrasts]. Add it to one.')
    for name, scale in whole["scales"].items():
        for key in (key for key in ("attributes", "less", "more") if key not in scale):
            checker.report(("scales", name, key), "missing. A scale needs attributes, less and more.")
    for number, rule in enumerate(whole.get("grammar", {}).get("readings", []), 1):
        if "words" not in rule:
            checker.report(("grammar", "readings", "words"), f"missing from reading {number}.")


def _completed(written: Json, extends: str | None) -> Json:
    english = bundled("en")
    base = bundled(extends) if extends else merged(_emptied(english, ()), bundled("defaults"))
    if not extends:
        base["questions"] = base["questions"] | _implied_wording(written, base["questions"])
        base["catalog"] = base["catalog"] | {"questions": english["catalog"]["questions"]}
    whole = merged(base, written)
    whole["stems"] = {"endings": _stem_endings(written, base["stems"]["endings"])}
    # These types belong to the format of a world, so they hold in every language.
    types = {key: f"{whole['types'][key]} {english['types'][key]}" for key in ("person", "place", "generic")}
    kinds = {key: f"{words} {english['catalog']['kinds'][key]}" for key, words in whole["catalog"]["kinds"].items()}
    return whole | {"types": whole["types"] | types, "catalog": whole["catalog"] | {"kinds": kinds}}


def _stem_endings(written: Json, inherited: str) -> str:
    """A file may give them as two lists, one for replies and one for catalogs. A list left out is inherited."""
    tables = (written.get("replies", {}), written.get("catalog", {}).get("words", {}))
    lists = [table["endings"] for table in tables if "endings" in table]
    rest = written.get("stems", {}).get("endings", "" if len(lists) == len(tables) else inherited)
    return " ".join([*lists, rest])


def _implied_wording(written: Json, defaults: Json) -> Json:
    """Defaults that follow from other keys."""
    is_head_first = written.get("grammar", {}).get("head_first")
    given = defaults | ({"adjective": "{name} {adjective}"} if is_head_first else {}) | written.get("questions", {})
    return {"adjective": given["adjective"], "option_separator": given["separator"]}


def _emptied(value: Any, keys: Keys) -> Any:
    if isinstance(value, dict) and not is_open(keys):
        return {key: _emptied(item, (*keys, key)) for key, item in value.items()}
    return type(value)()
