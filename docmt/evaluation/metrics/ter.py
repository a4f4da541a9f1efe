"""Translation edit rate (Snover et al. 2006), as sacreBLEU computes it."""

from typing import Any

from docmt.corpus.documents import Document
from docmt.evaluation.metrics.base import Metric, Value

BY_CHARACTER = ("zh", "ja", "yue", "wuu", "lzh")


class Ter(Metric):
    heading = "TER"
    higher_is_better = False
    reads_source = False

    def __init__(self, options: Any, language: str, device: str = "cpu") -> None:
        from sacrebleu.metrics import TER

        super().__init__(options, language, device)
        asian = language in BY_CHARACTER
        # sacreBLEU gives no signature until it has seen references.
        self._ter = TER(normalized=asian, asian_support=asian, references=[[""]])

    def signature(self) -> str:
        return str(self._ter.get_signature()).partition("|")[2]  # less the number of references, which comes anyway

    def score(self, document: Document, translation: list[str]) -> list[Value]:
        rows = zip(translation, *document.references, strict=True)
        scores = (self._ter.sentence_score(own, [*filter(None, references)] or [""]) for own, *references in rows)
        return [(100 * score.num_edits, score.ref_length) for score in scores]  # type: ignore[attr-defined]
