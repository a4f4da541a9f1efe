"""COMET (Rei et al. 2020), and the same with earlier sentences as context (Vernikos et al. 2022)."""

from pathlib import Path
from statistics import fmean
from typing import Any, ClassVar

from pydantic import Field, NonNegativeInt

from docmt.checkpoints.names import names_a_path
from docmt.corpus.documents import Document
from docmt.evaluation.metrics.base import Metric
from docmt.settings import Settings

SETTINGS, WEIGHTS = "hparams.yaml", "checkpoints/model.ckpt"


class Comet(Metric):
    class Options(Settings):
        model: str = Field(default="Unbabel/wmt22-comet-da", min_length=1)  # a hub name or a folder
        context: NonNegativeInt = 0  # earlier sentences

    heading: ClassVar[str] = "COMET"
    uses_device = True

    def __init__(self, options: Any, language: str, device: str = "cpu") -> None:
        from docmt.evaluation.metrics.comet_network import Estimator  # a config is checked without torch

        super().__init__(options, language, device)
        self._estimator = Estimator.load(options.model, device)
        self._known: dict[Any, float] = {}  # pooled test sets and compared systems repeat sentences

    @classmethod
    def files(cls, options: Any) -> list[Path]:
        folder = Path(options.model).expanduser()
        return [folder / SETTINGS, folder / WEIGHTS] if names_a_path(options.model) else []

    @staticmethod
    def fetch(options: Any) -> None:
        from docmt.evaluation.metrics.comet_network import locate_files

        locate_files(options.model)

    def signature(self) -> str:
        model = f"model:{Path(self.options.model).name}|weights:{self._estimator.digest[:8]}"
        return f"{model}|context:{self.options.context}|fp32"

    def score_all(self, documents: list[Document], translations: list[list[str]]) -> list[list[float]]:
        """An output's context is the reference's earlier sentences, so that a mistake is counted only once."""
        triples, counts = [], []
        for document, translation in zip(documents, translations, strict=True):
            for index, output in enumerate(translation):
                before = slice(max(0, index - self.options.context), index)
                source = (*document.source[before], document.source[index])
                references = [one for one in document.references if one[index]] or document.references[:1]
                triples += [(source, (*one[before], output), (*one[before], one[index])) for one in references]
                counts.append(len(references))
        new = [triple for triple in dict.fromkeys(triples) if triple not in self._known]
        self._known.update(zip(new, self._estimator.estimate(new), strict=True))
        scores = map(self._known.__getitem__, triples)
        means = (100 * fmean(next(scores) for _ in range(count)) for count in counts)
        return [[next(means) for _ in translation] for translation in translations]


class DocComet(Comet):
    class Options(Comet.Options):
        context: NonNegativeInt = 2

    heading = "Doc-COMET"
