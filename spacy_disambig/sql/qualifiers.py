"""Narrow a name by the words around it: "table Sales", "Customers in the CRM schema", "CRM's customers"."""

from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise

from spacy_disambig.lang.flags import Role
from spacy_disambig.lang.language import Language
from spacy_disambig.linking.match import Code
from spacy_disambig.sql.statement import Naming, Statement
from spacy_disambig.sql.tokens import Tokens
from spacy_disambig.world.catalog import DEPTHS, RELATIONS, kind_of_word
from spacy_disambig.world.identifiers import spell
from spacy_disambig.world.world import World

_NOT_IN, OTHER_KIND = Code("not_in", "is not in {}"), Code("other_kind", "is no {}")


def kind_at(tokens: Tokens, i: int, language: Language) -> tuple[str, int] | tuple[()]:
    """The word for a kind that starts at this token, and how many tokens it has."""
    first = tokens.at(i)
    if not (first.is_word and _may_open_kind(first.word, language)):
        return ()
    second = tokens.at(i + 1)
    if second.is_word and kind_of_word(both := f"{first.word} {second.word}", language):
        return both, 2
    return (first.word, 1) if kind_of_word(first.word, language) else ()


@lru_cache(maxsize=50_000)
def _may_open_kind(word: str, language: Language) -> bool:
    forms = (word, *spell(word, language).keys[:1])
    return any(kind.partition(" ")[0] in forms for kind in language.catalog_kinds)


def of_said_kind(rows: Iterable[int], said: str, world: World) -> list[int]:
    """ "View" covers materialized views. "Materialized view" and "procedure" mean just those, where there are any."""
    language = world.language
    kind, keys = kind_of_word(said, language) or "", set(spell(said, language).keys)
    fitting = world.catalog.of_kind(rows, kind)
    exact = [row for row in fitting if keys <= world.profiles[row].kinds]
    usual = next(word for word, its_kind in language.catalog_kinds.items() if its_kind == kind)
    return exact if exact and keys != {usual} else fitting


def held_by(rows: Iterable[int], holders: Iterable[int], world: World) -> list[int]:
    holding = set(holders)
    return [row for row in rows if not holding.isdisjoint(world.catalog.path(row)[:-1])]


def holding(holders: Iterable[int], rows: Iterable[int], world: World) -> list[int]:
    around = {holder for row in rows for holder in world.catalog.path(row)[:-1]}
    return [holder for holder in holders if holder in around]


