"""From a model's scores for a suite's candidates to its accuracy."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence
from typing import Any, Literal, NamedTuple

import regex

from docmt.errors import DocmtError
from docmt.evaluation.suites.items import Item, Suite

COLUMNS = ("suite", "group", "key", "items", "accuracy", "chance", "ties")  # of suites.csv
# Words, but single characters in scripts that put no space between words.
_UNSPACED = r"\u0e00-\u0eff\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
_WORD = regex.compile(rf"[{_UNSPACED}]|[^\W{_UNSPACED}]+")
TIE_MARGIN = 1e-4  # in nats; batching alone moves an fp32 log-probability by about 1e-5


class _ItemScores(NamedTuple):
    accuracy: float
    chance: float
    ties: float


class Outcome(NamedTuple):
    """How a model did on one item."""

    verdict: Literal["right", "tie", "wrong"]
    rival: int | None  # the likeliest candidate that differs from the true one
    margin: float | None  # the true one's lead over it, in nats; None if not finite


def outcome(item: Item, scores: Sequence[float]) -> Outcome:
    answer = item.candidates[item.correct]
    rivals = {k: score for k, (text, score) in enumerate(zip(item.candidates, scores, strict=True)) if text != answer}
    if not rivals:
        return Outcome("wrong", None, None)
    rival = max(rivals, key=lambda k: (math.isnan(rivals[k]), rivals[k]))  # a NaN rival must win
    margin = scores[item.correct] - rivals[rival]
    return Outcome(
        "right" if margin >= TIE_MARGIN else "tie" if abs(margin) < TIE_MARGIN else "wrong",
        rival,
        margin if math.isfinite(margin) else None,
    )


def _judge_item(item: Item, scores: Sequence[float]) -> _ItemScores:
    verdict, rival, _ = outcome(item, scores)
    return _ItemScores(verdict == "right", 0 if rival is None else 1 / len(set(item.candidates)), verdict == "tie")


def judge(suite: Suite, scores: Sequence[Sequence[float]]) -> list[dict[str, Any]]:
    """Accuracy, chance and ties in per cent: first over all items, then by distance, then by type.

    `scores` holds each item's log-probability for each candidate. The true candidate must beat
    every different one: it is often listed first, so a tie must not count.
    """
    if not suite.is_contrastive:
        raise DocmtError(f"{suite.name} has no rival candidates, so it gives no accuracy by ranking.")
    groups: dict[tuple[str, Any], list[_ItemScores]] = defaultdict(list)
    for item, item_scores in zip(suite.items, scores, strict=True):
        verdict = _judge_item(item, item_scores)
        for group, key in (("all", "all"), ("distance", item.distance), ("type", item.type)):
            if key is not None:
                groups[group, key].append(verdict)
    rows = []
    for (group, key), verdicts in sorted(groups.items()):
        shares = [100 * math.fsum(column) / len(verdicts) for column in zip(*verdicts, strict=True)]
        rows.append(dict(zip(COLUMNS, (suite.name, group, key, len(verdicts), *shares), strict=True)))
    return rows


def count_words(text: str) -> Counter[str]:
    return Counter(_WORD.findall(text.casefold()))


def generated_right(item: Item, translation: str) -> bool:
    """Whether a translation shares more words with the true candidate than with each rival.

    The words that two candidates have in common cancel, so this asks only about those in which they differ.
    """
    own, *candidates = map(count_words, (translation, *item.candidates))
    answer = candidates[item.correct]
    rivals = [(own & words).total() for words in candidates if words != answer]
    return bool(rivals) and (own & answer).total() > max(rivals)


def ceiling(suite: Suite, visible: Callable[[Item], Hashable]) -> float:
    """The best accuracy, in per cent, of a model that sees only what `visible` returns of each item."""
    answers: dict[Hashable, Counter[str]] = defaultdict(Counter)
    for item in suite.items:
        answers[visible(item), frozenset(item.candidates)][item.candidates[item.correct]] += 1
    return 100 * sum(max(counts.values()) for counts in answers.values()) / len(suite.items)
