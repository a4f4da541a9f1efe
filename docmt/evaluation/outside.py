"""The stages for a system that docmt does not train: its translations of the test sets, and its scores on suites."""

import json
import logging
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from docmt.corpus.jsonl import read_documents
from docmt.decoding.settings import Search
from docmt.errors import DocmtError
from docmt.evaluation.generation import generated_scores
from docmt.evaluation.imported import MARKER
from docmt.evaluation.probe_files import ProbeResults
from docmt.evaluation.scored_files import read_scored_file
from docmt.evaluation.settings import OutputFile
from docmt.evaluation.suites.contrastive import ceiling
from docmt.evaluation.suites.items import Item, Suite
from docmt.evaluation.suites.outputs import answer_in, read_answers, unrelated_item
from docmt.evaluation.suites.own_context import Answer, own_context_scores
from docmt.files import atomic_folder, write_record, write_text
from docmt.systems.base import System
from docmt.systems.chat.system import ChatSystem, ChatTranslator
from docmt.translation.pipeline import translate_documents
from docmt.translation.settings import AS_GIVEN

if TYPE_CHECKING:
    from docmt.systems.opening import Loaded

log = logging.getLogger(__name__)


def decode_outside(system: System, splits: Mapping[str, Path], output: Path) -> None:
    """Only sources are read: no reference reaches the system."""
    with atomic_folder(output, MARKER) as folder:
        for split, path in splits.items():
            documents, lines, doubts = list(read_documents(path)), [], []
            results = translate_documents(system, [document.source for document in documents], AS_GIVEN)
            for document, result in zip(documents, results, strict=True):
                texts = [line.text for line in result]
                record = {"id": document.id, "translation": texts, "tokenized": [None] * len(texts)}
                lines.append(json.dumps(record, ensure_ascii=False) + "\n")
                findings = (finding for line in result for finding in line.findings)
                doubts += [(document.id, one) for one in findings if one.problem in ("reply", "empty", "truncated")]
            for name, finding in doubts:
                log.info("%s, document %s, %s", split, name, finding)
            if doubts:
                log.warning(
                    "%s: %d replies may be no whole translation. This job's log lists them.", split, len(doubts)
                )
            write_text(folder / f"{split}.jsonl", "".join(lines))
        write_record(folder / MARKER, "decoding", {"status": "finished", "origin": "translator"})


def _rank_by_chat_model(results: ProbeResults, translator: ChatTranslator, search: Search, suite: Suite) -> None:
    system = ChatSystem(translator, search)

    def visible(item: Item) -> tuple[tuple[str, ...], ...]:
        start = max(0, item.index - search.context)
        source = item.source if translator.settings.whole_document else item.source[start : item.index + 1]
        return tuple(source), tuple(item.target_context[start:]), (item.source[item.index],)

    known: dict[object, dict[str, float]] = {}  # items that look the same to the system are asked once
    scores = []
    for item in suite.items:
        texts = sorted(set(item.candidates))
        if (key := (visible(item), *texts)) not in known:
            known[key] = dict(zip(texts, system.score_candidates(item.source, item.target_context, texts), strict=True))
        scores.append([known[key][text] for text in item.candidates])
    results.add_ranking(suite, scores, ceiling(suite, visible))


def probe_translator(loaded: "Loaded", search: Search, suites: list[Suite], size: int, output: Path) -> None:
    """`size` items of each suite are translated."""
    results = ProbeResults()
    for suite in suites:
        if isinstance(loaded, ChatTranslator):
            system: System = ChatSystem(loaded, search)
            if suite.is_contrastive and not loaded.settings.endpoint:
                _rank_by_chat_model(results, loaded, search, suite)
        else:
            from docmt.evaluation.probe import rank_candidates, suite_system

            system = suite_system(loaded, search, suite)
            if suite.is_contrastive and not search.context:  # which guides the search, and no ranking
                rank_candidates(results, loaded, suite)
        results.add_generated(suite.name, generated_scores(system, suite, size))
    results.write(output, {"status": "finished", "tokens": []})


def given_answers(given: OutputFile, suite: Suite, languages: tuple[str, str], root: Path) -> list[Answer]:
    answers = read_answers(read_scored_file(given.spec, languages[1], "output", root), suite, *languages)
    if not given.unchecked and (number := unrelated_item(suite, answers)):
        raise DocmtError(
            f"{given.file}: from about item {number}, this does not look like a translation of {suite.name}. "
            f"If the file is right, give it as {{file: {given.file}, unchecked: true}}."
        )
    return answers


def probe_files(
    files: Mapping[str, OutputFile],
    suites: list[Suite],
    languages: tuple[str, str],
    root: Path,
    size: int,
    output: Path,
) -> None:
    """`files` are by suite. With none, each source is copied as its translation."""
    results = ProbeResults()
    for suite in suites:
        if files:
            answers = given_answers(files[suite.name], suite, languages, root)
        else:
            answers = [answer_in(item, item.document, *languages) for item in suite.items]
        sample = {place: answers[place] for place in suite.sample(size)}  # the items that other systems translate
        results.add_generated(suite.name, own_context_scores(suite, sample, languages[1]))
    results.write(output, {"status": "finished", "tokens": []})
