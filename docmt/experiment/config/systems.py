"""The settings of one system or pre-training variant, as the user writes them and as they are resolved."""

from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import Field, NonNegativeInt

from docmt.decoding.settings import Search
from docmt.evaluation.settings import OutputFile
from docmt.experiment.config.presets import Overrides
from docmt.experiment.config.synthetic import Mix
from docmt.models import has_published_encoder
from docmt.settings import Settings
from docmt.systems.settings import TranslatorSettings
from docmt.training.settings import Noise, Run

Seeds = Annotated[list[NonNegativeInt], Field(min_length=1)]


class SystemConfig(Settings):
    """An entry under `systems` or `models`. A system has several such layers, and later ones override earlier ones."""

    model: str | None = None
    options: Overrides = Field(default_factory=dict)
    size: str | Overrides = Field(default_factory=dict)  # a name under `sizes`, or changes in place
    schedule: str | Overrides = Field(default_factory=dict)
    backbone: str | None = Field(default=None, min_length=1)  # null undoes the task's
    train: Mix | None = None  # in place of the task's
    start_from: str | None = None
    baseline: str | None = None
    decoding: Overrides = Field(default_factory=dict)
    seeds: Seeds | None = None
    tasks: list[str] | None = None
    sweep: dict[str, Annotated[list[Any], Field(min_length=1)]] = Field(default_factory=dict)
    translations: Annotated[dict[str, OutputFile], Field(min_length=1)] | None = None  # by [TASK/]SPLIT or SUITE
    translator: TranslatorSettings | None = None  # a chat model or another translator, which is run as it is


class Pretraining(Noise):
    model: str = "pgc4nmt"
    size: str | Overrides = Field(default_factory=dict)
    schedule: str | Overrides = Field(default_factory=dict)
    seed: NonNegativeInt = 1


@dataclass(frozen=True)
class ResolvedSystem:
    """A system's settings after all its layers are merged."""

    run: Run
    pretraining: str | None
    start_from: str | None
    seeds: list[int]
    tasks: list[str]
    backbone: str | None = None
    baseline: str | None = None  # only if the config names one
    search: Search = Search()  # noqa: RUF009
    shared_model: str | None = None  # the system whose model it decodes with, if not its own
    translations: dict[str, OutputFile] | None = None  # None for a trained system, and empty for `copy`
    corpora: tuple[str, ...] = ()  # those of its own `train`
    translator: TranslatorSettings | None = None  # with one, `translations` is empty too

    @property
    def is_given(self) -> bool:
        """Whether it is an outside system, which docmt does not train."""
        return self.translations is not None

    @property
    def has_encoder(self) -> bool:
        """Whether it starts from its task's published encoder, and reads that encoder's word pieces."""
        return not self.is_given and has_published_encoder(self.run.model)
