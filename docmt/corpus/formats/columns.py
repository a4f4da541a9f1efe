"""Which of a table's columns hold the source, its translations and the document's id."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from docmt.corpus.formats.base import InputFile
from docmt.corpus.formats.languages import SCRIPT_WORDS, closest_labels, language_code, same_language, variety_code

_ROLES = {
    **dict.fromkeys(("source", "src", "original", "input"), "source"),
    **dict.fromkeys(("target", "tgt", "trg", "reference", "references", "ref"), "target"),
    **dict.fromkeys(("translation", "translations", "translated"), "translation"),
    **dict.fromkeys(("hypothesis", "hyp", "mt", "output", "prediction"), "output"),
}
_FILLERS = {"text", "sentence", "sentences", "sent", "segment"}
_LABELS = {
    "document": re.compile("doc(ument)?(id|no|name|number)?"),
    "group": re.compile("(conversation|conv|dialog|dialogue|chat|talk|article|episode)id|conversation|file(name|id)?"),
    "source language": re.compile("(source|src)lang(uage)?"),
    "target language": re.compile("(target|tgt|trg)lang(uage)?"),
}
_SENTENCE_ID = re.compile("(seg(ment)?|sent(ence)?|line|row|turn|utt(erance)?)?(id|no|number|idx|index)|key")
_REFERENCE = re.compile(r"(?<![a-z])ref(erence)?s?(?![a-z])", re.IGNORECASE)
_COUNTERS = ("id", "no")  # these usually number the rows, and only rarely mean Indonesian and Norwegian
_HINT = "Name the columns in `columns` (--columns source=NAME target=NAME)"


class _Meaning(NamedTuple):
    """What a column's name says about it."""

    role: str | None = None
    language: str | None = None  # with its script or region, if the name has one
    numbered: bool = False  # as ref1 and ref2 are


class ColumnRoles(NamedTuple):
    """The indexes of the columns to read."""

    sentences: list[int]  # the source, then its translations
    document: int | None
    languages: list[int]  # of each row's source and target, if the table says
    sentence_id: int | None = None  # only of a reference or an output, which are paired by it
    has_speakers: bool = False


def _squashed(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())


@lru_cache(maxsize=4096)
def _meaning(name: str) -> _Meaning:
    if len(name) > 60:
        return _Meaning()
    name = unicodedata.normalize("NFKC", name)  # such as full-width brackets
    if label := next((label for label, pattern in _LABELS.items() if pattern.fullmatch(_squashed(name))), None):
        return _Meaning(label)
    if name.lower().startswith(("translation.", "translations.")) and (code := variety_code(name.partition(".")[2])):
        return _Meaning(None, code)
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold()
    words = re.findall(r"[^\W\d_]+", spaced)
    if not words or words[-1] in _COUNTERS or name.endswith((".", "!", "?")):
        return _Meaning()
    roles = [_ROLES[word] for word in words if word in _ROLES]
    rest = [word for word in words if word not in _ROLES and word not in _FILLERS]
    scripts = [word for word in rest if word in SCRIPT_WORDS and len(rest) > 1]  # alone, Latin is a language
    rest = [word for word in rest if word not in scripts]
    language, qualifiers = (rest[:1], rest[1:]) if "(" in name else (rest, [])
    code = variety_code(f"{'-'.join(language)} ({' '.join(scripts or qualifiers)})")
    is_phrase = len(rest) > 1 and not re.search("[-_(]", name)  # "It is" is not the Italian of Iceland
    if len(roles) > 1 or is_phrase or (rest and not code):
        return _Meaning()
    return _Meaning(roles[0] if roles else None if code else "text", code, name[-1].isdecimal())


def is_document_label(name: str) -> bool:
    return _meaning(name).role in ("document", "group")


def _wanted(file: InputFile, code: str | None) -> bool:
    return same_language(code, file.language) or same_language(code, file.target_language)


def _is_common(code: str) -> bool:
    """Whether the language has a two-letter code. Many ordinary words are some three-letter one."""
    return len(language_code(code) or "") == 2


def known_columns(file: InputFile, names: Sequence[str]) -> int:
    """How many different roles and languages these cells name. A header names at least two."""
    given = {name.casefold() for name in file.columns.given() if isinstance(name, str)}
    found = set()
    for name in filter(None, names):
        role, code, _ = _meaning(name)
        if name.casefold() in given or (name.lower() in _COUNTERS and _wanted(file, name)):
            found.add(name.casefold())
        elif code and (_wanted(file, code) or (_is_common(code) and not (len(name) <= 3 and name.istitle()))):
            found.add(code)  # many a short word, such as "It" or "Es", is some language's code
        elif role and not code:
            found.add(role)
    return len(found)


