"""Tell verbs from nouns where a verb's ending shows its person, so that a clause needs no subject.

"Cierra" is a command and "cerró" a statement. "Cocina" is a noun after "la", and a verb before it.
"""

from dataclasses import replace

from spacy_disambig.lang.flags import VERB_FORMS, Pos, Role
from spacy_disambig.mentions.tagging import BOUNDARIES, DETERMINERS, HELPERS, OPENS_OBJECT, Tagger
from spacy_disambig.mentions.tokens import NOUN, Token

_BEFORE_NOUNS = DETERMINERS - {Role.DEMONSTRATIVE} | {Role.DEGREE}
_BEFORE_VERBS = frozenset({Role.SUBJECT, Role.RELATIVE, Role.BREAK, Role.AUXILIARY})


class InflectedTagger(Tagger):
    def content_role(self, token: Token, after: Token) -> str:
        word, tags = token.first, token.tags
        is_name = word.capital and not word.opening and self.before.role not in BOUNDARIES
        if len(token.words) > 1 or word.joined or after.first.joined or is_name or word.lex.number is not None:
            return NOUN
        if tags[:1] == Pos.ADVERB and not self.is_known(token):
            return Role.FILLER
        if token.form in self.language.posed_participles and after.role == Role.LINK and self.follows_common_noun():
            return Role.FILLER
        return self.as_verb(token) if self.is_verb(token, after) else NOUN

    def as_verb(self, token: Token) -> str:
        lex = token.first.lex
        tags = Pos.VERB + "".join(tag for tag in lex.tags if tag in VERB_FORMS)
        token.first.lex, token.tags = replace(lex, root=lex.verb or lex.root, tags=tags, plural=False), tags
        return Role.VERB

    def is_verb(self, token: Token, after: Token) -> bool:
        tags, before, known = token.tags, self.before, self.is_known(token)
        if before.role == Role.AUXILIARY and before.form not in self.language.having_verbs and Pos.PAST in tags:
            return True
        if Pos.VERB not in tags:
            return before.role in BOUNDARIES and Pos.ADJECTIVE not in tags and self.opens_with_verb(token, after)
        if before.role in _BEFORE_NOUNS:
            return False
        if tags[0] == Pos.VERB and not known:
            return True
        if before.role in BOUNDARIES or (before.role == Role.HERE and not self.has_verb):
            return self.opens_with_own_verb(token, after)
        if before.role in _BEFORE_VERBS or (before.role == Role.PRONOUN and not self.has_verb):
            return before.form not in self.language.having_verbs and (
                not known or after.role != Role.LINK or Pos.ADJECTIVE not in tags
            )
        if before.role == Role.QUESTION:
            return not known or (
                before.form not in self.language.selecting and token.first.key not in self.vocabulary.heads
            )
        if before.role != NOUN or self.continues_name(token.first) or before.first.lex.number is not None:
            return before.role in (Role.VERB, Role.LINK) and token.form == token.first.lex.verb and not known
        if before.first.key in self.language.grammar.leading and before.first.key not in self.vocabulary.heads:
            return False
        if self.has_verb and not self.in_relative:
            return False
        return after.role in OPENS_OBJECT or not (known or Pos.ADJECTIVE in tags)

    def opens_with_own_verb(self, token: Token, after: Token) -> bool:
        """It could be a noun or an adjective too: "toma la llave", "baja la tele"; but "toma de luz"."""
        word, tags = token.first, token.tags
        if after.role in OPENS_OBJECT or (
            after.role in (Role.SUBJECT, Role.QUESTION, Role.BREAK, Role.RELATIVE) and Pos.ADJECTIVE not in tags
        ):
            return True
        if (
            self.language.links.get(after.form) == "to"
            and Pos.BASE_FORM in tags
            and not (self.has_verb or self.has_subject)
        ):
            return True  # "cura al gato"
        is_fresh = not (self.has_verb or self.has_subject) and self.before.role != Role.AND
        is_thing = word.key in self.vocabulary.heads
        if after.role == NOUN:
            token.maybe_verb = Pos.BASE_FORM in tags and (is_thing or word.key in self.language.grammar.leading)
            return Pos.BASE_FORM in tags and not token.maybe_verb and (is_fresh or Pos.THING not in tags)
        if after.role in (Role.LINK, Role.FILLER, Role.HERE):
            is_complement = after.form in self.language.grammar.compounding or Pos.ADJECTIVE in tags
            return not (is_thing or is_complement or self.is_known(token)) or (
                after.role == Role.FILLER and Pos.ADJECTIVE not in tags and not is_thing
            )
        return (
            is_fresh
            and Pos.BASE_FORM in tags
            and not (self.is_known(token) or Pos.ADJECTIVE in tags or Pos.THING in tags)
        )

    def follow_clause(self, token: Token) -> None:
        if token.form == "?" and not self.clause.asks_which and not self.clause.verb:
            self.clause.asks_whether = any(earlier.role == Role.BE for earlier in self.tagged) and not self.in_relative
        if token.role in HELPERS and not (self.has_subject or self.has_verb):  # no sign of a question here
            if token.role == Role.BE or token.form in self.language.having_verbs:
                self.statements.add(self.clause.sentence)
            self.inverted = token.role == Role.BE
            return
        if token.role in (Role.DEFINITE, Role.ALL) and self.opens_with_state_verb():
            self.requests.add(self.clause.sentence)  # speech has no question marks: "está la puerta abierta"
        had_subject = self.has_subject
        super().follow_clause(token)
        if token.role == Role.PRONOUN and token.form not in self.language.owning_pronouns:
            self.has_subject = had_subject

    def opens_with_state_verb(self) -> bool:
        verb = self.before
        is_state_verb = verb.role == Role.BE and verb.form in self.language.grammar.resulting
        return is_state_verb and bool(self.clause.words) and self.clause.first is verb.first

    def note_verb(self, token: Token, is_main: bool) -> None:
        clause, root = self.clause, token.first.lex.verb or token.first.lex.root
        is_infinitive = token.form == token.first.lex.verb or Pos.GERUND in token.tags
        is_led = self.before.role == Role.PRONOUN and not self.has_verb  # a command has its pronouns after it
        is_denied = self.before.form in self.language.negating_helpers and not self.has_subject
        commands = Pos.BASE_FORM in token.tags and not (self.has_subject or is_led or clause.asks_which)
        if not (commands or is_infinitive or is_denied or self.in_relative):
            self.statements.add(clause.sentence)
        if is_main and not self.in_relative:
            if root in self.language.wanting_verbs and not self.has_subject_noun():
                self.requests.add(clause.sentence)
            clause.imperative = clause.imperative or (commands and not self.has_verb)
            is_no_correction = commands and not is_infinitive and root in self.language.replies["correcting"]
            clause.verb = token.form if is_no_correction else root  # "dime" does not say what was meant, as "digo" does
        elif is_main:
            clause.verb = clause.verb or root
        self.has_verb = self.has_verb or is_main or token.role == Role.BE

    def has_subject_noun(self) -> bool:
        return self.has_subject and any(token.role == NOUN for token in self.tagged)
