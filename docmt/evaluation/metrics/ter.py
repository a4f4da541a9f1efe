"""Translation edit rate (Snover et al. 2006), as sacreBLEU computes it."""

from typing import Any

from docmt.corpus.documents import Document
from docmt.evaluation.metrics.base import Metric, Value
from docmt.evaluation.metrics.statistics import SegmentTooLongError
from docmt.evaluation.words import CHINESE_LANGUAGES, UNSPACED_LANGUAGES, word_splitter

MAX_WORDS = 1000  # the search for shifts then takes about half a minute


class Ter(Metric):
    heading = "TER"
    higher_is_better = False
    reads_source = False

    def __init__(self, options: Any, language: str, device: str = "cpu") -> None:
        from sacrebleu.metrics import TER

        super().__init__(options, language, device)
        asian = language in (*CHINESE_LANGUAGES, "ja")  # those that sacreBLEU splits itself
        self._split, self._note = word_splitter(language, tokenized=asian or language not in UNSPACED_LANGUAGES)
        # sacreBLEU gives no signature until it has seen references.
        self._ter = TER(normalized=asian, asian_support=asian, references=[[""]])

    def signature(self) -> str:
        signature = str(self._ter.get_signature()).partition("|")[2]  # the caller adds the number of references
        return f"{signature}|{self._note}".removesuffix("|words:given")

    def score_all(self, documents: list[Document], translations: list[list[str]]) -> list[list[Value]]:
        """Lengths are checked first, so that no time is spent on a set that cannot be scored."""
        pairs = list(zip(documents, translations, strict=True))
        rows = (row for document, output in pairs for row in zip(output, *document.references, strict=True))
        for number, texts in enumerate(rows, 1):
            lengths = [len(self._ter.tokenizer(self._split(text)).split()) for text in texts]
            if (longest := max(lengths)) > MAX_WORDS:
                whose = "has" if lengths[0] == longest else "has a reference of"
                raise SegmentTooLongError(
                    f"sentence {number} {whose} {longest:,} words, and TER's limit is {MAX_WORDS:,}"
                )
        return [self.score(*pair) for pair in pairs]

    def score(self, document: Document, translation: list[str]) -> list[Value]:
        rows = (map(self._split, row) for row in zip(translation, *document.references, strict=True))
        scores = (self._ter.sentence_score(output, [*filter(None, others)] or [""]) for output, *others in rows)
        return [(100 * score.num_edits, score.ref_length) for score in scores]  # type: ignore[attr-defined]
