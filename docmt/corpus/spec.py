"""The settings of one corpus: where its files are, and what cannot be detected from their content."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, PositiveInt, model_validator

from docmt.corpus.containers import MEMBER_MARK, expand, folder_files
from docmt.corpus.download import Download, check_checksum, is_url
from docmt.corpus.lines import check_encoding
from docmt.errors import DocmtError, suggest
from docmt.settings import Settings

FORMATS = (
    "blank-line",
    "sentences",
    "d-marker",
    "eos",
    "tsv",
    "tsv-sentences",
    "jsonl",
    "iwslt-tags",
    "europarl",
    "sgml",
    "wmt-xml",
    "gigaword",
    "news-crawl",
    "folder",
    "csv",
    "excel",
    "parquet",
    "json",
    "tmx",
    "xliff",
    "po",
    "subtitles",
)
PATH_KEYS = ("source", "target", "documents", "context", "target_context")
TABLE_FORMATS = frozenset({"tsv", "tsv-sentences", "csv", "excel", "parquet", "json", "jsonl"})
MEMORY_FORMATS = frozenset({"tmx", "xliff", "po"})
BILINGUAL_FORMATS = TABLE_FORMATS | MEMORY_FORMATS | {"wmt-xml"}  # one file can hold both sides


def _check_format(name: str) -> str:
    if name not in FORMATS:
        raise ValueError(f"unknown format {name!r}. {suggest(name, FORMATS)}")
    return name


def _check_paths(value: object) -> object:
    items = value if isinstance(value, list | tuple) else [value]
    if not items or not all(isinstance(item, str | Path) and str(item).strip() for item in items):
        raise ValueError(f"give a path, a glob or a URL, or a list of them (found {value!r})")
    return [str(item) for item in items] if isinstance(value, list | tuple) else str(value)


def _check_column(value: object) -> object:
    if not (isinstance(value, str) and value) and not (type(value) is int and value > 0):
        raise ValueError(f"give a column's name, in quotes, or its number from 1 (found {value!r})")
    return value


Column = Annotated[str | int, BeforeValidator(_check_column)]
Paths = Annotated[str | list[str], BeforeValidator(_check_paths)]
Format = Annotated[str, AfterValidator(_check_format)]
Encoding = Annotated[str, AfterValidator(check_encoding)]
Checksum = Annotated[str, AfterValidator(check_checksum)]


def entries(paths: str | list[str] | None) -> list[tuple[str, str | None]]:
    """Each path or URL of a setting, with the pattern after `::` if it has one."""
    parts = (text.partition(MEMBER_MARK) for text in ([paths] if isinstance(paths, str) else paths or []))
    return [(place, member if mark else None) for place, mark, member in parts]


class Columns(Settings):
    """Which of a table's columns to read, for tables whose header does not tell."""

    source: Column | None = None
    target: Annotated[list[Column], BeforeValidator(lambda value: value if isinstance(value, list) else [value])] = []  # noqa: RUF012
    document: Column | None = None

    def given(self) -> list[str | int]:
        return [name for name in (self.source, *self.target, self.document) if name]


class CorpusSpec(Settings):
    """One entry under `corpora`. docs/formats.md describes every key."""

    source: Paths | None = None
    target: Paths | None = None
    documents: Paths | None = None
    context: Paths | None = None
    target_context: Paths | None = None
    format: Format | None = None
    target_format: Format | None = None
    encoding: Encoding | None = None
    target_encoding: Encoding | None = None
    columns: Columns | None = None
    empty_sentences: bool = False
    tokenized: bool = False
    max_documents: PositiveInt | None = None
    checksums: dict[str, Checksum] = {}  # noqa: RUF012 (pydantic copies it)
    licensed: str | None = None
    generated: Literal["train", "dev", "test", "mono"] | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.generated and (self.source or self.target or self.documents):
            raise ValueError("a `generated` corpus has no files of its own")
        if not self.generated and not self.source:
            raise ValueError("give `source`, the corpus's file")
        if bool(self.target_context) != bool(self.context and self.target):
            raise ValueError("windows in two languages need `source`, `context`, `target` and `target_context`")
        if self.context and (self.generated or self.documents or self.columns or self.target_format):
            raise ValueError("windows with a `context` take no `generated`, `documents`, `columns` or `target_format`")
        if self.context and self.format not in (None, "sentences"):
            raise ValueError("windows with a `context` have no `format`, or `sentences` to take them apart")
        urls = [download.url for download in self.downloads()]
        for url in self.checksums:
            if url not in urls:
                raise ValueError(f"checksums: {url!r} is not a URL of this corpus. {suggest(url, urls)}")
        return self

    def _places(self) -> list[str]:
        settings = [getattr(self, key) for key in PATH_KEYS]
        return list(dict.fromkeys(place for paths in settings for place, _ in entries(paths)))

    def downloads(self) -> list[Download]:
        return [Download(place, self.checksums.get(place)) for place in self._places() if is_url(place)]

    def local_files(self, data_root: Path, cache: Path) -> list[Path]:
        """Every file that reading needs. All exist, except downloads that are not yet in the cache."""
        paths = [path for place in self._places() for path in self.resolve(place, data_root, cache)]
        files = (folder_files(path).values() if path.is_dir() else [path] for path in paths)
        return list(dict.fromkeys(file for group in files for file in group))

    def resolve(self, place: str, data_root: Path, cache: Path) -> list[Path]:
        if is_url(place):
            return [Download(place).path(cache)]
        if place == "-":
            return [Path(place)]
        if found := expand(place, data_root):
            return found
        path = data_root / Path(place).expanduser()
        if self.licensed:
            raise DocmtError(
                f"{path}: not found. docmt cannot download this licensed corpus. "
                f"Get {self.licensed}, and put its {path.name} in {path.parent.absolute()}"
            )
        nearby = [file.name for file in path.parent.iterdir()] if path.parent.is_dir() else []
        hint = suggest(path.name, nearby) if nearby else ""
        raise DocmtError(f"{path}: not found. {hint if hint.startswith('Did') else ''}".strip())
