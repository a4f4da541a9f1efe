"""Meteor 1.5 (Denkowski and Lavie 2014): matching words, and a row of statistics for each sentence."""

import hashlib
import logging
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import get_args

import numpy as np
import snowballstemmer

from docmt.corpus.lines import read_lines
from docmt.errors import DocmtError
from docmt.evaluation.metrics.meteor_alignment import Match, align
from docmt.evaluation.metrics.meteor_resources import LANGUAGE_NAMES, phrases, read_paraphrases, read_synsets
from docmt.evaluation.metrics.statistics import SegmentTooLongError, Statistics, meteor_parameters, meteor_value
from docmt.evaluation.settings import Module, Scoring

FUNCTION_WORD_SHARE = 0.001
# The search takes time and memory in proportion to the possible matches, times the length of the line.
MAX_WORDS = 5000
MAX_MATCHES = 200_000

Words = list[str]


def _lower(sentence: str) -> Words:
    return sentence.lower().split()


class Meteor:
    """Scores tokenised sentences. It takes all `sentences` first, to load only the paraphrases that occur in them."""

    def __init__(self, language: str, settings: Scoring, sentences: list[str]) -> None:
        self.language, self.settings = language, settings
        self.parameters = meteor_parameters(language)
        home = settings.meteor_home
        if home and not any((home / folder).is_dir() for folder in ("resources", "data")):
            raise DocmtError(f"{home}: not an unpacked Meteor 1.5 release, which holds resources/ and data/.")
        files = self._module_files()
        self.modules = self._choose_modules(files)
        texts = [_lower(sentence) for sentence in set(sentences)]
        texts = [text for text in texts if len(text) <= MAX_WORDS]  # `measure` refuses the others
        words = {word for text in texts for word in text}
        # Two unequal words match under a module if they share one of its keys.
        self.keys: dict[str, dict[str, set[str]]] = {}
        if "stem" in self.modules:
            stem = snowballstemmer.stemmer(LANGUAGE_NAMES[language]).stemWord
            self.keys["stem"] = {word: {stem(word)} for word in words}
        if "synonym" in self.modules:
            self.keys["synonym"] = read_synsets(files["synonym"][0], files["synonym"][1], words)
        self.paraphrases = read_paraphrases(files["paraphrase"][0], texts) if "paraphrase" in self.modules else {}

    def _module_files(self) -> dict[str, list[Path]]:
        """The modules that exist for this language, with the files that each needs."""
        files: dict[str, list[Path]] = {"exact": []}
        if LANGUAGE_NAMES.get(self.language) in snowballstemmer.algorithms():
            files["stem"] = []
        if home := self.settings.meteor_home:
            if self.language == "en":
                files["synonym"] = [home / f"resources/synonym/english.{kind}" for kind in ("synsets", "exceptions")]
            code = "cz" if self.language == "cs" else self.language
            files["paraphrase"] = [home / f"data/paraphrase-{code}.gz"]
        return files

    def _choose_modules(self, files: dict[str, list[Path]]) -> list[str]:
        usable = [module for module, paths in files.items() if all(path.is_file() for path in paths)]
        wanted = self.settings.meteor_modules or get_args(Module)
        modules = [module for module in usable if module in wanted]
        missing = ", ".join(module for module in wanted if module not in usable)
        release = self.settings.meteor_home
        problem = f"Meteor has no {missing} data for {self.language}" + (
            f" in {release}" if release else " without a release (meteor_home)"
        )
        if not modules:
            raise DocmtError(f"{problem}.")
        if missing and self.settings.meteor_modules:
            logging.getLogger(__name__).warning("%s; using %s.", problem, "+".join(modules))
        return modules

    def _function_words(self, references: list[list[Words]]) -> tuple[set[str], str]:
        """The words, and their name in the signature."""
        home = self.settings.meteor_home
        # The official program uses its English list for every language, unless told otherwise.
        choice = self.settings.function_words or ("english" if home else "frequent")
        if choice == "frequent":
            counts = Counter(word for texts in references for text in texts for word in text)
            least = FUNCTION_WORD_SHARE * counts.total()
            return {word for word, count in counts.items() if count > least}, choice
        if choice in ("english", "target"):
            if not home:
                raise DocmtError(f"The {choice} function words come from a Meteor release: give meteor_home.")
            name = LANGUAGE_NAMES.get(self.language, self.language) if choice == "target" else choice
            path = home / f"resources/function/{name}.words"
            if not path.is_file():
                raise DocmtError(f"{path}: not found. Choose other function words, such as `frequent`.")
            return set(read_lines(path)), name
        if not Path(choice).is_file():
            raise DocmtError(f"Function words: {choice!r} is not english, target, frequent or a file.")
        words = {word for line in read_lines(choice) for word in _lower(line)}
        return words, "file-" + hashlib.sha256(" ".join(sorted(words)).encode()).hexdigest()[:8]

    def _candidates(self, hypothesis: Words, reference: Words) -> Iterator[Match]:
        if "exact" in self.modules:
            places = defaultdict(list)
            for start, word in enumerate(hypothesis):
                places[word].append(start)
            for position, word in enumerate(reference):
                yield from (Match(position, 1, start, 1, "exact") for start in places.get(word, ()))
            if hypothesis == reference:
                return
        for module, keys in self.keys.items():
            places = defaultdict(list)
            for start, word in enumerate(hypothesis):
                for key in keys[word]:
                    places[key].append(start)
            for position, word in enumerate(reference):
                for start in sorted({start for key in keys[word] for start in places.get(key, ())}):
                    if hypothesis[start] != word:
                        yield Match(position, 1, start, 1, module)
        if self.paraphrases:
            spans = defaultdict(list)
            for phrase, start, width in phrases(hypothesis):
                spans[phrase].append((start, width))
            for phrase, position, length in phrases(reference):
                for other in self.paraphrases.get(phrase, ()):
                    for start, width in spans.get(other, ()):
                        yield Match(position, length, start, width, "paraphrase")

    def _row(self, hypothesis: Words, reference: Words, function_words: set[str]) -> list[float]:
        if (longest := max(len(hypothesis), len(reference))) > MAX_WORDS:
            whose = "has" if len(hypothesis) == longest else "has a reference of"
            raise SegmentTooLongError(f"{whose} {longest:,} words, and Meteor's limit is {MAX_WORDS:,}")
        candidates = list(islice(self._candidates(hypothesis, reference), MAX_MATCHES + 1))
        if len(candidates) > MAX_MATCHES:
            raise SegmentTooLongError(f"matches its reference in more ways than Meteor's limit of {MAX_MATCHES:,}")
        matches, chunks = align(candidates, len(reference))
        delta = self.parameters.delta
        hypothesis_weights, reference_weights = (
            [1 - delta if word in function_words else delta for word in words] for words in (hypothesis, reference)
        )
        precision = recall = 0.0
        matched = 0
        for position, length, start, width, module in matches:
            weight = getattr(self.parameters, module)
            precision += weight * sum(hypothesis_weights[start : start + width])
            recall += weight * sum(reference_weights[position : position + length])
            matched += length + width
        if chunks == 1 and matched == len(hypothesis) + len(reference):
            chunks = 0
        return [precision, sum(hypothesis_weights), recall, sum(reference_weights), chunks, matched / 2]

    def measure(self, hypotheses: list[str], references: list[list[str]]) -> Statistics:
        """`references` holds each sentence's references; a sentence keeps the row of its best one."""
        lowered = [[_lower(text) for text in texts] for texts in references]
        function_words, list_name = self._function_words(lowered)
        best = []
        for number, (hypothesis, texts) in enumerate(zip(hypotheses, lowered, strict=True), 1):
            try:
                rows = [self._row(_lower(hypothesis), text, function_words) for text in texts]
            except SegmentTooLongError as error:
                raise SegmentTooLongError(f"sentence {number} {error}") from None
            best.append(rows[meteor_value(np.array(rows), self.language).argmax() if len(rows) > 1 else 0])
        signature = f"lang:{self.language}|case:lc|modules:{'+'.join(self.modules)}|function:{list_name}|meteor:1.5"
        return Statistics("meteor", self.language, np.array(best), signature)
