"""Read what follows a command's verb: its particle, and the role of each argument.

"Pick the lamp up" is `pick up` with an object. "Give Ada the key" is `give` with a `to` and an object.
"""

from typing import NamedTuple

from spacy_disambig.lang.flags import Pos, Role
from spacy_disambig.lang.words import MARKS, is_article
from spacy_disambig.mentions.phrase import Frame
from spacy_disambig.mentions.sentence import Noun, Sentence, is_own_verb
from spacy_disambig.mentions.tagging import BOUNDARIES, HELPERS
from spacy_disambig.mentions.tokens import NOUN, Token
from spacy_disambig.types import OBJECT, Argument

_AFTER_PARTICLE = BOUNDARIES | {Role.LINK, Role.EXCEPT, Role.NOT, Role.HERE}
_STANDING_ALONE = (Role.MEASURE, Role.PRONOUN, Role.DEMONSTRATIVE)  # arguments that are no phrases: "to 40%", "this"
_NEAR = 8  # arguments; an object is among the first few


class Part(NamedTuple):
    """What a noun phrase is to a verb. With no role, its one word was the verb's particle."""

    frame: Frame
    role: str = ""
    start: int = 0  # past the verb, if the phrase took that in
    quantity: int | None = None  # that of its portion: "*two* bowls of stew"


class _Taken(NamedTuple):
    """An argument so far."""

    role: str
    noun: int | None  # its place among the nouns
    start: int
    end: int
    is_bare: bool  # it has no preposition, and nor has the list that it is in
    quantity: int | None = None


