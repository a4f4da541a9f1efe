"""How translations are scored: the config key `scoring`."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field, PositiveInt

from docmt.settings import Settings

Module = Literal["exact", "stem", "synonym", "paraphrase"]


class Scoring(Settings):
    meteor_home: Path | None = None  # an unpacked Meteor 1.5 release
    meteor_modules: Annotated[list[Module], Field(min_length=1)] | None = None  # default: all that can run
    # english, target, frequent, or a file with a word a line. Default: english with a release, else frequent.
    function_words: str | None = None
    resamples: PositiveInt = 1000
