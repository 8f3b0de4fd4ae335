"""Choose the language's sentence templates that say nothing about a world's entities by themselves."""

from spacy_disambig.lang.words import content_words, split_words
from spacy_disambig.world.world import World

Sentences = dict[str, list[str]]

_MAY_STAND_ALONE = ("request", "command", "reply")


def neutral_sentences(world: World) -> Sentences:
    """Without those that have a cue, which would settle an ambiguous phrase, or a name, which would need a label."""
    cues = {root for row in world.rows.values() for cue in world.cues(row) for root in cue}

    def is_neutral(template: str) -> bool:
        content = content_words(template, world.language)
        has_name = any(world.named(word.key) for word in split_words(template, world.language))
        may_refer = "{" not in template and any(world.having(word.key) for word in content)
        return not (has_name or may_refer or any(word.lex.root in cues for word in content))

    return {
        kind: list(filter(is_neutral, templates)) or (["{}"] if kind in _MAY_STAND_ALONE else [])
        for kind, templates in world.language.generator["sentences"].items()
    }
