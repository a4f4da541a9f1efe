"""Judging a system's translation of a suite's whole documents, in which its context is what it wrote itself.

The right pronoun then depends on the noun that the system chose. Some suites ask about one source several times, each
after another translation of its context. The variant whose words the system used then says what is right.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from docmt.evaluation.metrics.statistics import Statistics
from docmt.evaluation.suites.contrastive import count_words, generated_right
from docmt.evaluation.suites.ctxpro import has_expected_word
from docmt.evaluation.suites.items import Item, Suite, item_statistics


class Answer(NamedTuple):
    """A system's translation of an item."""

    context: str  # all that comes before the tested sentence
    sentence: str


def _true_candidate(item: Item) -> str:
    return item.candidates[item.correct]


def _variant_chosen(variants: Sequence[Item], context: str) -> Item | None:
    """The variant that has most of this context's words to itself, unless one with another answer has as many."""
    own, words = count_words(context), [set(count_words(" ".join(one.target_context))) for one in variants]
    users = Counter(word for found in words for word in found)
    matches = [sum(users[word] == 1 and word in own for word in found) for found in words]
    best = [one for one, count in zip(variants, matches, strict=True) if count == max(matches)]
    return best[0] if max(matches) and len(set(map(_true_candidate, best))) == 1 else None


def _standard(item: Item, variants: Sequence[Item], answer: Answer) -> Item | None:
    """The item whose true candidate is right after the system's own context; None if that cannot be told."""
    if item.cue_side == "source":
        return item
    if len(set(map(_true_candidate, variants))) > 1:
        return _variant_chosen(variants, answer.context)
    if item.antecedent and count_words(item.antecedent) <= count_words(" ".join(answer)):
        return item
    return None


def own_context_scores(suite: Suite, answers: Mapping[int, Answer], language: str) -> dict[str, Statistics]:
    """`answers` are by the item's place. One whose right answer is `undecided` is held to the reference's."""
    variants: dict[object, dict[object, Item]] = defaultdict(dict)
    for item in suite.items:
        variants[tuple(item.source), item.index].setdefault(tuple(item.target_context), item)
    items, right, undecided = [suite.items[place] for place in answers], [], []
    for item, answer in zip(items, answers.values(), strict=True):
        standard = _standard(item, list(variants[tuple(item.source), item.index].values()), answer)
        undecided.append(standard is None)
        if item.expected:
            right.append(has_expected_word(item.expected, answer.sentence, language))
        else:
            right.append(generated_right(standard or item, answer.sentence))
    rule = "generated" if suite.is_contrastive else "expected-word"
    method = f"{rule}|own-context:{max(item.position for item in items)}|"
    return {
        "own_context": item_statistics("own_context", items, right, method),
        "undecided": item_statistics("undecided", items, undecided, method),
    }
