"""Reading any tool's output and its references from files, for `docmt score` and `docmt compare`."""

import logging
import re
from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from itertools import accumulate, compress, pairwise
from typing import Any, NamedTuple

from docmt.corpus.formats.base import FileRole
from docmt.corpus.spec import BILINGUAL_FORMATS, CorpusSpec
from docmt.errors import DocmtError
from docmt.evaluation.metrics.standard import Segment, SystemOutput
from docmt.evaluation.pairing import unrelated_stretch
from docmt.evaluation.scored_files import ReferenceOutline, ScoredFile, fitted_translation, line_up, read_scored_file
from docmt.evaluation.words import word_splitter
from docmt.settings import validate
from docmt.text.languages import normalise_language

log = logging.getLogger(__name__)

_HAN = "[\u3040-\u30ff\u4e00-\u9fff]"
# French puts a space before ? and !, so only full stops and commas count.
_TOKENIZED = re.compile(rf"\w [.,](?: |$)|\w@@ |\u2581|&apos;|&quot;|{_HAN} {_HAN}{{1,3}} {_HAN}| [。，]")


class Output(NamedTuple):
    """A system's translation of each sentence of a set."""

    name: str
    sentences: list[str]
    resegmented: bool = False


def read_output(file: ScoredFile, outline: ReferenceOutline, references: list[str], language: str) -> Output:
    """With a warning if some sentences are blank."""
    output = Output(file.name, *fitted_translation(file, outline, references, language))
    warn_of_blanks(file.name, output.sentences)
    return output


def warn_of_blanks(name: str, sentences: list[str], fate: str = "scored as empty translations") -> None:
    if empty := sentences.count(""):
        log.warning("%s: %d of %d sentences are blank, and %s.", name, empty, len(sentences), fate)


def warn_if_tokenized(
    name: str, sentences: list[str], advice: str = "pass --tokenized if every file is tokenised alike"
) -> None:
    count = sum(bool(_TOKENIZED.search(sentence)) for sentence in sentences)
    if 3 * count > len(sentences):
        log.warning(
            "%s: %d of %d sentences look tokenised, so the scores may not compare with others. "
            "Detokenise the text, or %s.",
            *(name, count, len(sentences), advice),
        )


def read_translations(
    hypothesis_paths: list[str],
    reference_paths: list[str],
    language: str,
    tokenized: bool,
    encoding: str | None = None,
    options: Mapping[FileRole, Mapping[str, Any]] | None = None,
    source_path: str | None = None,
) -> list[SystemOutput]:
    """Each hypothesis file, paired with the references. The first reference gives the documents.

    `language` may name a variety, which chooses among a table's columns. `options` holds corpus settings, such as
    `format`, for the roles "reference" and "output".
    """
    if [*hypothesis_paths, *reference_paths, source_path].count("-") > 1:
        raise DocmtError("Only one file can be standard input (-).")

    @cache
    def read(path: str, role: FileRole) -> ScoredFile:
        settings = {"source": path, "encoding": encoding, **(options or {}).get(role, {})}
        return read_scored_file(validate(CorpusSpec, settings, ""), language, role)

    files = [read(path, "reference") for path in reference_paths]
    for file in files:
        if not any(map(any, file.translations(file.passages))):
            raise DocmtError(f"{file.name}: the reference is empty.")
    outline = ReferenceOutline.of(files[0])
    sources = None
    if source_path:
        [sources] = line_up(read(source_path, "source"), outline)
        keys = [key._replace(source=source) for key, source in zip(outline.keys, sources, strict=True)]
        outline = replace(outline, keys=keys)
    references = [(file.name, sentences) for file in files for sentences in line_up(file, outline)]
    for name, sentences in references:
        warn_of_blanks(name, sentences, "left out of that reference")
    texts, bare = [sentences for _, sentences in references], normalise_language(language)
    outputs = [read_output(read(path, "output"), outline, texts[0], bare) for path in hypothesis_paths]
    for path, sentences, was_resegmented in outputs:
        if was_resegmented and any(outline.turned):
            raise DocmtError(f"{path}: a conversation in two languages needs exactly one line for each turn.")
        file = read(path, "output")
        is_guessed = file.format in BILINGUAL_FORMATS and not (options or {}).get("output", {}).get("columns")
        if is_guessed and (file.name, sentences) in references:
            raise DocmtError(
                f"{path}: the output and the reference would be the same text of this file. "
                "Name the output's column (--hyp-column NAME)."
            )
    if not tokenized:
        for name, sentences in dict(references + [output[:2] for output in outputs]).items():
            warn_if_tokenized(name, sentences)
    lengths = outline.lengths if outline.has_documents else None
    if any(outline.turned):
        return _one_direction(outputs, texts, outline, bare, tokenized)
    return plain_translations(outputs, texts, sources, lengths, bare, tokenized)


def _one_direction(
    outputs: list[Output], references: list[list[str]], outline: ReferenceOutline, language: str, tokenized: bool
) -> list[SystemOutput]:
    """Of conversations in two languages, the turns that were translated into `language`."""
    kept = [not turned for turned in outline.turned]
    if not any(kept):
        raise DocmtError(f"{outline.name}: none of its rows is translated into {language}.")
    log.warning(
        "%s: only the %d of %d rows that go into %s are scored. For the others, give the other --target-language.",
        *(outline.name, sum(kept), len(kept), language),
    )
    counts = (sum(kept[start:end]) for start, end in pairwise(accumulate(outline.lengths, initial=0)))
    found = plain_translations(
        [output._replace(sentences=list(compress(output.sentences, kept))) for output in outputs],
        [list(compress(sentences, kept)) for sentences in references],
        [key.source or "" for key in compress(outline.keys, kept)],
        list(filter(None, counts)) if outline.has_documents else None,
        language,
        tokenized,
    )
    note = f"rows:into-{language}"
    return [
        replace(one, text_note=f"{one.text_note}|{note}".lstrip("|"), words_note=f"{one.words_note}|{note}")
        for one in found
    ]


def plain_translations(
    outputs: list[Output],
    references: list[list[str]],
    sources: list[str] | None,
    lengths: list[int] | None,
    language: str,
    tokenized: bool,
) -> list[SystemOutput]:
    """Pair each output with the references. `lengths` are those of the documents."""
    split, note = word_splitter(language, tokenized)
    found = []
    for name, sentences, resegmented in outputs:
        if number := unrelated_stretch(sentences, references[0], sources):
            log.warning("%s: from about sentence %d, this does not look like a translation of this set.", name, number)
        text = [Segment(line, others) for line, *others in zip(sentences, *references, strict=True)]
        words = [Segment(split(line), [split(other) for other in others]) for line, others in text]
        notes = "input:tokenized" if tokenized else "", note
        found.append(SystemOutput(text, words, lengths, *notes, name, sources, resegmented=resegmented))
    return found
