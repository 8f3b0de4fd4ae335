"""What a word's neighbours say about it, whatever the catalog holds: in "order by", it is no name."""

from spacy_disambig.lang.flags import Role
from spacy_disambig.lang.language import Language
from spacy_disambig.sql.layout import lay_out
from spacy_disambig.sql.qualifiers import kind_at
from spacy_disambig.sql.statement import Naming, Statement
from spacy_disambig.sql.tokens import Token, Tokens
from spacy_disambig.world.identifiers import spell

_BEFORE_ITEM = ("select", "distinct", "by", ",")
_AFTER_ITEM = ("", ",", ")", ";", "from", "asc", "desc", "nulls", "limit", "offset")
_OPERATORS = ("=", "<", ">", "!", "+", "-", "/", "|")
_BEFORE_OPERAND = (*_BEFORE_ITEM, *_OPERATORS, "(", "where", "and", "or", "on", "having", "set", "when")
_AFTER_OPERAND = (*_AFTER_ITEM, *_OPERATORS, "*", "as", "is", "in", "not", "like", "between", "and", "or")


class Surroundings:
    def __init__(self, text: str, tokens: Tokens, language: Language) -> None:
        self.tokens = tokens
        self.language = language
        self.words = language.catalog_words
        self.layout = lay_out(tokens)
        self.is_sql = self.layout.is_sql
        self.statement = Statement(text, tokens, self.is_sql)
        self.taken: set[int] = set()  # the tokens that have been read
        joins = (i for i, token in enumerate(tokens) if token.word in self.words["before_table"])
        self.first_join = next(joins, len(tokens))

    def is_glue(self, token: Token) -> bool:
        return token.word in self.words["commands"] or token.word in self.words["glue"]

    def is_plain_word(self, i: int) -> bool:
        token = self.tokens[i]
        is_kind = kind_at(self.tokens, i, self.language) or kind_at(self.tokens, i - 1, self.language)[1:] == (2,)
        return bool(token.lex.role or self.is_glue(token) or token.lex.number is not None or is_kind)

    def is_after_determiner(self, i: int) -> bool:
        """ "Each order" is a noun."""
        is_verb = self.tokens[i].word in self.words["commands"]
        return is_verb and self.tokens.at(i - 1).lex.role in (
            Role.DEFINITE,
            Role.INDEFINITE,
            Role.ALL,
            Role.DEMONSTRATIVE,
        )

    def is_arranging(self, i: int) -> bool:
        before, after = self.tokens.at(i - 1).word, self.tokens.at(i + 1).word
        is_set_phrase = after in self.words["by"] or before in self.words["directions"]
        return is_set_phrase and self.tokens[i].word in self.words["arranging"]

    def follows_kind(self, i: int) -> bool:
        return bool(kind_at(self.tokens, i - 1, self.language)) and not self.tokens.at(i - 1).lex.plural

    def wants_name(self, i: int) -> bool:
        """The words before leave no doubt that a name comes here."""
        before = self.tokens.at(i - 1)
        is_source = self.language.links.get(before.word) == "from" or before.word in self.words["before_table"]
        is_object = i == 0 or (before.word == self.statement.verb and i - 1 in self.taken)
        return is_source or is_object or self.follows_kind(i)

    def is_joined(self, i: int) -> bool:
        is_joining = self.first_join < i
        return is_joining and self.language.links.get(self.tokens.at(i - 1).word) == "with"

    def is_new_name(self, i: int) -> bool:
        """ "... into OrderSummary", "create a table called Leads"."""
        before = [token.word for token in self.tokens[max(i - 4, 0) : i]]
        is_made = not self.words["creating"].isdisjoint(before) and (
            self.follows_kind(i) or self.language.links.get(before[-1]) == "named"
        )
        is_compound = len(spell(self.tokens[i].text, self.language).keys) > 1
        return is_made or (is_compound and not self.words["before_new_name"].isdisjoint(before[-2:]))

    def is_renamed_to(self, i: int) -> bool:
        before = self.tokens.at(i - 1).word
        is_renaming = self.statement.verb in self.words["renaming"] and bool(self.statement.namings)
        return is_renaming and self.language.links.get(before) == "to" and len(self.tokens[i].parts) == 1

    def is_operand(self, i: int) -> bool:
        """It stands alone where SQL wants a column. A call's first argument may be a keyword: `dateadd(day, ...)`."""
        before, after, place = self.tokens.at(i - 1), self.tokens.at(i + 1), self.layout.places[i]
        is_keyword = place.is_in_call and before.word == "(" and after.word == ","
        is_alone = before.word in _BEFORE_OPERAND and after.word in _AFTER_OPERAND and after.kind != "literal"
        return is_alone and not is_keyword and place.clause not in ("", "with", "limit", "window")

    def is_tested(self, i: int) -> bool:
        """SQL compares it or assigns to it, so even a word like "value" or "first" stands for a column."""
        expects = self.layout.places[i].expects
        is_compared = expects == "column" and self.tokens.at(i + 1).word in ("=", "<", ">", "!")
        return (is_compared or expects in ("own column", "shared column")) and self.is_operand(i)

    def is_item(self, naming: Naming) -> bool:
        before, after = self.tokens.at(naming.first - 1), self.tokens.at(naming.last + 1)
        return before.word in _BEFORE_ITEM and after.word in _AFTER_ITEM and not naming.place.is_nested
