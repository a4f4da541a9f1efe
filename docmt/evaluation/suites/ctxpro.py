"""ctxpro (Wicks and Post 2023): each item is a short document, and a word that its last sentence must hold."""

import re
import string
from pathlib import Path

from pydantic import BaseModel, Field, RootModel, ValidationError

from docmt.corpus.download import Download
from docmt.corpus.lines import read_lines
from docmt.corpus.sentences import split_sentences
from docmt.errors import DocmtError
from docmt.evaluation.suites.items import ContextSide, Item, tidy

REPOSITORY = "https://raw.githubusercontent.com/rewicks/ctxpro/9023459e68cda3a6a7d12f1341772c18e2e1ea96"
_OTHERS = ("de", "es", "fr", "it", "pl", "pt", "ru")
PAIRS = {
    **{phenomenon: [f"en-{code}" for code in _OTHERS] for phenomenon in ("gender", "formality", "auxiliary")},
    "inflection": ["en-pl", "en-ru"],
    "animacy": [f"{code}-en" for code in _OTHERS],
}
# A name without a split is the paper's test set. The others are the far larger sets of the release.
NAMES = [f"ctxpro-{phenomenon}{split}" for phenomenon in PAIRS for split in ("", "-dev", "-devtest", "-test")]
_CUE_SIDES: dict[str, ContextSide] = {"auxiliary": "source", "animacy": "source"}
_FILE_NAME = re.compile(r"(?P<phenomenon>[a-z]+)\.opensubtitles\.(?P<source>[a-z]{2})-(?P<target>[a-z]{2})\.\w+\.json$")
_NO_PUNCTUATION = str.maketrans("", "", string.punctuation)  # only ASCII's, as in ctxpro's own scorer


class _Entry(BaseModel):
    expected: str = Field(min_length=1)
    rule: str
    reference: str = Field(alias="ref segment")
    distance: int | None = Field(default=None, alias="ante distance")
    antecedent: str | None = Field(default=None, alias="ref ante head")


def files(name: str, source: str, target: str) -> tuple[Path, tuple[Download, ...]]:
    """Where a set's JSON file is under `suites_root`, and the downloads of that file and of its documents."""
    _, phenomenon, *split = name.split("-")
    if f"{source}-{target}" not in PAIRS[phenomenon]:
        raise DocmtError(f"The suite {name} is for {', '.join(PAIRS[phenomenon])}, and not for {source}-{target}.")
    stem = f"{phenomenon}.opensubtitles.{source}-{target}"
    if split:
        file, local, folders = f"{stem}.{split[0]}", "ctxpro/release", ("release/evalsets", "release/inputs")
    else:
        file = f"{stem}.test" if phenomenon == "auxiliary" else f"mini.{stem}.test"
        local, folders = "ctxpro", ("paper/jsons", "paper/inputs")
    addresses = [f"{REPOSITORY}/{folders[0]}/{file}.json", f"{REPOSITORY}/{folders[1]}/{file}"]
    return Path(local, f"{file}.json"), tuple(Download(address, group=addresses[0]) for address in addresses)


def languages_of(path: Path) -> tuple[str, str] | None:
    """The pair that a file of ctxpro has in its name; None for any other file."""
    found = _FILE_NAME.search(path.name)
    return (found["source"], found["target"]) if found else None


def inputs_file(path: Path) -> Path:
    """The documents that belong to a JSON file: one on each line, with <eos> between its sentences."""
    if not (inputs := path.with_suffix("")).is_file():
        raise DocmtError(f"{inputs}: not found. Copy it from ctxpro's `inputs` folder, since it has the documents.")
    return inputs


def read_items(path: Path) -> list[Item]:
    try:
        entries = RootModel[list[_Entry]].model_validate_json("\n".join(read_lines(path))).root
    except ValidationError as error:
        problem = error.errors()[0]
        place = "".join(f", item {part + 1}" if isinstance(part, int) else f", {part!r}" for part in problem["loc"])
        raise DocmtError(f"{path}{place}: not in the format of ctxpro ({problem['msg']}).") from None
    lines = [line for line in read_lines(inputs_file(path)) if line]
    if len(lines) != len(entries) or not entries:
        raise DocmtError(f"{inputs_file(path)}: has {len(lines)} documents, but {path.name} has {len(entries)} items.")
    named = _FILE_NAME.search(path.name)
    side = _CUE_SIDES.get(named["phenomenon"]) if named else None
    items = []
    for entry, line in zip(entries, lines, strict=True):
        *context, sentence = map(tidy, line.split("<eos>"))
        source, reference = [*filter(None, context), sentence], [tidy(entry.reference)]
        distance = None if entry.distance is None else -entry.distance
        judged_by = entry.expected, entry.antecedent
        items.append(Item(source, len(source) - 1, [], reference, 0, side, distance, entry.rule, *judged_by))
    return items


def has_expected_word(expected: str, translation: str, language: str) -> bool:
    """Whether the last sentence holds it, in any case and without punctuation."""
    worded = [sentence for sentence in split_sentences(translation, language) if any(map(str.isalnum, sentence))]
    last = worded[-1] if worded else ""
    return f" {expected.lower()} " in f" {last.lower().translate(_NO_PUNCTUATION)} "
