"""The testbed's grammar. A `Plan` fixes a sentence's structure, and the document's `Facts` fill in the rest.

A suite's mirrored items are the same plans, realised with different facts.
"""

from dataclasses import dataclass
from enum import Enum, auto
from random import Random

from docmt.testbed import lexicon
from docmt.testbed.lexicon import LexiconWord, Noun, Verb

YOU = LexiconWord("you", "")
IT = LexiconWord("it", "")


class SentenceRole(Enum):
    FILLER = auto()
    NOUN = auto()  # names the document's antecedent
    PRONOUN = auto()  # refers to the antecedent as "it"
    TOPIC = auto()  # names the topic
    SENSE = auto()  # holds an ambiguous word, whose sense follows from the topic


@dataclass(frozen=True)
class Facts:
    """What holds throughout a document."""

    antecedent: Noun
    topic: int
    formal: bool


@dataclass(frozen=True)
class Plan:
    """A sentence, apart from all that depends on the facts."""

    role: SentenceRole
    opener: LexiconWord | None
    subject: LexiconWord
    verb: Verb
    modifier: LexiconWord | None
    choice: int  # which of the topic's words


def draw_facts(random: Random) -> Facts:
    return Facts(random.choice(random.choice(lexicon.THINGS)), random.randrange(2), random.random() < 0.5)


def draw_plan(random: Random, role: SentenceRole, addressed: bool) -> Plan:
    subject = YOU if addressed else random.choice(random.choice([lexicon.PRONOUNS, lexicon.NAMES]))
    openers: list[LexiconWord | None] = [*lexicon.ADVERBS, *lexicon.CONJUNCTIONS]
    if role is SentenceRole.PRONOUN and not addressed and random.random() < 0.5:
        return Plan(role, random.choice(openers), IT, lexicon.BE, random.choice(lexicon.ADJECTIVES), 0)
    openers += lexicon.QUESTIONS
    # "Sie" and "sie" never open a sentence, where their case would be lost.
    if not addressed and role not in (SentenceRole.PRONOUN, SentenceRole.FILLER):
        openers += [None] * 5
    verbs, modifier = lexicon.TRANSITIVE, None
    if role is SentenceRole.FILLER:
        verbs, modifier = lexicon.INTRANSITIVE, random.choice(lexicon.MANNERS)
    elif role is SentenceRole.TOPIC:
        verbs = lexicon.ABOUT
    elif role is not SentenceRole.PRONOUN and random.random() < 0.3:
        modifier = random.choice(lexicon.ADJECTIVES)
    choices = lexicon.TOPICS if role is SentenceRole.TOPIC else lexicon.SENSES
    choice = random.randrange(len(choices[0]))
    return Plan(role, random.choice(openers), subject, random.choice(verbs), modifier, choice)


def realise(plans: list[Plan], facts: Facts) -> tuple[list[str], list[str]]:
    """A document's English and German sentences."""
    english, german, introduced = [], [], False
    for plan in plans:
        complement = _complement(plan, facts, introduced)
        introduced |= plan.role is SentenceRole.NOUN
        english.append(_english(plan, complement.english))
        german.append(_german(plan, complement.german, facts))
    return english, german


def _complement(plan: Plan, facts: Facts, introduced: bool) -> LexiconWord:
    gender = facts.antecedent.gender
    if plan.role is SentenceRole.TOPIC:
        topic = lexicon.TOPICS[facts.topic][plan.choice]
        return LexiconWord(f"about {topic.english}", f"über {topic.german}")
    if plan.role is SentenceRole.SENSE:
        return _phrase(LexiconWord("the", "die"), plan.modifier, "en", lexicon.SENSES[facts.topic][plan.choice])
    if plan.role is SentenceRole.NOUN and introduced:
        article = LexiconWord("the", lexicon.DEFINITE[gender])
        return _phrase(article, plan.modifier, lexicon.DEFINITE_ENDINGS[gender], facts.antecedent)
    if plan.role is SentenceRole.NOUN:
        vowel = (plan.modifier or facts.antecedent).english[0] in "aeiou"
        article = LexiconWord("an" if vowel else "a", lexicon.INDEFINITE[gender])
        return _phrase(article, plan.modifier, lexicon.INDEFINITE_ENDINGS[gender], facts.antecedent)
    return plan.modifier or LexiconWord("it", lexicon.IT_AS_OBJECT[gender])


def _phrase(article: LexiconWord, adjective: LexiconWord | None, ending: str, noun: LexiconWord | Noun) -> LexiconWord:
    if adjective:
        article = LexiconWord(f"{article.english} {adjective.english}", f"{article.german} {adjective.german}{ending}")
    return LexiconWord(f"{article.english} {noun.english}", f"{article.german} {noun.german}")


def _english(plan: Plan, complement: str) -> str:
    subject, verb = plan.subject.english, plan.verb.english
    third_person = plan.subject in lexicon.NAMES
    if plan.opener in lexicon.QUESTIONS:
        subject = f"{'does' if third_person else 'do'} {subject}"
    elif plan.subject == IT:
        verb = "is"
    elif third_person:
        verb += "s"
    return _sentence(plan, plan.opener.english if plan.opener else "", subject, verb, complement)


def _german(plan: Plan, complement: str, facts: Facts) -> str:
    subject = plan.subject.german
    if plan.subject == YOU:
        subject = "Sie" if facts.formal else "du"
    elif plan.subject == IT:
        subject = lexicon.IT_AS_SUBJECT[facts.antecedent.gender]
    verb = plan.verb.german.split()[{"ich": 0, "du": 1, "wir": 3, "Sie": 3}.get(subject, 2)]
    inverted = plan.opener in lexicon.ADVERBS or plan.opener in lexicon.QUESTIONS
    middle = (verb, subject) if inverted else (subject, verb)
    return _sentence(plan, plan.opener.german if plan.opener else "", *middle, complement)


def _sentence(plan: Plan, *parts: str) -> str:
    text = " ".join(parts).strip()
    return text[0].upper() + text[1:] + ("?" if plan.opener in lexicon.QUESTIONS else ".")
