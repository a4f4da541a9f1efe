"""Contrastive suites, and a reader for each format that they come in."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby, pairwise, zip_longest
from operator import itemgetter
from pathlib import Path
from typing import Any, Self

from pydantic import Field, model_validator

from docmt.corpus.lines import read_lines
from docmt.errors import DocmtError
from docmt.evaluation.suites import ctxpro
from docmt.evaluation.suites.items import ContextSide, Item, Suite, tidy
from docmt.settings import Settings, validate
from docmt.text.languages import Language


class _SuiteEntry(Settings):
    """A line of our own format. Every other format is checked by being turned into it."""

    source: list[str] = Field(min_length=1)
    index: int = Field(ge=0)
    target_context: list[str] = Field(default_factory=list)
    candidates: list[str] = Field(min_length=2)
    correct: int = Field(ge=0)
    cue_side: ContextSide | None = None
    distance: int | None = None
    type: str | None = None
    id: str | int | None = None
    source_language: Language | None = None
    target_language: Language | None = None
    tokenized: bool = False
    antecedent: str | None = None
    earlier_source: list[str] = Field(default_factory=list)

    @model_validator(mode="after")
    def _check_positions(self) -> Self:
        for key, values in (("index", self.source), ("correct", self.candidates)):
            if getattr(self, key) >= len(values):
                raise ValueError(f"{key} counts from 0, so it must be under {len(values)} here")
        if len(self.target_context) != self.index:
            raise ValueError(
                f"target_context needs a translation of each of the {self.index} sentences "
                f"before index, but has {len(self.target_context)}"
            )
        return self

    def item(self) -> Item:
        source, context, candidates, earlier = (
            list(map(tidy, sentences))
            for sentences in (self.source, self.target_context, self.candidates, self.earlier_source)
        )
        item = Item(source, self.index, context, candidates, self.correct, self.cue_side, self.distance, self.type)
        return replace(item, antecedent=self.antecedent, earlier_source=earlier)


Entries = Iterator[tuple[str, Any]]  # (place in the file, fields of a _SuiteEntry)


def _parse_json(text: str, path: Path, first_line: int = 1) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise DocmtError(f"{path}, line {first_line + error.lineno - 1}: not valid JSON: {error.msg}.") from None


def _read_json(path: Path, kind: type, suite: str) -> Any:
    data = _parse_json("\n".join(read_lines(path)), path)
    if not isinstance(data, kind):
        raise DocmtError(f"{path}: not in the format of {suite}.")
    return data


@contextmanager
def _expecting(suite: str, place: str) -> Iterator[None]:
    try:
        yield
    except KeyError as error:
        raise DocmtError(f"{place}: lacks {error}, so it is not in the format of {suite}.") from None
    except (TypeError, ValueError, AttributeError, IndexError) as error:
        raise DocmtError(f"{place}: not in the format of {suite} ({error}).") from None


def _last_sentence(source: list[str], translations: list[list[str]], **fields: Any) -> dict[str, Any]:
    """An entry about the last sentence, from whole translations that differ only there."""
    context = translations[0][:-1]
    if any(translation[:-1] != context for translation in translations):
        raise ValueError("the candidates differ before their last sentence")
    candidates = [translation[-1] for translation in translations]
    return {
        "source": source,
        "index": len(source) - 1,
        "target_context": context,
        "candidates": candidates,
        **fields,
    }


def _read_json_lines(path: Path) -> Entries:
    for number, line in enumerate(read_lines(path), 1):
        if not line:
            continue
        place = f"{path}, line {number}"
        if not line.startswith("{") or line == "{":
            raise DocmtError(f"{place}: a suite is JSON Lines, with one whole {{...}} object on each line.")
        yield place, _parse_json(line, path, number)


def _read_voita(path: Path, cue_side: ContextSide | None) -> Entries:
    for number, entry in enumerate(_read_json(path, list, "Voita et al."), 1):
        place = f"{path}, item {number}"
        with _expecting("Voita et al.", place):
            fields = _last_sentence(
                entry["src"].split("_eos"),
                [translation.split("_eos") for translation in entry["dst"]],
                correct=entry["true_ind"],
                cue_side=cue_side,
                distance=-int(entry["ctx_dist"]),
                tokenized=True,
            )
        yield place, fields


def _read_discevalmt(path: Path, cue_side: ContextSide | None) -> Entries:
    for key, block in _read_json(path, dict, "DiscEvalMT").items():
        place = f"{path}, block {key}"
        with _expecting("DiscEvalMT", place):
            examples = block.get("examples") or [{"src": block["src"], "trg": pair} for pair in block["trg"]]
            for example in examples:
                pair = example["trg"]
                right = pair.get("semi-correct") or pair["correct"]
                kind = pair.get("type", block.get("type"))
                side = "source" if kind == "disambig" else cue_side
                fields = {"correct": 0, "cue_side": side, "distance": -1, "type": kind}
                yield place, _last_sentence(example["src"], [right, pair["incorrect"]], **fields)


def contrapro_text_files(path: Path) -> list[Path]:
    """What ContraPro's conversion script writes beside its JSON file."""
    return [path.with_suffix(f".{part}.{side}") for part in ("text", "context") for side in ("en", "de")]


CONTRAPRO_LONG_CONTEXT = "ctx3.context.en"  # three English sentences for each candidate, with no German


