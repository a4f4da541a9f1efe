"""The parts of the config that make parallel documents from monolingual ones, and mix corpora."""

from collections.abc import Iterable, Mapping
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Field, PositiveFloat, model_validator

from docmt.synthesis.settings import Sampling
from docmt.text.languages import Language
from docmt.training.settings import Fraction


def _without_shares(names: Any) -> Any:
    names = [names] if isinstance(names, str) else names
    if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
        return names
    if len(set(names)) < len(names):
        raise ValueError("a corpus is listed twice. To give it more weight, write {NAME: SHARE, ...}")
    return dict.fromkeys(names)


def _check_shares(shares: dict[str, float | None]) -> dict[str, float | None]:
    if not shares or (any(shares.values()) and not all(shares.values())):
        raise ValueError("give a corpus, a list of corpora, or a share for each: {NAME: SHARE, ...}")
    return shares


# A system's own training corpora, each with its share or with None
Mix = Annotated[dict[str, PositiveFloat | None], BeforeValidator(_without_shares), AfterValidator(_check_shares)]


class Synthetic(Sampling):
    """An entry under `synthetic`. Text in a task's target language is back-translated, and in its source forward."""

    corpus: str
    language: Language
    translator: str | None = Field(default=None, min_length=1)  # a Hugging Face name or a folder
    prompt: str | None = Field(default=None, min_length=1)  # for a T5
    system: str | None = None  # one of this experiment's, in place of a `translator`
    task: str | None = None  # the one that `system` is trained on, if several have the right languages
    decoding: dict[str, Any] = Field(default_factory=dict)
    context_weight: Fraction | None = None  # for training on this corpus, in place of the schedule's

    @model_validator(mode="after")
    def _check(self) -> Self:
        if bool(self.translator) == bool(self.system):
            raise ValueError("give either `translator`, a published model or a folder, or `system`, one of the config")
        if self.prompt and not self.translator:
            raise ValueError("`prompt` is for a `translator`")
        if self.task and not self.system:
            raise ValueError("`task` is for a `system`")
        return self

    @property
    def sampling(self) -> dict[str, Any]:
        return self.model_dump(include=set(Sampling.model_fields), exclude_defaults=True)


def context_weights(corpora: Iterable[str], synthetic: Mapping[str, Synthetic], usual: float) -> list[float]:
    """One for each corpus, or none if all have the `usual` one."""
    own = [synthetic[name].context_weight if name in synthetic else None for name in corpora]
    return [usual if weight is None else weight for weight in own] if set(own) - {None} else []
