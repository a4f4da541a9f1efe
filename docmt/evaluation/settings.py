"""How translations are scored: the config key `scoring`."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, Field, PositiveInt

from docmt.errors import suggest
from docmt.settings import Settings

Module = Literal["exact", "stem", "synonym", "paraphrase"]


def _check_tokenizer(name: str) -> str:
    from sacrebleu.metrics import BLEU

    if name not in BLEU.TOKENIZERS:
        raise ValueError(f"sacreBLEU has no tokeniser {name!r}. {suggest(name, BLEU.TOKENIZERS)}")
    return name


TokenizerName = Annotated[str, AfterValidator(_check_tokenizer)]


class Scoring(Settings):
    meteor_home: Path | None = None  # an unpacked Meteor 1.5 release
    meteor_modules: Annotated[list[Module], Field(min_length=1)] | None = None  # default: all that can run
    # english, target, frequent, or a file with a word a line. Default: english with a release, else frequent.
    function_words: str | None = None
    resamples: PositiveInt = 1000
    tokenize: TokenizerName | None = Field(default=None, exclude_if=lambda name: name is None)  # default: by language
