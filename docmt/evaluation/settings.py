"""How translations are scored (the config key `scoring`), and where other tools' translations are."""

from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import AfterValidator, BeforeValidator, Field, PositiveInt, model_validator

from docmt.corpus.download import is_url
from docmt.corpus.spec import Column, Columns, CorpusSpec, Encoding, Format
from docmt.errors import DocmtError, suggest
from docmt.evaluation.metrics.base import Metric, deciding_files, metric_class
from docmt.evaluation.metrics.statistics import STANDARD_METRICS
from docmt.settings import Name, Settings, by_name, validate

Module = Literal["exact", "stem", "synonym", "paraphrase"]


def _check_tokenizer(name: str) -> str:
    from sacrebleu.metrics import BLEU

    if name not in BLEU.TOKENIZERS:
        raise ValueError(f"sacreBLEU has no tokeniser {name!r}. {suggest(name, BLEU.TOKENIZERS)}")
    return name


TokenizerName = Annotated[str, AfterValidator(_check_tokenizer)]


class MetricSettings(Settings):
    metric: str | None = None  # a built-in one or a class; default: the name that it is listed under
    options: dict[str, Any] = Field(default_factory=dict)


class AddedMetric(NamedTuple):
    kind: type[Metric]
    options: Any

    def files(self) -> list[Path]:
        return deciding_files(self.kind, self.options)


class Scoring(Settings):
    # Shown in the summary. Those beyond the standard five are scored only if they are listed here.
    metrics: Annotated[dict[Name, MetricSettings], BeforeValidator(by_name)] = Field(
        default_factory=dict, exclude_if=lambda metrics: not metrics
    )
    meteor_home: Path | None = None  # an unpacked Meteor 1.5 release
    meteor_modules: Annotated[list[Module], Field(min_length=1)] | None = None  # default: all that can run
    # english, target, frequent, or a file with a word a line. Default: english with a release, else frequent.
    function_words: str | None = None
    resamples: PositiveInt = 1000
    # sacreBLEU's; default: by language
    bleu_tokenizer: TokenizerName | None = Field(default=None, exclude_if=lambda name: name is None)

    @property
    def added_names(self) -> list[str]:
        return [name for name in self.metrics if name not in STANDARD_METRICS]

    def added(self, name: str) -> AddedMetric:
        """The class and options of a metric. One that `metrics` does not list gets its default options."""
        settings = self.metrics.get(name, MetricSettings())
        if settings.metric in STANDARD_METRICS:
            raise DocmtError(f"{settings.metric} has no other name. List it under its own.")
        kind = metric_class(settings.metric or name)
        return AddedMetric(kind, validate(kind.Options, settings.options, "options"))


class OutputFile(Settings):
    """Another tool's translation of one set. A path alone is short for `file`."""

    file: str = Field(min_length=1)
    format: Format | None = None
    encoding: Encoding | None = None
    column: Column | None = None
    tokenized: bool = False
    unchecked: bool = Field(
        default=False, exclude_if=lambda on: not on
    )  # score it even if it looks unrelated to the set

    @model_validator(mode="before")
    @classmethod
    def _from_path(cls, given: Any) -> Any:
        file = given.get("file") if isinstance(given, dict) else given
        if isinstance(file, str) and (is_url(file) or file.strip() in ("-", "")):
            raise ValueError(f"give the path of a file on this machine (found {file!r})")
        return given if isinstance(given, dict | cls) else {"file": given}

    @property
    def spec(self) -> CorpusSpec:
        columns = None if self.column is None else Columns(target=[self.column])
        return CorpusSpec(source=self.file, format=self.format, encoding=self.encoding, columns=columns)
