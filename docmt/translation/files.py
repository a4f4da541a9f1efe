"""Translating a file's sections into text, for the command and for Python alike."""

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path

from tqdm import tqdm

from docmt.errors import DocmtError
from docmt.systems.base import System
from docmt.translation.findings import Finding
from docmt.translation.formats.base import Sections
from docmt.translation.output import writing
from docmt.translation.pipeline import Pipeline
from docmt.translation.settings import Handling


@dataclass(frozen=True)
class TranslatedText:
    """A translation, with what the checks found in it."""

    text: str
    findings: list[Finding]


def translate_sections(
    system: System,
    handling: Handling,
    sections: Sections,
    name: str,
    output: Path | None,
    receive: Callable[[TranslatedText], object],
    bar: tqdm | None = None,
) -> None:
    """`receive` gets each part of the translation when it is whole. `output` gets all of it at the end."""

    def progress(count: int) -> None:
        if bar is not None:
            bar.total = pipeline.segment_count if isinstance(sections, list) else None
            bar.update(count)

    with writing(output) if output else nullcontext((len, None)) as (write, journal):
        pipeline = Pipeline(system, handling, progress, journal)
        for section, paragraphs in pipeline.run(sections):
            text = section.write([paragraph.inlines for paragraph in paragraphs])
            findings = [finding for paragraph in paragraphs for finding in paragraph.findings] + section.findings
            write(section.pack() if section.pack else text)
            receive(TranslatedText(text, sorted(findings, key=lambda finding: finding.line)))
        pipeline.warn_of_lacking(name)


def strict_error(count: int) -> DocmtError:
    return DocmtError(f"the checks found {count:,} {'problem' if count == 1 else 'problems'} in the translation.")
