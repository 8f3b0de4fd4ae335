"""Learn a user's own words from labelled turns: "the two red whizzers", labelled as a drill, teaches "whizzer"."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import dataclass, replace
from itertools import dropwhile
from typing import NamedTuple

from spacy_disambig.dialogue.turn import Outcome
from spacy_disambig.lang.flags import Pos, Role
from spacy_disambig.lang.shape import find_head, split_segments
from spacy_disambig.lang.words import Word, is_mark, name_key, split_words
from spacy_disambig.linking.reading.learned import POSSESSED, phrases_by_word, usage_of, would_apply
from spacy_disambig.mentions.chunker import find_phrases
from spacy_disambig.mentions.phrase import Phrase
from spacy_disambig.pipeline.labels import Gold, flatten, pair_labels
from spacy_disambig.world.learned import LearnedAlias, alias_key, find_keys, lengths_of
from spacy_disambig.world.world import World

_LONGEST = 5  # words


class Use(NamedTuple):
    """A labelled phrase that the world lacks."""

    text: str
    entities: tuple[str, ...]
    usage: str
    is_narrowed: bool  # "the *red* whizzer"
    in_context: bool  # the dialogue or the speaker may have decided it


@dataclass(frozen=True, slots=True)
class Wording:
    """What one labelled turn says about words."""

    dialogue: str
    text: str
    labels: tuple[Gold, ...]  # with offsets, where the turn shows them
    is_whole: bool  # every phrase is labelled, so words with no label name nothing
    uses: tuple[Use, ...]


def read_wording(
    dialogue: str, text: str, labels: Sequence[Gold], outcome: Outcome, world: World, partial: bool, in_play: Set[str]
) -> Wording:
    """`in_play` are the entities that the dialogue had brought up before this turn."""
    placed = _with_offsets(labels, outcome)
    missed = [label for label in placed if label.entities and not _is_known(label, outcome)]
    uses = []
    for label in missed:
        chunked = find_phrases(text, world.vocabulary, world.language)
        start, end = label.start or 0, label.end or 0
        words = [word for word in chunked.words if start < word.end and word.start < end and not is_mark(word)]
        earlier = {entity for other in placed if (other.start or 0) < start for entity in other.entities}
        if found := _own_words(words, phrases_by_word(chunked), label, world):
            own, usage, is_narrowed = found
            helped = usage == POSSESSED or earlier.union(in_play).issuperset(label.entities)
            said = text[own[0].start : own[-1].end]
            said = said.lower() if own[0].opening and own[0].lex.tags and not any(w.capital for w in own[1:]) else said
            if world.learned.key_of(said) == alias_key(own):
                uses.append(Use(" ".join(said.split()), label.entities, usage, is_narrowed, helped))
    is_whole = len(placed) == len(labels) and not (partial and labels)
    return Wording(dialogue, text, tuple(placed), is_whole, tuple(uses))


def _with_offsets(labels: Sequence[Gold], outcome: Outcome) -> list[Gold]:
    """A label without offsets gets those of the mention that could mean it, or else of the only phrase left."""
    placed, lost = [label for label in labels if label.start is not None], []
    for label, mention in pair_labels(labels, outcome.mentions, partial=True) if len(placed) < len(labels) else ():
        if label is not None and label.start is None:
            if mention and (label.is_met_by(mention) or any(one.id in label.entities for one in mention.candidates)):
                placed.append(replace(label, start=mention.start, end=mention.end))
            else:
                lost.append(label)
    phrases = [(one.start, one.end, one.head.lower()) for one in outcome.mentions]
    phrases += [(one.start, one.end, one.head.lower()) for one in outcome.unlinked]
    free = [phrase for phrase in phrases if not any(_overlaps(label, *phrase[:2]) for label in placed)]
    for label in lost:
        fitting = [one for one in free if one[2] == label.head.lower()] if label.head else free * len(lost)
        if len(fitting) == 1:
            placed.append(replace(label, start=fitting[0][0], end=fitting[0][1]))
    return placed


def _overlaps(label: Gold, start: int, end: int) -> bool:
    return (label.start or 0) < end and start < (label.end or 0)


def _is_known(label: Gold, outcome: Outcome) -> bool:
    """Whether the pipeline gets this label right with no learned alias."""
    chosen = (ranking.span.phrase.chosen for ranking in outcome.rankings)
    if any(one and one.learned and _overlaps(label, one.start, one.end) for one in chosen):
        return False
    return any(label.is_met_by(one) and _overlaps(label, one.start, one.end) for one in flatten(outcome.mentions))


def _own_words(
    words: list[Word], phrases: dict[int, Phrase], label: Gold, world: World
) -> tuple[list[Word], str, bool] | None:
    """The words to learn, how they were used, and whether other words of the label narrowed them."""
    language = world.language
    words = list(dropwhile(lambda word: word.lex.role or _is_count(word, phrases), words))
    whole = len(words)
    words = words[max((i + 1 for i, word in enumerate(words[:-1]) if word.possessive), default=0) :]
    # "Lord of Cinders" is one name. After any other function word comes a qualifier or a clause.
    ends = (i for i, word in enumerate(words) if word.lex.role and language.links.get(word.lex.form) != "of")
    end = next((i for i in ends if not _follows_of(words, i, world)), len(words))
    if not (own := words[:end]) or own[-1].lex.role or any(word.lex.role == Role.PROFORM for word in words[end:][:1]):
        return None
    head = find_head(split_segments(own, language)[0].words or own, language)
    is_set = label.status == "resolved" and len(label.entities) > 1
    explained = set.intersection(*(_words_of(entity, world) for entity in label.entities))
    new = [i for i, word in enumerate(own) if not (word.lex.role or {word.key, word.lex.root} & explained)]
    if (is_set and not head.lex.plural) or all(_says_little(own[i], world) for i in new):
        return None
    if any(_ranks(own[i]) for i in new if own[i] is not head or own[i].lex.ordinal):
        return None
    own = own[min(new[0], own.index(head)) : max(new[-1], own.index(head)) + 1]
    is_named = world.named(name_key(own))
    if len(own) > _LONGEST or is_named or own[-1].possessive or (_says_little(head, world) and len(own) == 1):
        return None
    return own, usage_of(phrases.get(own[0].start)), len(own) < whole


def _follows_of(words: list[Word], i: int, world: World) -> bool:
    return words[i].lex.role == Role.DEFINITE and world.language.links.get(words[i - 1].lex.form) == "of"


def _is_count(word: Word, phrases: dict[int, Phrase]) -> bool:
    """The chunker leaves a count out of its phrase's words."""
    return word.lex.number is not None and word.start not in phrases