def _contrapro_long_context(path: Path, candidates: int) -> list[str]:
    file = path.with_name(CONTRAPRO_LONG_CONTEXT)
    lines = list(read_lines(file)) if file.is_file() else []
    if lines and len(lines) != 3 * candidates:
        raise DocmtError(f"{file}: has {len(lines)} lines, but ContraPro's candidates need {3 * candidates}.")
    return lines


def _contrapro_sizes(english: list[str], german: list[str]) -> Iterator[int]:
    """Each item's number of candidates, from the text alone: three, or rarely four. Neighbours may share a source."""
    for _, run in groupby(zip(english, german, strict=True), itemgetter(0)):
        candidates = [candidate for _, candidate in run]
        starts = [place for place, candidate in enumerate(candidates) if candidate == candidates[0]]
        starts = starts if len(candidates) % 3 else list(range(0, len(candidates), 3))
        yield from (end - start for start, end in pairwise([*starts, len(candidates)]))


def _read_contrapro(path: Path) -> Entries:
    files = contrapro_text_files(path)
    english, german, english_context, german_context = texts = [list(read_lines(file)) for file in files]
    entries = _read_json(path, list, "ContraPro") if path.exists() else []
    with _expecting("ContraPro", str(path if entries else files[1])):
        sizes = [1 + len(entry["errors"]) for entry in entries] or list(_contrapro_sizes(english, german))
    width = max(1, round(len(english_context) / max(1, sum(sizes))))
    for file, lines, per_candidate in zip(files, texts, (1, 1, width, width), strict=True):
        if len(lines) != per_candidate * sum(sizes):
            raise DocmtError(
                f"{file}: has {len(lines)} lines, but the {sum(sizes)} candidates of {path.name} need "
                f"{per_candidate * sum(sizes)}. Write all four files in one run of ContraPro's script."
            )
    start, long_context = 0, _contrapro_long_context(path, sum(sizes))
    for number, (entry, size) in enumerate(zip_longest(entries, sizes), 1):
        place = f"{path}, item {number}" if entries else f"{files[1]}, line {start + 1}"
        window = range(start * width, (start + 1) * width)
        known = [line for line in window if english_context[line] or german_context[line]]
        context = [german_context[line] for line in known]
        with _expecting("ContraPro", place):
            fields = _last_sentence(
                [*(english_context[line] for line in known), english[start]],
                [[*context, candidate] for candidate in german[start : start + size]],
                correct=0,
                earlier_source=list(filter(None, long_context[3 * start : 3 * start + max(0, 3 - width)])),
            )
            if entry:
                fields["antecedent"] = entry.get("ref ante head")
                fields["distance"] = -int(entry["ante distance"])
                fields["type"] = f"{entry['src pronoun']}:{entry['ref pronoun']}".lower()
        yield place, fields
        start += size


@dataclass(frozen=True)
class BuiltInSuite:
    languages: tuple[str, str]
    file: str  # under suites_root, or in the testbed
    read: Callable[[Path], Entries] = _read_json_lines


TESTBED = {name: BuiltInSuite(("en", "de"), f"{name}.jsonl") for name in ("pronoun", "sense", "formality")}
PUBLIC = {
    "deixis": BuiltInSuite(("en", "ru"), "voita/deixis_test.json", partial(_read_voita, cue_side="target")),
    "lex_cohesion": BuiltInSuite(("en", "ru"), "voita/lex_cohesion_test.json", partial(_read_voita, cue_side="target")),
    "ellipsis_infl": BuiltInSuite(("en", "ru"), "voita/ellipsis_infl.json", partial(_read_voita, cue_side=None)),
    "ellipsis_vp": BuiltInSuite(("en", "ru"), "voita/ellipsis_vp.json", partial(_read_voita, cue_side=None)),
    "discevalmt-anaphora": BuiltInSuite(
        ("en", "fr"), "discevalmt/anaphora.json", partial(_read_discevalmt, cue_side="target")
    ),
    "discevalmt-lexical": BuiltInSuite(
        ("en", "fr"), "discevalmt/lexical-choice.json", partial(_read_discevalmt, cue_side=None)
    ),
    "contrapro": BuiltInSuite(("en", "de"), "contrapro/contrapro.json", _read_contrapro),
}


def check_languages(place: str, languages: tuple[str, str], source: str, target: str) -> None:
    if languages != (source, target):
        raise DocmtError(f"{place} is for {'→'.join(languages)}, so it cannot test a {source}→{target} model.")


def load_suite(name: str, path: Path, source_language: str, target_language: str) -> Suite:
    """Read a public suite, known by its name, or else a file of ctxpro or a JSON Lines suite."""
    if found := ctxpro.languages_of(path):
        check_languages(str(path), found, source_language, target_language)
        return Suite(name, ctxpro.read_items(path))
    read: Callable[[Path], Entries] = _read_json_lines
    if name in PUBLIC:
        check_languages(f"The suite {name}", PUBLIC[name].languages, source_language, target_language)
        read = PUBLIC[name].read
    entries: list[_SuiteEntry] = []
    for place, fields in read(path):
        entry = validate(_SuiteEntry, fields, place)
        languages = (entry.source_language or source_language, entry.target_language or target_language)
        check_languages(f"{place}: this item", languages, source_language, target_language)
        if entries and entry.tokenized != entries[0].tokenized:
            raise DocmtError(f"{place}: `tokenized` must be the same in every item.")
        entries.append(entry)
    if not entries:
        raise DocmtError(f"{path}: holds no items.")
    return Suite(name, [entry.item() for entry in entries], entries[0].tokenized)
