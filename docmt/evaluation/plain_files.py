"""Anyone's output and references, from plain files with a sentence on each line."""

import logging
from functools import cache
from itertools import groupby

from docmt.corpus.lines import read_lines
from docmt.errors import DocmtError
from docmt.evaluation.metrics import Segment, Translation, words_note
from docmt.text.tokenizer import Tokenizer


def _document_lengths(lines: list[str]) -> list[int]:
    return [len(list(run)) for filled, run in groupby(lines, bool) if filled]


def _match_lines(path: str, lines: list[str], reference_path: str, reference: list[str]) -> list[str]:
    """The line for each sentence of the reference, whether or not this file repeats its document breaks."""
    if _document_lengths(lines) == _document_lengths(reference):
        return [line for line in lines if line]
    places = [place for place, line in enumerate(reference) if line]
    size, end = len(places), places[-1] + 1
    breaks = [place for place in range(min(end, len(lines))) if not reference[place]]
    clash = next((place for place in breaks if lines[place]), None)
    if len(lines) >= end and clash is None and not any(lines[end:]):
        return [lines[place] for place in places]
    # A file that has the breaks, and has lost as many lines, must not pass for one without them.
    has_breaks = bool(breaks) and clash is None
    if len(lines) >= size and not any(lines[size:]) and not has_breaks:
        return lines[:size]
    problem = f"{path} has {len(lines)} lines, but {reference_path} has {end}"
    if size < end:
        problem += f" ({size} without its blank lines, which are document breaks)"
    if clash is not None and len(lines) == end:
        problem = f"{path}, line {clash + 1}: has text where {reference_path} has a document break"
    elif clash is not None and not all(lines):
        problem += f". They part by line {clash + 1}, which is blank in the reference alone"
    elif size == end and not all(lines):
        problem += f". Line {lines.index('') + 1} is blank, and the reference has no document breaks"
    raise DocmtError(f"{problem}. Each sentence of the reference needs exactly one line.")


def read_translations(
    hypothesis_paths: list[str],
    reference_paths: list[str],
    language: str,
    tokenized: bool,
    encoding: str | None = None,
) -> list[Translation]:
    """Each hypothesis file, paired with the references. The first reference gives the document breaks."""
    if [*hypothesis_paths, *reference_paths].count("-") > 1:
        raise DocmtError("Only one file can be standard input (-).")
    files = {path: list(read_lines(path, encoding)) for path in dict.fromkeys([*reference_paths, *hypothesis_paths])}
    for path in reference_paths:
        if not any(files[path]):
            raise DocmtError(f"{path}: the reference is empty.")
    first = reference_paths[0]
    sentences = {path: _match_lines(path, lines, first, files[first]) for path, lines in files.items()}
    for path, lines in sentences.items():
        if empty := lines.count(""):
            fate = "left out of that reference" if path in reference_paths else "scored as empty translations"
            logging.getLogger(__name__).warning(
                "%s: %d of %d sentences are blank, and %s.", path, empty, len(lines), fate
            )

    tokenizer = Tokenizer(language)

    @cache
    def split(text: str) -> str:
        return text if tokenized else " ".join(tokenizer.tokenize(text))

    lengths = _document_lengths(files[first])
    references = list(zip(*(sentences[path] for path in reference_paths), strict=True))
    notes = ("input:tokenized", "words:given") if tokenized else ("", words_note(language))
    translations = []
    for path in hypothesis_paths:
        text = [Segment(line, list(others)) for line, others in zip(sentences[path], references, strict=True)]
        words = [Segment(split(line), [split(other) for other in others]) for line, others in text]
        translations.append(Translation(text, words, lengths if len(lengths) > 1 else None, *notes))
    return translations