class Qualifiers:
    def __init__(self, statement: Statement, world: World, taken: set[int]) -> None:
        self.statement = statement
        self.tokens = statement.tokens
        self.world = world
        self.catalog = world.catalog
        self.language = world.language
        self.taken = taken

    def attach(self) -> None:
        self.attach_kinds()
        for naming in self.statement.namings:
            self.read_position(naming)
        self.attach_holders()
        for naming in self.statement.namings:
            self.take_article(naming)
        for left, right in pairwise(self.statement.namings):
            between = self.tokens[left.last + 1 : right.first]
            if left.parts == right.parts and between and all(token.text in "<=>!" for token in between):
                left.is_compared_to_itself = right.is_compared_to_itself = True

    def attach_kinds(self) -> None:
        namings = self.statement.namings
        starts, ends = {naming.first: naming for naming in namings}, {naming.last: naming for naming in namings}
        kinds: set[Naming] = set()  # that turn out to say what another is
        for i in range(len(self.tokens)):
            kind = kind_at(self.tokens, i, self.language)
            own = starts.get(i)  # a column may be called "field"
            if not kind or (i in self.taken and (own is None or own.last != i)):
                continue
            said, after = kind[0], i + kind[1]
            is_bracketed = (self.tokens.at(i - 1).word, self.tokens.at(after).word) == ("(", ")")
            is_linked = self.language.links.get(self.tokens.at(after).word) == "named"
            beside = (starts.get(after + is_linked), ends.get(i - 1 - is_bracketed))
            free = [naming for naming in beside if naming is not None and not (naming.kind or naming.tail)]
            free = [naming for naming in free if naming not in kinds]
            fitting = [naming for naming in free if of_said_kind(naming.matches, said, self.world)]
            # "CRM tables" and "the Orders columns" are about what these hold.
            is_about_members = own is not None or self.tokens[after - 1].lex.plural
            if naming := next(iter(fitting or ([] if is_about_members else free)), None):
                self.give_kind(naming, said, i - is_bracketed, after - 1 + is_bracketed + is_linked)
                if own is not None:
                    kinds.add(own)
        namings[:] = [naming for naming in namings if naming not in kinds]

    def give_kind(self, naming: Naming, said: str, first: int, last: int) -> None:
        others = naming.rows
        naming.narrow(of_said_kind(naming.matches, said, self.world), OTHER_KIND.about(said))
        naming.suggestions = of_said_kind(naming.suggestions, said, self.world) or naming.suggestions or others
        naming.kind = said
        self.taken.update(range(first, last + 1))
        # A kind before the name stays out of the mention, since `DROP TABLE` needs it.
        if first > naming.last:
            naming.last, naming.end = last, self.tokens[last].end
        else:
            naming.first = first

    def read_position(self, naming: Naming) -> None:
        """A table follows JOIN, and a column stands in a SELECT list. Where the name is no such thing, so be it."""
        words, expects = self.language.catalog_words, naming.place.expects
        before = [self.tokens.at(naming.first - step) for step in (1, 2)]
        lead = before[1] if before[0].lex.role == Role.DEFINITE else before[0]
        is_joined = lead.word in words["before_table"] or (lead.lex.role and before[1].word in words["before_table"])
        is_source = self.language.links.get(lead.word) == "from"
        if naming.tail == "*" or expects == "table" or (is_joined and not expects):
            naming.narrow(self.catalog.of_kind(naming.matches, *RELATIONS) or list(naming.matches))
        elif naming.tail or (is_source and not expects):
            holders = self.catalog.of_kind(naming.matches, "database", "schema", *RELATIONS)
            naming.narrow(holders or list(naming.matches))
        elif expects:
            columns = self.catalog.of_kind(naming.matches, "column")
            naming.narrow(columns or list(naming.matches))
        elif lead.word in words["before_column"]:
            naming.place = replace(naming.place, expects="column")
        if expects == "table":
            naming.suggestions = self.catalog.of_kind(naming.suggestions, *RELATIONS)

    def attach_holders(self) -> None:
        """From the right, so that in "id in Customers in CRM" the table is settled first."""
        namings = self.statement.namings
        for i in range(len(namings) - 1, 0, -1):
            left, right = namings[i - 1], namings[i]
            link = self.link_between(left, right)
            if link in ("in", "of") and self.may_hold(right, left) and not self.is_destination(left, right):
                self.qualify(left, right)
                del namings[i]
            elif link == "" and self.is_owner(left, right):
                self.qualify(right, left)
                del namings[i - 1]
            elif link == "from" and self.may_hold(right, left):
                self.take_from(left, right)
        if namings and self.link_before(namings[0]) in ("in", "from") and not self.statement.is_sql:
            for naming in namings[1:]:  # "in CRM, list Customers"
                if not self.catalog.of_kind(namings[0].rows, *RELATIONS) and self.link_before(naming) != "to":
                    naming.narrow(held_by(naming.matches, namings[0].rows, self.world) or list(naming.matches))

    def link_before(self, naming: Naming) -> str | None:
        skipped = self.tokens.at(naming.first - 1).lex.role == Role.DEFINITE
        return self.language.links.get(self.tokens.at(naming.first - 1 - skipped).word)

    def link_between(self, left: Naming, right: Naming) -> str | None:
        """Nothing where they are side by side; None where more than a preposition parts them."""
        between = [token for token in self.tokens[left.last + 1 : right.first] if token.lex.role != Role.DEFINITE]
        if left.last + 1 == right.first:
            return ""
        is_condition = len(between) == 1 and between[0].word == "on"  # "join Orders on region"
        if len(between) != 1 or (is_condition and not held_by(left.matches, right.matches, self.world)):
            return None
        return self.language.links.get(between[0].word)

    def may_hold(self, holder: Naming, naming: Naming) -> bool:
        """Whether one could be inside the other, going by their kinds alone."""
        outer, inner = (self.depths(side) for side in (holder, naming))
        return bool(outer and inner) and min(outer) < max(inner)

    def depths(self, naming: Naming) -> list[int]:
        rows = naming.rows or naming.misses or naming.suggestions
        return [DEPTHS[self.catalog.kinds[row]] for row in rows]

    def is_destination(self, naming: Naming, holder: Naming) -> bool:
        is_moved = self.statement.verb in self.language.catalog_words["moving"]
        return is_moved and not held_by(naming.matches, holder.rows, self.world)

    def is_owner(self, left: Naming, right: Naming) -> bool:
        """ "CRM customers" and "Orders' total"."""
        if self.statement.is_sql or not self.may_hold(left, right):
            return False
        is_possessive = bool(self.tokens[left.last].possessive_end)
        is_namespace = max(self.depths(left)) < DEPTHS["table"]
        return is_possessive or is_namespace or bool(held_by(right.matches, left.matches, self.world))

    def qualify(self, naming: Naming, holder: Naming) -> None:
        holders = holding(holder.matches, [*naming.matches, *naming.suggestions], self.world)
        holder.narrow(holders or list(holder.matches))
        inside = held_by(naming.matches, holder.rows, self.world)
        pool = naming.suggestions or naming.rows
        naming.suggestions = held_by(pool, holder.rows or holder.suggestions, self.world) or pool
        naming.narrow(inside, _NOT_IN.about(holder.parts[-1].text))
        innermost = naming
        while innermost.qualifier is not None:
            innermost = innermost.qualifier
        innermost.qualifier = holder
        naming.alias = naming.alias or holder.alias
        naming.first, naming.start = min(naming.first, holder.first), min(naming.start, holder.start)
        naming.last, naming.end = max(naming.last, holder.last), max(naming.end, holder.end)
        self.taken.update(range(naming.first, naming.last + 1))

    def take_from(self, naming: Naming, holder: Naming) -> None:
        """ "Customers from CRM" is two mentions, and each narrows the other. A table's columns are left to binding."""
        inside = held_by(naming.matches, holder.rows, self.world)
        is_namespace = max(self.depths(holder)) < DEPTHS["table"]
        if inside and not self.statement.is_sql and not is_namespace:
            depths = {DEPTHS[self.catalog.kinds[row]] for row in holding(holder.rows, inside, self.world)}
            holder.narrow([row for row in holder.rows if DEPTHS[self.catalog.kinds[row]] in depths])
        if holder.matches and (is_namespace or (inside and not self.catalog.of_kind(inside, "column"))):
            naming.suggestions = naming.suggestions or naming.rows
            naming.narrow(inside, _NOT_IN.about(holder.parts[-1].text))

    def take_article(self, naming: Naming) -> None:
        article = self.tokens.at(naming.first - 1)
        if article.lex.role == Role.DEFINITE and self.tokens[naming.first].start == naming.start:
            naming.start = article.start
