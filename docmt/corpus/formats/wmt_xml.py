"""The XML of WMT since 2021, which holds the source and its references in one file."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import dropwhile
from xml.parsers import expat

from docmt.corpus.formats.base import InputFile, Passage
from docmt.corpus.formats.languages import (
    closest_labels,
    fits,
    language_code,
    other_languages,
    same_language,
    variety_code,
)
from docmt.corpus.lines import clean_sentence


@dataclass
class _Version:
    """A <src>, <ref> or <hyp>."""

    tag: str
    language: str
    system: str
    sentences: list[str] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)

    def is_in(self, language: str | None) -> bool:
        return same_language(self.language, language)


class _Handler:
    def __init__(self, text: InputFile) -> None:
        self.text = text
        self.line = 0
        self.finished: list[Passage] = []
        self.document: dict[str, str] = {}
        self.versions: list[_Version] = []
        self.characters: list[str] | None = None

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if tag == "doc":
            self.document, self.versions = attributes, []
        elif tag in ("src", "ref", "hyp", "supplemental"):
            self.versions.append(
                _Version(tag, attributes.get("lang") or attributes.get("language", ""), attributes.get("system", ""))
            )
        elif tag == "seg" and self.versions:
            self.characters = []
            self.versions[-1].lines.append(self.line)

    def data(self, characters: str) -> None:
        if self.characters is not None:
            self.characters.append(characters)

    def end(self, tag: str) -> None:
        if tag == "seg" and self.characters is not None:
            self.versions[-1].sentences.append(clean_sentence("".join(self.characters)))
            self.characters = None
        elif tag == "doc" and "testsuite" not in self.document:  # suites are not part of the test set
            self.finished.append(self._passage())

    def refuse_entity(self, *_: object) -> None:
        raise self.text.error(self.line, "uses an XML entity of its own, and docmt expands none.")

    def _outputs(self) -> list[_Version]:
        outputs = [version for version in self.versions if version.tag == "hyp"]
        given = self.text.columns.target
        chosen = [version for version in outputs if not given or version.system in map(str, given)]
        if outputs and len(chosen) != 1:
            systems = ", ".join(repr(version.system) for version in outputs)
            raise self.text.error(self.line, f"the systems here are {systems}. Name one (--hyp-column NAME).")
        return chosen

    def _passage(self) -> Passage:
        name = self.document.get("id")
        sources = [version for version in self.versions if version.tag == "src"]
        references = [version for version in self.versions if version.tag == "ref" and version.lines]
        if len(sources) != 1:
            raise self.text.error(self.line, f"document {name!r} has {len(sources)} <src> elements.")
        source, wanted = sources[0], self.text.target_language
        found = f"{source.language} to {', '.join(dict.fromkeys(one.language for one in references)) or 'none'}"
        backwards = [version for version in references if fits(version.language, self.text.language)]
        if same_language(self.text.language, language_code(wanted)):  # between two varieties of one language
            labels = [version.language for version in (source, *references)]
            nearest = closest_labels(labels, self.text.language)
            backwards = [] if 0 in nearest else [references[place - 1] for place in nearest]
        if self.text.role == "output" and (outputs := self._outputs()):
            references = outputs
        elif backwards and (source.is_in(wanted) or not fits(source.language, self.text.language)):
            source, references = backwards[0], sources
        elif self.text.role in ("reference", "output") and not references:
            references = sources
        elif wanted and len({variety_code(version.language) for version in references}) > 1:
            references = [references[place] for place in closest_labels([one.language for one in references], wanted)]
            if not references:
                raise other_languages(self.text, found, self.line)
        elif len({language_code(version.language) for version in references}) > 1:
            if not self.text.language:
                raise self.text.error(self.line, "references in several languages; name the target's.")
            references = []
        if self.text.role == "source":
            references = []
        source_fits = source in references or fits(source.language, self.text.language)
        if not source_fits or not all(fits(version.language, wanted) for version in references):
            raise other_languages(self.text, found, source.lines[0] if source.lines else self.line)
        for reference in references:
            if len(reference.lines) != len(source.lines):
                raise self.text.error(
                    reference.lines[0],
                    f"document {name!r} has {len(source.lines)} source segments "
                    f"and {len(reference.lines)} in this reference.",
                )
        columns = [version.sentences for version in (source, *references)]
        return Passage(self.text.name, name, columns, source.lines)


def read_wmt_xml(text: InputFile) -> Iterator[Passage]:
    handler = _Handler(text)
    parser = expat.ParserCreate("utf-8")
    parser.StartElementHandler = handler.start
    parser.EndElementHandler = handler.end
    parser.CharacterDataHandler = handler.data
    parser.EntityDeclHandler = parser.SkippedEntityHandler = handler.refuse_entity
    try:
        for number, line in dropwhile(lambda row: not row[1], enumerate(text.lines(), 1)):
            handler.line = number
            parser.Parse(line + "\n" if line else "")
            yield from handler.finished
            handler.finished.clear()
        parser.Parse("", True)
    except expat.ExpatError as error:
        raise text.error(handler.line, f"not well-formed XML ({expat.ErrorString(error.code)}).") from None
    yield from handler.finished