def _words_of(entity: str, world: World) -> set[str]:
    row = world.rows[entity]
    profile = world.profiles[row]
    return profile.words().union(*map(world.words_for, world.holders(row)), *map(str.split, profile.attributes))


def _says_little(word: Word, world: World) -> bool:
    """It could be said of most things: "thing", "guy", "8.5"."""
    key, language = word.key, world.language
    is_slight = not any(map(str.isalpha, key)) or (len(key) == 1 and not word.capital)
    return is_slight or key in language.generic_types or key in language.gendered


def _ranks(word: Word) -> bool:
    """What it picks depends on the rivals: "second", "cheaper"."""
    return word.lex.ordinal or Pos.COMPARATIVE in word.lex.tags


def learn_aliases(wordings: Iterable[Wording], world: World) -> None:
    """Add to the world's learned aliases. What these labels say of some words replaces what was known of them."""
    turns = list(wordings)
    uses: dict[str, list[tuple[str, Use]]] = defaultdict(list)
    for turn in turns:
        for use in turn.uses:
            uses[world.learned.key_of(use.text)].append((turn.dialogue, use))
    drafts = {key: aliases for key, found in uses.items() if (aliases := list(_count_uses(found, world)))}
    against, taken = _count_against(turns, world.learned.by_key | {k: tuple(v) for k, v in drafts.items()}, world)
    earlier = {key: list(aliases) for key, aliases in world.learned.by_key.items() if key not in uses}
    counted = (
        replace(alias, against=alias.against + len(against[key]))
        for key, aliases in (earlier | drafts).items()
        for alias in aliases
        if key not in taken
    )
    kept = [alias for alias in counted if alias.odds > 1]
    with world.lock:
        world.learned.keep(lambda alias: False)
        world.learned.put(kept)


def _count_uses(found: list[tuple[str, Use]], world: World) -> Iterator[LearnedAlias]:
    text = min((use.text for _, use in found), key=lambda text: (len(text), not text.islower(), text))
    content = [word for word in split_words(text, world.language) if not word.lex.role]
    is_everyday = all(word.lex.tags or word.key in world.vocabulary.words for word in content)
    for entity in sorted({entity for _, use in found for entity in use.entities}):
        own = [(dialogue, use) for dialogue, use in found if entity in use.entities]
        alone = {dialogue for dialogue, use in own if not (use.in_context or use.is_narrowed)}
        helped = {dialogue for dialogue, _ in own} - alone
        usage = tuple(sorted({use.usage for _, use in own}))
        # With context's help alone, "the rascal" is whoever came up last.
        if not all(use.in_context for _, use in own) or (len(helped) > 1 and not is_everyday):
            yield LearnedAlias(text, entity, len(alone), len(helped), 0, is_everyday, usage)


def _count_against(
    turns: list[Wording], aliases: dict[str, tuple[LearnedAlias, ...]], world: World
) -> tuple[dict[str, set[str]], set[str]]:
    """Where each alias would have been wrong: the dialogues, and the keys that the world needs for another entity."""
    against: dict[str, set[str]] = defaultdict(set)
    taken, lengths = set(), lengths_of(aliases)
    for turn in turns if aliases else ():
        if not any(key in aliases for key, _ in find_keys(split_words(turn.text, world.language), lengths)):
            continue
        chunked = find_phrases(turn.text, world.vocabulary, world.language)
        phrases = phrases_by_word(chunked)
        for key, said in find_keys(chunked.words, lengths):
            phrase = phrases.get(said[-1].start)
            if key not in aliases or not would_apply(aliases[key], said, phrase, world):
                continue
            labels = [label for label in turn.labels if _overlaps(label, said[0].start, said[-1].end)]
            meant = {entity for label in labels for entity in label.entities}
            if not (labels or turn.is_whole) or any(alias.entity in meant for alias in aliases[key]):
                continue
            if not any(_words_of(entity, world).issuperset(key.split()) for entity in meant):
                against[key].add(turn.dialogue)
            elif phrase is not None and len(phrase.words) <= len(said):  # in a longer name, they are no rival
                taken.add(key)
    return against, taken
