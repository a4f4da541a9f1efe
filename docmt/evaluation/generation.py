"""Having a system translate a suite's items, after the reference's earlier sentences and after its own."""

from collections.abc import Sequence

from docmt.evaluation.metrics.statistics import Statistics
from docmt.evaluation.suites.contrastive import generated_right
from docmt.evaluation.suites.items import Item, Suite, item_statistics
from docmt.evaluation.suites.outputs import answer_in
from docmt.evaluation.suites.own_context import Answer, own_context_scores
from docmt.systems.base import System
from docmt.translation.pipeline import translate_documents
from docmt.translation.settings import AS_GIVEN


def _after_references(system: System, items: Sequence[Item]) -> list[str]:
    sources, given = [item.source for item in items], [item.target_context for item in items]
    outputs = zip(items, translate_documents(system, sources, AS_GIVEN, given), strict=True)
    return [document[item.index].text for item, document in outputs]


def _own_answers(system: System, items: Sequence[Item]) -> list[Answer]:
    sources = list(dict.fromkeys(tuple(item.document) for item in items))
    outputs = zip(sources, translate_documents(system, sources, AS_GIVEN), strict=True)
    lines = {source: [line.text for line in document] for source, document in outputs}
    return [
        answer_in(item, lines[tuple(item.document)], system.source_language, system.target_language) for item in items
    ]


def generated_scores(system: System, suite: Suite, size: int) -> dict[str, Statistics]:
    """By metric, on a sample of `size` items."""
    places = suite.sample(size)
    items = [suite.items[place] for place in places]
    answers = _own_answers(system, items)
    scores = own_context_scores(suite, dict(zip(places, answers, strict=True)), system.target_language)
    if not suite.is_contrastive:
        return scores
    sentences = _after_references(system, items) if system.context_sentences else [one.sentence for one in answers]
    right = list(map(generated_right, items, sentences))
    return {"generated": item_statistics("generated", items, right, "generated|reference-context|"), **scores}
