"""Say what became of one entity in a turn: it was chosen, outranked, ruled out or never a candidate."""

from collections.abc import Iterable, Iterator

from spacy_disambig.authoring.findings import listing, quote
from spacy_disambig.dialogue.turn import Outcome
from spacy_disambig.lang.words import content_words
from spacy_disambig.linking.explanations import reason_for_code, reasons_for
from spacy_disambig.linking.model import Ranking
from spacy_disambig.linking.policy import Tuning
from spacy_disambig.linking.span import Span
from spacy_disambig.linking.table.listing import Scored, count, listed
from spacy_disambig.linking.table.table import Table
from spacy_disambig.types import Mention
from spacy_disambig.world.world import World


def explain(entity: str, text: str, outcome: Outcome, world: World, tuning: Tuning) -> list[str]:
    """A line for each phrase that it was a candidate for, and below that the candidates that matter."""
    mentions = {mention.start: mention for mention in _with_qualifiers(outcome.mentions)}
    # Of several readings of a phrase, the last to be judged counts.
    rankings = {span.start: Ranking(span, []) for span in _with_inner(outcome.spans)}
    rankings |= {ranking.span.start: ranking for ranking in outcome.rankings}
    lines = []
    for start, ranking in sorted(rankings.items()):
        mention = mentions.get(start)
        verdict, compared = _judge(entity, ranking, mention, world)
        if verdict:
            lines.append(f"[{mention.text if mention else text[start : ranking.span.end]}] {entity} {verdict}")
            lines += _compare(compared, world, tuning)
    return lines or [f"{entity} was no candidate: {_why_not_retrieved(entity, text, world)}"]


def _with_qualifiers(mentions: Iterable[Mention]) -> Iterator[Mention]:
    for mention in mentions:
        yield from _with_qualifiers(mention.qualifiers)
        yield mention


def _with_inner(spans: Iterable[Span]) -> Iterator[Span]:
    for span in spans:
        yield from _with_inner((*span.qualifiers, *span.exceptions))
        yield span


def _judge(entity: str, ranking: Ranking, mention: Mention | None, world: World) -> tuple[str, list[Scored]]:
    """Nothing, if the phrase's table never had it."""
    index, table = world.rows[entity], ranking.span.table
    wanted, chosen = frozenset([index]), mention.entities if mention else ()
    if not table.any(lambda row: row.is_among(wanted)):
        rows = table.ruled_out().where(lambda row: row.is_among(wanted)).first(1)
        code = rows[0].match.conflict if rows else None
        return f"was {reason_for_code(code)}" if code else "", []
    ranked = listed(ranking.ranked, count(ranking.ranked)) if ranking.ranked else []
    own = [item for item in ranked if item.index == index]
    if mention is not None and entity in chosen:
        return "was chosen" if mention.status == "resolved" else "is among those asked about", own
    if not own:
        is_rejected = ranking.span.rejected or ranking.span.absorbed
        return f"fits, but the turn {'rejects' if is_rejected else 'does not ask for'} it", []
    rival = next((item for item in ranked if world.ids[item.index] in chosen), None)
    if rival is None:
        return "was a candidate, but too unlikely to link", own
    verb = "was outranked by" if rival.score > own[0].score else "was passed over for"
    return f"{verb} {world.ids[rival.index]}", [rival, *own]


def _compare(items: list[Scored], world: World, tuning: Tuning) -> Iterator[str]:
    weights = None if tuning.network else tuning.weights
    width = max((len(world.ids[item.index]) for item in items), default=0)
    for item in items:
        reasons = "; ".join(reasons_for(item.terms, weights))
        yield f"  {item.probability:4.0%}  {world.ids[item.index]:{width}}  {reasons}"


def _why_not_retrieved(entity: str, text: str, world: World) -> str:
    own = Table.of(world, [world.rows[entity]]).first()[0].profile.words()
    shared = dict.fromkeys(word.text for word in content_words(text, world.language) if word.key in own)
    if not shared:
        return "none of the turn's words is one of its own"
    return f"it has {listing(map(quote, shared))}, but no phrase was taken to name it"
