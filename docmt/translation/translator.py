"""`Translator`: what `docmt translate` does, from Python."""

import io
import logging
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal, get_args

from docmt.corpus.containers import File, disk_file
from docmt.corpus.documents import as_lists
from docmt.decoding.settings import Search, usual_precision
from docmt.errors import DocmtError, suggest
from docmt.settings import validate
from docmt.systems.base import System
from docmt.systems.opening import Loaded, as_system, load
from docmt.systems.settings import TranslatorSettings
from docmt.translation.files import TranslatedText, strict_error, translate_sections
from docmt.translation.formats import FileFormat
from docmt.translation.formats.base import FileJob
from docmt.translation.formats.reading import read_sections
from docmt.translation.output import check_output
from docmt.translation.pipeline import translate_documents
from docmt.translation.settings import Handling

log = logging.getLogger(__name__)


class _Options(Search, Handling):
    """All that a call takes by name."""

    strict: bool = False


@contextmanager
def _naming_file(name: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise DocmtError(f"{error.filename or name}: {error.strerror or error}") from None


def _path(value: Any, name: str) -> Path:
    if not isinstance(value, str | os.PathLike) or "\0" in str(value):
        raise DocmtError(f"{name} must be a path, not {value!r}.")
    return Path(value)


class Translator:
    """A trained model with its text processing. A document is a list of raw sentences."""

    def __init__(self, loaded: Loaded) -> None:
        self._loaded = loaded

    @classmethod
    def load(
        cls,
        path: str | os.PathLike[str],
        device: str = "auto",
        model_class: str | None = None,
        *,
        source_language: str | None = None,
        target_language: str | None = None,
        **chat: Any,
    ) -> "Translator":
        """`path` is a model folder or, with the two languages, a transformers folder or a Hugging Face name.

        `model_class` is needed for a model of your own, since a folder never makes docmt import code. `chat` are
        a chat model's settings, such as `endpoint`.
        """
        optional = {"model_class": model_class, "source_language": source_language, "target_language": target_language}
        name = os.fspath(path) if isinstance(path, os.PathLike) else path
        for key, value in {"path": name, "device": device, **optional}.items():
            if not isinstance(value, str) and not (value is None and key in optional):
                raise DocmtError(f"{key} must be a string, not {value!r}.")
        settings = validate(TranslatorSettings, {**chat, "model": name}, "load")
        with _naming_file(name):
            return cls(load(settings, source_language, target_language, device, model_class))

    def _system(self, options: _Options) -> System:
        given = options.model_dump(include=set(Search.model_fields), exclude_unset=True)
        return as_system(self._loaded, Search.model_validate({"precision": usual_precision(options.fast)} | given))

    def translate(
        self,
        documents: Iterable[Iterable[str]],
        beam: int = 5,
        overlap: int | Literal["auto"] = "auto",
        **options: Any,
    ) -> list[list[str]]:
        """One translation for each sentence. What the checks find is logged. `options` are the command's."""
        settings = validate(_Options, {"beam": beam, "overlap": overlap, **options}, "translate")
        sources = as_lists(documents, "documents")
        results = translate_documents(self._system(settings), sources, settings, subject="The input")
        findings = [(n, found) for n, document in enumerate(results, 1) for one in document for found in one.findings]
        for number, finding in findings:
            log.warning("document %d, %s", number, finding)
        if findings and settings.strict:
            raise strict_error(len(findings))
        return [[paragraph.text for paragraph in document] for document in results]

    def translate_text(self, text: str, format: FileFormat | None = None, **options: Any) -> TranslatedText:
        """Translate the content of a file, by default as plain text."""
        if not isinstance(text, str):
            raise DocmtError(f"text must be a string, not {type(text).__name__}.")
        content = text.encode(errors="surrogatepass")
        file = File("The text", len(content), lambda: io.BufferedReader(io.BytesIO(content)))
        return self._translate_file(file, None, format, None, options)

    def translate_file(
        self,
        path: str | os.PathLike[str],
        output: str | os.PathLike[str] | None = None,
        format: FileFormat | None = None,
        encoding: str | None = None,
        **options: Any,
    ) -> TranslatedText:
        """Translate a file, and write it to `output` if there is one. After a stop, the same call goes on."""
        source, destination = _path(path, "path"), None if output is None else _path(output, "output")
        with _naming_file(str(source)):
            if destination:
                check_output(destination, source)
            return self._translate_file(disk_file(source), destination, format, encoding, options)

    def _translate_file(
        self, file: File, output: Path | None, kind: FileFormat | None, encoding: str | None, options: dict[str, Any]
    ) -> TranslatedText:
        if kind is not None and kind not in get_args(FileFormat):
            raise DocmtError(f"unknown format {kind!r}. {suggest(str(kind), get_args(FileFormat))}")
        settings, parts = validate(_Options, options, "translate"), list[TranslatedText]()
        system = self._system(settings)
        job = FileJob(file.name, system.source_language, system.target_language)
        sections = read_sections(file, settings, kind, encoding, job)
        translate_sections(system, settings, sections, file.name, output, parts.append)
        findings = [finding for part in parts for finding in part.findings]
        if findings and settings.strict:
            raise DocmtError("\n".join([str(strict_error(len(findings))), *map(str, findings)]))
        return TranslatedText("".join(part.text for part in parts), findings)

    def score(
        self,
        documents: Iterable[Iterable[str]],
        translations: Iterable[Iterable[str]],
        overlap: int | Literal["auto"] = "auto",
    ) -> list[list[float]]:
        """The log-probability, in nats, of each sentence's translation in its context. Both are taken as given."""
        sources, targets = as_lists(documents, "documents"), as_lists(translations, "translations")
        if len(sources) != len(targets):
            raise DocmtError(f"there are {len(sources)} documents but {len(targets)} translations.")
        for number, (source, target) in enumerate(zip(sources, targets, strict=True), 1):
            if len(source) != len(target):
                raise DocmtError(f"document {number} has {len(source)} sentences, but its translation {len(target)}.")
        return self._system(validate(_Options, {"overlap": overlap}, "score")).score(sources, targets)