class Arguments:
    """Reads what follows one verb, from left to right."""

    def __init__(self, sentence: Sentence, frame: Frame) -> None:
        self.sentence = sentence
        self.language = sentence.language
        self.words = sentence.words
        self.frame = frame
        self.frames = [frame]
        self.before_particle = 0  # how many arguments came before it
        self.verb = frame.verb  # without its particle
        self.taken: list[_Taken] = []
        self.parts: dict[int, Part] = {}
        self.preposition: Token | None = None
        self.joiner: Token | None = None  # "and", or a comma
        self.is_rejecting = False  # "all but the lamp and the key"
        self.is_aside = False  # "the key *that Ada found*"
        self.done = 0  # the offset up to which all is read

    def read(self, first: int, at: int, end: int) -> dict[int, Part]:
        """From the places of the lead, the verb and the end of the command. Returns the part that each noun plays."""
        sentence, tokens = self.sentence, self.sentence.tokens
        for i in range(first, at):
            token, noun = tokens[i], sentence.noun_at(tokens[i].first.start)
            if noun is not None and sentence.is_clitic(token):
                self.read_noun(noun, i, end)
        own = tokens[at]
        self.done = own.first.end
        if len(own.words) > 1 and (noun := sentence.noun_at(own.words[1].start)) is not None:  # "push | button"
            self.take(OBJECT, noun, own.words[1].start, sentence.nouns[noun].end, is_bare=True)
        for i in range(at + 1, end):
            if not self.read_token(i, end):
                break
        self.assign(self.taken)
        return self.parts

    def assign(self, taken: list[_Taken]) -> None:
        for role, noun, start, stop, _, count in taken:
            if noun is None:
                self.frame.extras.append(Argument(role, start, stop))
            else:
                self.parts[noun] = Part(self.frame, role, start, count)

    def start_again(self) -> None:
        """ "Turn the lamp off and the radio *on*" is two commands, with one verb."""
        first, self.taken = self.taken[: self.before_particle], self.taken[self.before_particle :]
        self.assign(first)
        frame = Frame(self.verb, self.frame.negated, self.taken[0].start, self.frame.end)
        self.frame.end, self.frame = first[-1].end, frame
        self.frames.append(frame)

    def read_token(self, i: int, end: int) -> bool:
        """False where the command has ended."""
        sentence, token = self.sentence, self.sentence.tokens[i]
        role, noun = token.role, sentence.noun_at(token.first.start)
        if self.read_particle(i, noun) or token.words[-1].end <= self.done:
            return True
        if role == Role.SUBJECT and self.taken and sentence.token(i - 1).role in (NOUN, Role.PROFORM):
            self.is_aside = True  # "the torch I am holding"
        elif role in (Role.SUBJECT, Role.QUESTION, Role.BREAK, Role.STOP) and not self.is_aside:
            return role == Role.SUBJECT and self.preposition is not None and self.read_word(i, noun, end)
        elif role in (Role.BREAK, Role.STOP):
            return False
        elif role == Role.LINK and noun is None:
            self.preposition = token
        elif role == Role.DEMONSTRATIVE and self.follows_thing() and sentence.after(i).role not in BOUNDARIES:
            self.is_aside = True  # "the key that Ada found"
        elif noun is not None:
            return self.read_noun(noun, i, end)
        elif role in (Role.AND, Role.COMMA, Role.BUT, Role.PAUSE):
            self.joiner, self.preposition = token, None
            self.is_aside = self.is_aside and role == Role.AND
            return bool(self.taken) or sentence.token(i - 1).role == Role.FILLER or sentence.after(i).role == Role.LINK
        elif role in (Role.RELATIVE, Role.VERB, Role.FACING, *HELPERS):
            self.is_aside, self.preposition = True, None
            return bool(self.taken)
        elif role in _STANDING_ALONE or (role == NOUN and self.is_second_object()):
            return self.read_word(i, None, end)
        return True

    def follows_thing(self) -> bool:
        if self.preposition or self.joiner or not self.taken or (noun := self.taken[-1].noun) is None:
            return False
        return not (self.sentence.nouns[noun].is_person or self.sentence.nouns[noun].phrase.pronoun)

    def is_second_object(self) -> bool:
        """What is left of "give Ada coffin" once Ada is found."""
        if len(self.taken) != 1 or self.verb not in self.words.first_roles or (noun := self.taken[0].noun) is None:
            return False
        return self.taken[0].is_bare and self.sentence.nouns[noun].is_person

    def read_word(self, i: int, noun: int | None, end: int) -> bool:
        if noun is not None:
            return self.read_noun(noun, i, end)
        tokens, last = self.sentence.tokens, i
        while tokens[i].role == NOUN and last + 1 < end and tokens[last + 1].role == NOUN:
            last += 1
        self.place(None, tokens[i].first.start, tokens[last].words[-1].end, self.sentence.after(last))
        return True

    def read_noun(self, index: int, i: int, end: int) -> bool:
        sentence, noun = self.sentence, self.sentence.nouns[index]
        last = i
        while last + 1 < end and sentence.tokens[last + 1].first.start < noun.end:
            last += 1
        after, link = sentence.after(last), noun.phrase.link
        is_finite = after.role in HELPERS or (after.role == Role.VERB and Pos.THIRD_PERSON in after.tags)
        is_finite = is_finite or (
            self.joiner is not None and noun.phrase.pronoun == "addressee" and after.role in (NOUN, Role.VERB)
        )
        follows_verb = self.done > 0 and last + 1 < end
        if is_finite and follows_verb and not (self.is_aside or self.preposition or after.lead):
            return False  # it is a subject: "tell Ada *the door* is open"
        self.is_rejecting = link in ("except", "not") or (self.is_rejecting and not self.preposition)
        start = max(noun.start, sentence.tokens[i].first.start)
        if self.is_rejecting or link == "named" or self.is_called(noun, after):
            self.preposition, self.joiner, self.done = None, None, noun.end
        else:
            self.place(index, start, noun.end, after)
        if last > i:
            self.read_particle(last, index)  # "kick the door open"
        return True

    def is_called(self, noun: Noun, after: Token) -> bool:
        """ "Open the door, Ada"."""
        if (
            self.joiner is None
            or self.joiner.role not in MARKS
            or self.preposition
            or after.role not in (Role.STOP, Role.BREAK)
        ):
            return False
        if noun.phrase.determiner not in ("", Role.MY):
            return False
        last = self.taken[-1].noun if self.taken else None
        follows_person = (
            last is not None and self.sentence.nouns[last].is_person and not self.sentence.nouns[last].phrase.pronoun
        )
        is_address = any(
            word.key in self.language.forms_of_address or word.key in self.language.gendered
            for word in noun.phrase.words
        )
        return is_address or (noun.is_person and not follows_person)

    def place(self, noun: int | None, start: int, end: int, after: Token) -> None:
        """Give an argument its role."""
        preposition, joiner, last = self.preposition, self.joiner, self.taken[-1] if self.taken else None
        self.preposition, self.joiner, self.done = None, None, end
        if self.is_aside and not (preposition and self.ends_aside(preposition)) and joiner is None:
            return
        self.is_aside = False
        if preposition is not None:
            if (
                self.language.links.get(preposition.form) == "of"
                and last
                and self.is_portion(last)
                and self.names(noun)
            ):
                portion, whole = (self.sentence.nouns[index or 0] for index in (last.noun, noun))
                count = None if whole.is_plural else portion.phrase.count  # "two boxes of nails" are more than two
                self.taken[-1] = last._replace(noun=noun, start=start, end=end, quantity=count)
                return
            self.take(self.as_said(preposition), noun, start, end, is_bare=False)
        elif last is None:
            self.take(OBJECT, noun, start, end, is_bare=True)
        elif joiner is not None:
            # "Put the lamp in the box and *the key* in the bag".
            starts_again = after.role == Role.LINK and not last.is_bare and self.has_object
            is_again = starts_again and self.as_said(after) == last.role
            self.take(OBJECT if is_again else last.role, noun, start, end, is_again or last.is_bare)
        elif noun is not None and self.is_place_adverb(self.sentence.nouns[noun]) and self.words.place:
            self.take(self.words.place, noun, start, end, is_bare=False)
        elif last.is_bare and last.role == OBJECT:
            self.take(self.part_objects(noun), noun, start, end, is_bare=True)
        elif not self.has_object:  # "give to Ada the key"
            self.take(OBJECT, noun, start, end, is_bare=True)

    @property
    def has_object(self) -> bool:
        return any(taken.role == OBJECT for taken in self.taken[:_NEAR])

    def take(self, role: str, noun: int | None, start: int, end: int, is_bare: bool) -> None:
        self.taken.append(_Taken(role, noun, start, end, is_bare))
        self.done = end

    def names(self, noun: int | None) -> bool:
        return noun is not None and self.sentence.nouns[noun].names_something

    def is_portion(self, taken: _Taken) -> bool:
        """ "A bowl of stew" is stew, unless the world has bowls."""
        if taken.noun is None or self.names(taken.noun):
            return False
        return any(word.key in self.words.portions for word in self.sentence.nouns[taken.noun].phrase.words[-1:])

    def ends_aside(self, preposition: Token) -> bool:
        """The verb still wants to be told where the thing goes."""
        link = self.language.links.get(preposition.form)
        is_placing = self.verb in self.language.placing_verbs and link in ("in", "to")
        return is_placing or (link == "to" and self.verb in self.words.first_roles)

    def is_place_adverb(self, noun: Noun) -> bool:
        return noun.phrase.link == "in" or noun.phrase.pronoun == "there"

    def as_said(self, preposition: Token) -> str:
        """A reading may have put another word in its place. A contraction counts as its preposition."""
        contractions = self.language.grammar.contractions
        said = [word.text.lower() for word in preposition.words if word.start < word.end]
        said[-1] = contractions[said[-1]][0] if said[-1] in contractions else said[-1]
        return " ".join(said)

    def part_objects(self, second: int | None) -> str:
        """Of two objects, the first is who gets the other: "give Ada the key". Returns the role of the second."""
        nouns, first = self.sentence.nouns, self.taken[-1].noun
        head = None if first is None else nouns[first].head
        role = self.words.first_roles.get(self.verb, "")
        is_person = first is not None and nouns[first].is_person
        if (head is not None and head.lex.form in self.words.recipients) or (is_person and not role and self.is_own):
            role = self.words.recipient
        if not role:
            return OBJECT
        if (
            second is not None
            and nouns[second].is_person
            and not is_person
            and first is not None
            and self.is_thing(first)
        ):
            return role  # "give key Ada", "give it me"
        first = len(self.taken) - 1 if self.taken[0].role == role else 0  # "give Ada the key and Bo the lamp"
        self.taken[first:] = [taken._replace(role=role) if taken.is_bare else taken for taken in self.taken[first:]]
        return OBJECT

    @property
    def is_own(self) -> bool:
        return self.language.lexicon.get(self.verb) is None or is_own_verb(self.verb, self.sentence.world)

    def is_thing(self, noun: int) -> bool:
        found = self.sentence.nouns[noun]
        return found.phrase.pronoun == "it" or (found.names_something and not found.phrase.determiner)

    def read_particle(self, i: int, noun: int | None) -> bool:
        """Whether this token is the verb's particle, or says which way it goes."""
        sentence, words, token = self.sentence, self.words, self.sentence.tokens[i]
        pair = f"{self.verb} {token.form}"
        is_listed = pair in words.phrasal or pair in sentence.world.verbs
        if not (is_listed or token.form in words.particles) or self.joiner:
            return False
        after, amount = sentence.after(i), sentence.token(i + 2)
        has_amount = bool(self.taken) and is_article(after.first) and amount.form in words.amounts  # "down a bit"
        is_stranded = after.role in _AFTER_PARTICLE or after.form in self.language.place_adverbs or has_amount
        if self.frame.verb != self.verb:
            has_own_object = 0 < self.before_particle < len(self.taken) and self.taken[self.before_particle].is_bare
            if not (is_stranded and has_own_object and pair != self.frame.verb and not self.is_aside):
                return False
            self.start_again()
        if self.is_aside and not (
            is_stranded and after.role != Role.LINK and (is_listed or token.form in words.adverbs)
        ):
            return False
        found = None if noun is None else sentence.nouns[noun]
        is_whole = found is not None and found.start == token.first.start and found.end == token.first.end
        if found is not None and not is_whole:  # "open back door", "scratch my back"
            is_last = found.end == token.first.end and len(found.phrase.words) > 1
            if not (is_last and is_stranded and (found.head is not token.first or not found.names_something)):
                return False
        if self.verb in words.moving and not (self.taken or is_listed):
            if not is_stranded or (found is not None and after.role != Role.LINK):
                return False
            if after.role != Role.LINK and token.form in words.adverbs and token.role != Role.FILLER:
                self.take(OBJECT, None, token.first.start, token.first.end, is_bare=True)
                return True
            self.frame.verb = self.verb if after.role == Role.LINK else pair  # "head over to the inn"
        elif is_stranded or (not self.taken and (is_listed or token.form in words.adverbs)):
            self.frame.verb, self.before_particle = pair, len(self.taken)
        else:
            return False
        if noun is not None and is_whole:
            self.parts[noun] = Part(self.frame)
        self.done = max(self.done, (amount if has_amount else token).first.end)
        return True
