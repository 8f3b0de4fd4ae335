"""Find the names in a statement: whole ones first, then parts of them, then typos and unknown names."""

from collections.abc import Iterator, Set
from dataclasses import replace

from spacy_disambig.lang.flags import Pos, Role
from spacy_disambig.linking.match import OUT_OF_SCOPE
from spacy_disambig.linking.setting import Scope
from spacy_disambig.sql.aliases import Aliases
from spacy_disambig.sql.calls import read_call
from spacy_disambig.sql.keywords import BUILT_IN, RESERVED
from spacy_disambig.sql.layout import is_sql
from spacy_disambig.sql.names import Matches, find_near, find_partial, find_path, suggest_for_path
from spacy_disambig.sql.qualifiers import Qualifiers, kind_at
from spacy_disambig.sql.statement import Naming, Statement
from spacy_disambig.sql.surroundings import Surroundings
from spacy_disambig.sql.tokens import Part, Tokens, read_tokens, split_quoted
from spacy_disambig.world.catalog import RELATIONS
from spacy_disambig.world.identifiers import Level, identifier_words, spell
from spacy_disambig.world.world import World

_LONGEST_NAME = _LONGEST_OPENING = 6  # words
_OPENS_REQUEST = (Role.FILLER, Role.MODAL, Role.AUXILIARY, Role.PRONOUN, Role.SUBJECT, Role.AND)  # "now could you ..."


def read_statement(text: str, world: World, scope: Scope, is_reply: bool = False) -> Statement:
    """A reply has no verb, so its first word may be a name or a kind: "View Customers"."""
    tokens = read_tokens(text, world.catalog)
    if is_sql(tokens):
        tokens = read_tokens(text, world.catalog, is_sql=True)
    reader = _Reader(text, tokens, world, scope, is_reply, frozenset())
    reader.read()
    if reader.aliases.given:  # an alias may be used before it is given
        reader = _Reader(text, tokens, world, scope, is_reply, frozenset(reader.aliases.given))
        reader.read()
    statement = reader.statement
    Qualifiers(statement, world, reader.taken).attach()
    statement.unread = [token for i, token in enumerate(tokens) if i not in reader.taken]
    return statement


