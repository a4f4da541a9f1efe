"""The XML of WMT since 2021, which holds the source, its references and systems' outputs in one file."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from docmt.corpus.formats.base import InputFile, Passage
from docmt.corpus.formats.languages import (
    closest_labels,
    fits,
    language_code,
    other_languages,
    same_language,
    variety_code,
)
from docmt.corpus.formats.xml import elements
from docmt.corpus.lines import clean_sentence


class _Version(NamedTuple):
    """One <src>, <ref> or <hyp> of a document."""

    language: str
    system: str
    sentences: list[str]
    lines: list[int]


def _versions(document: Any, tag: str) -> list[_Version]:
    versions = []
    for element in document.iter(f"{{*}}{tag}"):
        segments = list(element.iter("{*}seg"))
        sentences = [clean_sentence("".join(segment.itertext())) for segment in segments]
        language = element.get("lang") or element.get("language", "")
        versions.append(_Version(language, element.get("system", ""), sentences, [s.sourceline for s in segments]))
    return versions


def _outputs(file: InputFile, document: Any) -> list[_Version]:
    """The one system's output that is meant, or nothing if the document has none."""
    outputs, given = _versions(document, "hyp"), file.columns.target
    chosen = [version for version in outputs if not given or version.system in map(str, given)]
    if outputs and len(chosen) != 1:
        systems = ", ".join(repr(version.system) for version in outputs)
        raise file.error(document.sourceline, f"the systems here are {systems}. Name one (--hyp-column NAME).")
    return chosen


def _reversed_source(file: InputFile, source: _Version, references: list[_Version]) -> _Version | None:
    """The reference that serves as the source, if the task runs the other way."""
    if same_language(file.language, language_code(file.target_language)):  # between two varieties of one language
        nearest = closest_labels([version.language for version in (source, *references)], file.language)
        return references[nearest[0] - 1] if nearest and nearest[0] else None
    if same_language(source.language, file.target_language) or not fits(source.language, file.language):
        return next((version for version in references if fits(version.language, file.language)), None)
    return None


def _passage(file: InputFile, document: Any) -> Passage:
    name, line, wanted = document.get("id"), document.sourceline, file.target_language
    sources, references = _versions(document, "src"), [one for one in _versions(document, "ref") if one.lines]
    if len(sources) != 1:
        raise file.error(line, f"document {name!r} has {len(sources)} <src> elements.")
    source, labels = sources[0], [version.language for version in references]
    mismatch = other_languages(file, f"{source.language} to {', '.join(dict.fromkeys(labels)) or 'none'}", line)

    if file.role == "output" and (outputs := _outputs(file, document)):
        references = outputs
    elif reversed_source := _reversed_source(file, source, references):
        source, references = reversed_source, sources
    elif file.role in ("reference", "output") and not references:
        references = sources
    elif wanted and len(set(map(variety_code, labels))) > 1:
        if not (references := [references[place] for place in closest_labels(labels, wanted)]):
            raise mismatch
    elif len(set(map(language_code, labels))) > 1:
        if not file.language:
            raise file.error(line, "references in several languages; name the target's.")
        references = []
    if file.role == "source":
        references = []

    source_fits = source in references or fits(source.language, file.language)
    if not source_fits or not all(fits(version.language, wanted) for version in references):
        raise mismatch
    for reference in references:
        if len(reference.lines) != len(source.lines):
            counts = f"{len(source.lines)} source segments and {len(reference.lines)} in this reference"
            raise file.error(next(iter(reference.lines), line), f"document {name!r} has {counts}.")
    return Passage(file.name, name, [version.sentences for version in (source, *references)], source.lines)


def read_wmt_xml(file: InputFile) -> Iterator[Passage]:
    """Documents of a test suite are skipped, because they are not part of the test set."""
    return (_passage(file, document) for document in elements(file, "doc") if document.get("testsuite") is None)
