"""One translation for each term that recurs in a document, with no glossary: the one that it has most often."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from difflib import SequenceMatcher

from docmt.systems.base import System
from docmt.translation.attempts import Attempt
from docmt.translation.segments import Segmenter
from docmt.translation.terminology.glossary import Glossary, Term
from docmt.translation.terminology.recurring import Alignment, RecurringTerm, recurring_terms
from docmt.translation.terminology.steering import Demands, Try, ways
from docmt.translation.terminology.words import has_term, stem_of, words

LONGEST_CHANGE = 4  # words that may change with a term, such as its article and adjective
ARTICLE = 5  # letters, at most


def _choice(term: RecurringTerm, alignment: Alignment, alone: set[str], given: set[int]) -> str | None:
    """A stem. `alone` has those of the term's own translation, and `given` the sentences that a person translated."""
    overlaps, votes = alignment.translations(term), {}
    for stem in sorted({*overlaps, *alone}):
        places = alignment.places.get(stem, set()) & term.sentences
        # A word that shares one sentence with the term may be any word of it.
        if places and (stem in alone or (len(places) > 1 and alignment.belongs_to(stem, term))):
            votes[stem] = bool(places & given), len(places), stem in alone, overlaps.get(stem, 0)
    return max(votes, key=votes.__getitem__, default=None)


def wanted_terms(
    sentences: Sequence[str],
    translations: Sequence[str],
    given: set[int],
    system: System,
    translate_alone: Callable[[Iterable[str]], Mapping[str, str]],
) -> dict[int, list[Term]]:
    """For each sentence of a document that departs from it, the translations that its recurring terms should have."""
    language = system.target_language
    alignment = Alignment(sentences, translations, system.source_language, language)
    terms = [term for term in recurring_terms(sentences, system.source_language) if not alignment.is_consistent(term)]
    alone, wanted = translate_alone(term.phrase for term in terms), defaultdict[int, list[Term]](list)
    for term in terms:
        stems = {stem_of(word.form, language) for word in words(alone[term.phrase], language)}
        stem = _choice(term, alignment, stems, given)
        if stem and (language != "de" or alignment.spellings[stem][0].isupper()):  # German shows its nouns
            for index in term.sentences - alignment.places[stem] - given:
                wanted[index].append(Term(term.lemma, alignment.spellings[stem]))
    return wanted


def _only_terms(old: str, new: str, terms: list[Term], language: str) -> str:
    """`old` with those of the changes in `new` that put a term in the place of other words."""
    before, after = old.split(" "), new.split(" ")
    result = list(before)
    changes = SequenceMatcher(None, before, after, autojunk=False).get_opcodes()
    for _, start, end, new_start, new_end in reversed(changes):
        words_in = " ".join(after[new_start:new_end])
        # More words than before mostly mean that a compound fell apart.
        is_small = new_end - new_start <= end - start <= LONGEST_CHANGE
        if is_small and any(has_term(words_in, term.target, language) for term in terms):
            # An article may have changed too, before an adjective that did not.
            is_article = (
                min(start, new_start) >= 2 and max(len(before[start - 2]), len(after[new_start - 2])) <= ARTICLE
            )
            reach = 2 * is_article
            result[start - reach : end] = after[new_start - reach : new_end]
    return " ".join(result)


def _better(best: Attempt, retries: list[Attempt], wanted: Demands, wish: Demands) -> Attempt:
    """A changed source changes other words of the translation too, so only the terms are taken from a retry."""
    choices, system = [best], wish.system
    for retry in retries if len(best.sent) == 1 and "untranslated" not in best.problems else ():
        [(segment, old)] = best.translations.items()
        text = _only_terms(old.text, retry.text, wish.missing(best), system.target_language)
        choices.append(best.edited({segment: text}, system))
    return min(choices, key=lambda attempt: (wanted.faults(attempt), len(wish.missing(attempt))))


def make_consistent(
    attempts: Sequence[Attempt],
    demands: Sequence[Demands],
    terms: Sequence[list[Term]],
    segmenter: Segmenter,
    translate: Try,
) -> list[Attempt]:
    """Give each attempt its `terms`. The user did not name them, so they are taken only if nothing gets worse."""
    wishes = [
        Demands(wanted.segment, wanted.system, Glossary(own, wanted.system.source_language))
        for wanted, own in zip(demands, terms, strict=True)
    ]
    for way in ways(segmenter):
        retries = [list(way(wish, best)) for wish, best in zip(wishes, attempts, strict=True)]
        translate([attempt for group in retries for attempt in group])
        attempts = list(map(_better, attempts, retries, demands, wishes))
    return list(attempts)