class _Chooser:
    """Looks up a header's columns. Its methods return column indexes."""

    def __init__(self, file: InputFile, names: Sequence[str], line: int, is_record: bool = False) -> None:
        self.file, self.names, self.line, self.is_record = file, names, line, is_record
        self.meanings = list(map(_meaning, names))

    def error(self, cause: str) -> Exception:
        listing = ", ".join(repr(name[:40]) for name in self.names[:40] if name)
        hint = _HINT if self.file.role != "output" else "Name the output's column (--hyp-column NAME)"
        if self.file.role == "both" and not self.file.language:
            hint += ", or give --source-language and --target-language"
        return self.file.error(self.line, f"{cause}. The columns are: {listing or 'none'}. {hint}.")

    def one(self, places: list[int], what: str) -> list[int]:
        if len(places) > 1:
            raise self.error(f"it is ambiguous whether {what} is {' or '.join(repr(self.names[p]) for p in places)}")
        return places

    def named(self, *given: str | int | None) -> list[int]:
        places = []
        for name in filter(None, given):
            if isinstance(name, int):
                found = [name - 1] if name <= len(self.names) else []
            else:
                found = [place for place, other in enumerate(self.names) if other.casefold() == name.casefold()]
            if not found:
                raise self.error(f"there is no column {name!r}")
            places += self.one(found, repr(name))
        return places

    def with_role(self, role: str, language: str | None = None) -> list[int]:
        return [
            place
            for place, meaning in enumerate(self.meanings)
            if meaning.role == role
            and (not meaning.language or not language or same_language(meaning.language, language))
        ]

    def in_language(self, language: str | None) -> list[int]:
        labels = [None if meaning.role == "output" else meaning.language for meaning in self.meanings]
        places = closest_labels(labels, language)
        if not places and (code := language_code(language)) in _COUNTERS and not self.with_role("source"):
            return [place for place, name in enumerate(self.names) if name.lower() == code]
        return places

    def source(self) -> list[int]:
        language = self.file.language
        places = self.named(self.file.columns.source) or self.in_language(language)
        return self.one(places or self.with_role("source", language), "the source")

    def targets(self) -> list[int]:
        file, language = self.file, self.file.target_language
        if places := self.named(*file.columns.target):
            return places
        if file.role == "output":
            return self.one(self.outputs(), "the output")
        places = self.in_language(language) or self.with_role("target", language)
        places = places or self.with_role("translation", language)
        self.one([place for place in places if not self.meanings[place].numbered], "the target")
        return places

    def outputs(self) -> list[int]:
        """The columns that may hold a system's output. One that is called the reference never does."""
        language = self.file.target_language
        if places := self.with_role("output"):
            return places
        references = [place for place, name in enumerate(self.names) if _REFERENCE.search(name)]
        targets = self.in_language(language) or self.with_role("target", language)
        # `translation` may be the reference, unless another column is, or `docmt translate` added it to a record.
        if (translations := self.with_role("translation", language)) and (references or targets or self.is_record):
            return translations
        targets = targets or translations
        if not targets and not references:
            return []
        taken = {*targets, *references, *self.sentence_ids(), *self.other_languages()}
        unknown = [place for place, meaning in enumerate(self.meanings) if not meaning.role and self.names[place]]
        places = [place for place in targets if place not in references] + [p for p in unknown if p not in taken]
        if not places:
            raise self.error("this table has a reference, and no column that could be the output")
        return places

    def sentence_ids(self) -> list[int]:
        return [place for place, name in enumerate(self.names) if _SENTENCE_ID.fullmatch(_squashed(name))]

    def other_languages(self) -> list[int]:
        """Three-letter codes do not count, since a system's name, such as `han`, is often one."""
        return [
            place
            for place, (role, code, _) in enumerate(self.meanings)
            if not role and code and _is_common(code) and not same_language(code, self.file.target_language)
        ]

    def document(self) -> int | None:
        places = self.named(self.file.columns.document) or self.with_role("document") or self.with_role("group")
        return next(iter(self.one(places, "the document's id")), None)


def document_column(file: InputFile, names: Sequence[str], line: int) -> int | None:
    return _Chooser(file, names, line).document()


def choose_columns(file: InputFile, names: Sequence[str], line: int, lone_source: bool = False) -> ColumnRoles:
    """Choose the columns by the settings, then by language, then by names such as `source`.

    With `lone_source`, a file that holds only translations may call them `source`, as `docmt convert` does.
    """
    chooser = _Chooser(file, names, line, is_record=lone_source)
    languages = chooser.with_role("source language")[:1] + chooser.with_role("target language")[:1]
    sentence_id = None
    if file.role in ("reference", "output"):
        targets = chooser.targets() or chooser.one(chooser.with_role("text"), "the text")
        source = [place for place in chooser.with_role("source") if place not in targets][:1]
        if not targets and lone_source and not any(meaning.language for meaning in chooser.meanings):
            targets = source
        if not targets:
            raise chooser.error(f"no column is known to hold the {file.target_language or 'target'} text")
        others = chooser.other_languages()
        source = source or (others if len(others) == 1 else targets[:1])
        sentence_id = next((place for place in chooser.sentence_ids() if place not in targets), None)
    else:
        targets = chooser.targets() if file.role == "both" or languages else []  # a row may have to be turned round
        source = chooser.source() or chooser.one(chooser.with_role("text"), "the source")
        if not source or source[0] in targets:
            raise chooser.error(f"no column is known to hold the {file.language or 'source'} text")
        by_language = chooser.meanings[source[0]].language
        if file.role == "both" and file.target_language and not targets and (by_language or not lone_source):
            raise chooser.error(f"no column is known to hold the {file.target_language} text")
    if len(languages) < 2 or chooser.meanings[source[0]].language:
        languages = []
    has_speakers = any(_squashed(name) in ("speaker", "sender") for name in names)
    return ColumnRoles(source + targets, chooser.document(), languages, sentence_id, has_speakers)
