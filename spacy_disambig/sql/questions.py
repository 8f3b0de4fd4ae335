"""Ask about a catalog: say what is ambiguous and why, number every option, and show what to type."""

from collections.abc import Sequence
from dataclasses import replace

from spacy_disambig.dialogue.state import PAGE_SIZE, count_pages
from spacy_disambig.lang.flags import Role
from spacy_disambig.lang.language import Language
from spacy_disambig.lang.words import Word, is_mark
from spacy_disambig.sql.binding import Target
from spacy_disambig.sql.writing import label_targets
from spacy_disambig.types import Ambiguity, Mention, Option
from spacy_disambig.world.catalog import RELATIONS
from spacy_disambig.world.world import World


def offer_targets(mention: Mention, targets: Sequence[Target], world: World, collides: bool = False) -> Mention:
    """The mention with a question about these. For an unknown mention, they are what it may have been meant for."""
    labels = label_targets(targets, world, mention.text if mention.status == "unknown" else "")
    options = tuple(Option(label, (world.entities[t.row].id,)) for label, t in zip(labels, targets, strict=True))
    is_choice = mention.status != "unknown" and len(targets) > 1
    mention = replace(mention, options=options, ambiguity=_ambiguity(targets, collides, world) if is_choice else None)
    return replace(mention, question=word_page(mention, 1, world))


def _ambiguity(targets: Sequence[Target], collides: bool, world: World) -> Ambiguity:
    if collides:
        return "alias"
    catalog = world.catalog
    kinds = {catalog.kinds[target.row] for target in targets}
    if kinds in ({"column"}, {"value"}):
        return "column"
    if kinds == {"function"} and len({catalog.signature(target.row) for target in targets}) > 1:
        return "function"
    holders = {catalog.parent(target.row) for target in targets}
    # A table here and a view there differ by where they are.
    return "path" if len(kinds) == 1 or (kinds == set(RELATIONS) and len(holders) > 1) else "type"


def word_page(mention: Mention, page: int, world: World) -> str:
    """Options keep their numbers from page to page, and any of them may be given on any page."""
    templates, first = world.language.catalog_questions, (page - 1) * PAGE_SIZE
    problem = templates[_problem(mention, world)].format(about=" ".join(mention.text.split()))
    shown = mention.options[first : first + PAGE_SIZE]
    if len(mention.options) == 1:
        return f"{problem} {templates['suggest_one'].format(label=shown[0].label)}"
    names = [option.label.rpartition(" (")[0] for option in shown]
    example = next((name for name in names if name.casefold() != mention.text.casefold()), shown[0].label)
    lines = [
        f"{problem} {templates['choose' if mention.ambiguity else 'suggest']}",
        *(templates["option"].format(number=i, label=option.label) for i, option in enumerate(shown, first + 1)),
        templates["how"].format(example=example),
    ]
    pages = count_pages(mention)
    return "\n".join([*lines, *([templates["paging"].format(page=page, pages=pages)] if pages > 1 else [])])


def _problem(mention: Mention, world: World) -> str:
    if mention.ambiguity is None:
        return "unknown" if mention.status == "unknown" else "unsure"
    rows = (world.rows[entity] for entity in mention.entities if entity in world.rows)
    names = {world.catalog.name(row).casefold() for row in rows if row in world.catalog.kinds}
    return "name" if len(names) > 1 and mention.ambiguity in ("path", "type") else mention.ambiguity


def turn_page(words: list[Word], page: int, pages: int, language: Language) -> int | None:
    """The page that these words ask for, if they do."""
    said = [word for word in words if not is_mark(word) and word.lex.role not in (Role.FILLER, Role.DEFINITE)]
    text, phrases = " ".join(word.lex.form for word in said), language.catalog_words
    if len(said) == 2 and said[0].lex.form in phrases["page"] and said[1].lex.number is not None:
        return min(max(said[1].lex.number, 1), pages)
    step = 1 if text in phrases["next_page"] else -1 if text in phrases["previous_page"] else 0
    return (page - 1 + step) % pages + 1 if step else None