class _Reader(Surroundings):
    def __init__(
        self, text: str, tokens: Tokens, world: World, scope: Scope, is_reply: bool, aliases: Set[str]
    ) -> None:
        super().__init__(text, tokens, world.language)
        self.world = world
        self.catalog = world.catalog
        self.scope = scope
        self.is_reply = is_reply
        self.is_title_case = text.istitle()
        self.aliases = Aliases(self, self.catalog, aliases)

    def read(self) -> None:
        for i, token in enumerate(self.tokens):
            if i in self.taken or self.aliases.read_opaque(i):
                continue
            if not self.is_reply and self.is_opening_verb(i):
                self.statement.verb = self.statement.verb or token.word
                self.taken.add(i)
            elif token.word in (")", "end") or (token.kind == "literal" and self.tokens.at(i - 1).word != "top"):
                self.aliases.read_output(i)
            if i not in self.taken and (naming := self.read_name(i)):
                self.add(naming)
            elif i not in self.taken and self.may_be_unknown_name(i):
                self.statement.unmatched.append(i)

    def may_be_unknown_name(self, i: int) -> bool:
        """Not what the statement makes, nor where that goes: "export Orders to Excel"."""
        token = self.tokens[i]
        is_new = self.is_new_name(i) or self.tokens.at(i - 1).word in self.words["before_new_name"]
        is_titled = self.tokens.is_capital(i) and token.text.istitle() and not (token.lex.role or self.is_title_case)
        is_plain = (self.is_plain_word(i) or token.word in RESERVED) and not is_titled  # but "*New* Haven"
        is_known = is_plain or token.word in self.words["calendar"]
        return token.kind == "name" and not (is_new or is_known or self.is_renamed_to(i))

    def is_opening_verb(self, i: int) -> bool:
        token, after = self.tokens[i], self.tokens.at(i + 1)
        if not token.is_word or token.lex.role or after.word in ("(", ".", "?", ",") or not after.text:
            return False
        start = i
        while i - start < _LONGEST_OPENING and self.tokens.at(start - 1).lex.role in _OPENS_REQUEST:
            start -= 1
        opens = start == 0 or self.tokens[start - 1].word in (".", ";", "?", "!", "then")
        if not opens or (self.is_sql and token.word not in RESERVED):
            return False
        if token.word in self.words["commands"]:
            return True
        is_name = any(level <= Level.WORDS for found in self.whole_names(i) for level in found.matches.values())
        return Pos.BASE_FORM in token.lex.tags and not (is_name or kind_at(self.tokens, i, self.language))

    def read_name(self, i: int) -> Naming | None:
        token, expects = self.tokens[i], self.layout.places[i].expects
        if token.kind == "literal":
            return self.read_quoted_value(i)
        if token.kind != "name" or expects == "other" or (self.is_sql and token.word in RESERVED):
            return None
        if self.is_renamed_to(i):
            return None
        if token.parts[-1] == Part("*") or expects == "new":
            return self.read_prefix(i)
        if self.tokens.at(i + 1).word == "(" and self.is_call(i):
            return read_call(self.naming(i, i), self.tokens, self.layout.closing[i + 1], self.catalog)
        whole = next(self.whole_names(i), None)
        if len(token.parts) == 1 and token.parts[0].key in self.aliases.given and not token.lex.role:
            return whole or self.naming(i, i)
        longer = self.read_longer(i, whole) or (whole and self.read_numbered(whole))
        return longer or whole or self.read_id(i) or self.read_partial(i) or self.read_unknown(i)

    def naming(self, first: int, last: int, parts: tuple[Part, ...] | None = None) -> Naming:
        """With whatever has that whole name."""
        token, end = self.tokens[first], self.tokens[last].end
        parts = self.parts_of(first, last) if parts is None else parts
        words = identifier_words(self.statement.text[token.start : end], self.language, token.start)
        place = self.layout.places[first]
        return Naming(first, last, token.start, end, parts, words, place, find_path(parts, self.catalog))

    def parts_of(self, first: int, last: int) -> tuple[Part, ...]:
        token = self.tokens[first]
        *holders, name = token.parts
        return *holders, Part(name.text + self.statement.text[token.end : self.tokens[last].end], name.is_quoted)

    def runs(self, i: int) -> Iterator[int]:
        """The last token of each run of words from here, longest first."""
        last = i
        while last - i + 1 < _LONGEST_NAME and self.runs_on(last):
            last += 1
        return iter(range(last, i - 1, -1))

    def runs_on(self, i: int) -> bool:
        token, after = self.tokens[i], self.tokens.at(i + 1)
        is_word = (after.is_word or after.text.isdigit()) and not (self.is_sql and after.word in RESERVED)
        is_open = not (token.possessive_end or (token.parts and token.parts[-1].is_quoted))
        return is_word and is_open and i + 1 not in self.taken and self.tokens.at(i + 2).word != "("

    def whole_names(self, i: int) -> Iterator[Naming]:
        for last in self.runs(i):
            if not find_path(parts := self.parts_of(i, last), self.catalog):
                continue
            naming = self.naming(i, last, parts)
            naming.matches = {row: level for row, level in naming.matches.items() if self.may_name(naming, row, level)}
            if naming.matches:
                yield naming

    def may_name(self, naming: Naming, row: int, level: Level) -> bool:
        first, last = self.tokens[naming.first], self.tokens[naming.last]
        if naming.first < naming.last:
            may_be_alias = last.is_word and level > Level.SPELLING and self.is_spelt(naming.first)
            if self.is_sql and (last.word in self.aliases.prefixes or may_be_alias):
                return False
            # "A mount" is no amount.
            keys = spell(naming.parts[-1].text, self.language).keys
            has_glue = first.lex.role or last.lex.role
            return not has_glue or any(name.keys == keys for name in self.catalog.spellings[row])
        if not first.word or naming.place.expects == "table":
            return True
        if self.is_arranging(naming.first) or (
            first.lex.role and not self.is_sql and not self.follows_kind(naming.first)
        ):
            return False
        return level <= Level.SPELLING or not self.is_glue(first) or self.is_after_determiner(naming.first)

    def is_spelt(self, i: int) -> bool:
        """A single word that SQL would take for a whole name in its place."""
        matches, is_table = find_path(self.tokens[i].parts, self.catalog), self.layout.places[i].expects == "table"
        rows = self.catalog.of_kind(matches, *(RELATIONS if is_table else ["column"]))
        return any(matches[row] <= Level.SPELLING for row in rows)

    def read_quoted_value(self, i: int) -> Naming | None:
        """`describe 'Sales'` has a name in it; `where kind = 'Sales'` has none."""
        token = self.tokens[i]
        may_be_name = self.layout.places[i].expects == "table" if self.is_sql else self.wants_name(i)
        if not (token.is_in_single_quotes and may_be_name):
            return None
        naming = self.naming(i, i, tuple(split_quoted(token.text[1:-1], self.catalog)))
        return naming if naming.matches else None

    def read_prefix(self, i: int) -> Naming | None:
        """The `CRM` of `CRM.*`, and of `CREATE TABLE CRM.Leads`."""
        token = self.tokens[i]
        if len(token.parts) == 1:
            return None
        naming = self.naming(i, i, token.parts[:-1])
        naming.tail = token.text[token.last_part :]
        naming.suggestions = [] if naming.matches else suggest_for_path(naming.parts, self.catalog)
        return naming

    def is_call(self, i: int) -> bool:
        """Not `INSERT INTO Orders (total)`, nor "Sales (table)"."""
        token, place = self.tokens[i], self.layout.places[i]
        if self.is_sql:
            return place.expects != "table" or place.clause == "from"
        rows = find_path(token.parts, self.catalog)
        is_tight = token.end == self.tokens[i + 1].start
        is_labelled = kind_at(self.tokens, i + 2, self.language) and not is_tight
        return not is_labelled and (is_tight or bool(self.catalog.of_kind(rows, "function")))

    def read_longer(self, i: int, whole: Naming | None) -> Naming | None:
        """ "Order itmes" and "order line" are not about Orders, where there are OrderItems and OrderLineItems."""
        if self.is_sql or not self.tokens[i].is_word or self.tokens[i].lex.role:
            return None
        for last in self.runs(i):
            run = self.tokens[i : last + 1]
            if last <= (whole.last if whole else i):
                break
            if any(token.lex.role or kind_at(self.tokens, j, self.language) for j, token in enumerate(run, i)):
                continue
            loose = [token for token in run if not find_path(token.parts or [Part(token.text)], self.catalog)]
            naming = self.naming(i, last)
            said = spell(naming.parts[-1].text, self.language)
            if loose and not any(map(self.is_glue, loose)) and (matches := find_partial(said, self.catalog)):
                return replace(naming, matches=matches)
            if any(not token.lex.real for token in loose) and (near := find_near(said, self.catalog, loosely=False)):
                is_whole_without = any(token.word in self.aliases.given or len(token.text) == 1 for token in loose)
                return None if is_whole_without else replace(naming, suggestions=near)
        return None

    def read_numbered(self, whole: Naming) -> Naming | None:
        """ "Events 2022" is not about Events, where there is an Events_2023."""
        if not self.tokens.at(whole.last + 1).text.isdigit() or whole.parts[-1].is_quoted:
            return None
        said = spell(whole.parts[-1].text, self.language)
        series = [
            row
            for row in find_partial(said, self.catalog)
            if any(name.keys[:-1] == said.keys and name.keys[-1].isdigit() for name in self.catalog.spellings[row])
        ]
        return replace(self.naming(whole.first, whole.last + 1), suggestions=series + whole.rows) if series else None

    def read_id(self, i: int) -> Naming | None:
        row = self.world.rows.get(self.tokens[i].text)
        is_id = row in self.catalog.kinds and not self.tokens[i].text.isalpha()
        return replace(self.naming(i, i), matches={row: Level.SPELLING}) if row is not None and is_id else None

    def read_partial(self, i: int) -> Naming | None:
        token = self.tokens[i]
        is_noun = token.lex.tags[:1] in ("", Pos.NOUN, Pos.UNKNOWN) or (
            Pos.NOUN in token.lex.tags and self.wants_name(i)
        )
        if self.is_sql or not token.is_word or not is_noun or self.is_plain_word(i) or self.is_new_name(i):
            return None
        matches: Matches = find_partial(spell(token.text, self.language), self.catalog)
        return replace(self.naming(i, i), matches=matches) if matches else None

    def read_unknown(self, i: int) -> Naming | None:
        """A name that nothing has. Most such words are just words."""
        token, expects = self.tokens[i], self.layout.places[i].expects
        if len(token.parts) > 1:
            naming = self.naming(i, i)
            naming.suggestions = suggest_for_path(token.parts, self.catalog)
            is_known = any(find_path([part], self.catalog) for part in token.parts)
            is_aliased = token.parts[0].key in self.aliases.given
            return naming if is_known or is_aliased or self.is_sql else None
        if self.is_sql and token.word in BUILT_IN and expects != "table":
            return None
        is_no_name = token.word == "table" or self.language.roles.get(token.word) == Role.DEFINITE
        is_table = expects == "table" and not is_no_name
        if self.is_plain_word(i) and not (is_table or self.is_tested(i)):
            return None
        naming = self.naming(i, i)
        said, is_new = spell(token.parts[0].text, self.language), not self.is_sql and self.is_new_name(i)
        is_marked = not token.word or len(said.keys) > 1 or (i > 0 and token.text[0].isupper() and not self.is_sql)
        if self.is_sql or is_marked or not token.lex.real:
            is_value = self.tokens.at(i - 1).word in ("=", ">", "<") and not self.is_sql and len(said.keys) == 1
            is_loose = not (is_new or is_value or (token.lex.real and token.word and not self.is_sql))
            naming.suggestions = [] if is_value and token.lex.real else find_near(said, self.catalog, is_loose)
        if self.is_sql:
            naming.suggestions = naming.suggestions or list(find_partial(said, self.catalog))
            is_sure = expects == "table" or is_marked or self.is_operand(i)
        else:
            is_identifier = len(said.keys) > 1 and (self.wants_name(i) or self.is_joined(i))
            is_sure = not is_new and (is_identifier or (self.follows_kind(i) and (is_marked or not token.lex.real)))
        if is_new and self.follows_kind(i):
            self.taken.add(i - 1)
            return None
        return naming if naming.suggestions or is_sure else None

    def add(self, naming: Naming) -> None:
        if self.scope is not None:
            naming.narrow([row for row in naming.matches if row in self.scope], OUT_OF_SCOPE)
            naming.suggestions = [row for row in naming.suggestions if row in self.scope]
        self.statement.namings.append(naming)
        self.taken.update(range(naming.first, naming.last + 1))
        naming.is_item = self.is_item(naming)
        kind = kind_at(self.tokens, naming.last + 1, self.language)
        if not naming.is_called:
            naming.alias = self.aliases.read_alias(naming.last + (kind[1] if kind else 0))
