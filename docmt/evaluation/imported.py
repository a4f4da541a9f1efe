"""Another tool's translations of a task's dev and test sets, stored as `docmt decode` stores a model's."""

import json
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from docmt.corpus.documents import Document
from docmt.corpus.jsonl import read_documents
from docmt.errors import DocmtError
from docmt.evaluation.pairing import BOTH_WAYS, goes_both_ways, unrelated_stretch
from docmt.evaluation.plain_files import Output, warn_if_tokenized, warn_of_blanks
from docmt.evaluation.scored_files import ReferenceOutline, fitted_translation, read_scored_file
from docmt.evaluation.settings import OutputFile
from docmt.files import atomic_folder, write_record, write_text
from docmt.text.languages import normalise_language
from docmt.text.words import WordTokenizer

MARKER = "decoding.json"


def _lined_up(given: OutputFile, split: str, documents: list[Document], language: str, root: Path) -> Output:
    file = read_scored_file(given.spec, language, "output", root)
    outline = ReferenceOutline.of_documents(f"the {split} set", documents)
    sources = [sentence for document in documents for sentence in document.source]
    references = [sentence for one in documents for sentence in (one.references or [one.source])[0]]
    sentences, resegmented = fitted_translation(file, outline, references, normalise_language(language))
    if not given.unchecked and goes_both_ways(sentences, references, sources):
        raise DocmtError(f"{given.file}: {BOTH_WAYS}")
    if not given.unchecked and (number := unrelated_stretch(sentences, references, sources)):
        raise DocmtError(
            f"{given.file}: from about sentence {number}, this does not look like a translation of the {split} set. "
            "A held-out set can change when its corpus does, so translate the set as it is now. "
            f"If the file is right, give it as {{file: {given.file}, unchecked: true}}."
        )
    return Output(given.file, sentences, resegmented)


def check_lines(given: OutputFile, split: str, documents: list[Document], language: str, root: Path) -> None:
    """Raise now what importing the file would raise later."""
    _lined_up(given, split, documents, language, root)


def _read(given: OutputFile, split: str, documents: list[Document], language: str, root: Path) -> Output:
    output = _lined_up(given, split, documents, language, root)
    warn_of_blanks(given.file, output.sentences)
    if not given.tokenized:
        warn_if_tokenized(given.file, output.sentences, f"give it as {{file: {given.file}, tokenized: true}}")
    return output


def _record(name: str, sentences: list[str], moses: WordTokenizer | None) -> dict[str, Any]:
    record = {"id": name, "translation": sentences, "tokenized": [None] * len(sentences)}
    if moses:
        record["translation"] = [moses.detokenize(moses.tokenize(sentence, True)) for sentence in sentences]
        record["given_tokens"] = sentences
    return record


def import_translations(
    files: Mapping[str, OutputFile],
    splits: Mapping[str, Path],
    pretokenized: Collection[str],
    language: str,
    root: Path,
    output: Path,
) -> None:
    """`files` and `splits` are by split. With no `files`, each source sentence is copied as its translation."""
    with atomic_folder(output, MARKER) as folder:
        for split, path in splits.items():
            documents = list(read_documents(path))
            if files:
                found = _read(files[split], split, documents, language, root)
            else:
                found = Output("copy", [sentence for document in documents for sentence in document.source])
            sentences, note = iter(found.sentences), {"resegmented": True} if found.resegmented else {}
            tokenized = files[split].tokenized if files else split in pretokenized
            moses = WordTokenizer(language) if tokenized else None
            records = (_record(one.id, [next(sentences) for _ in one.source], moses) | note for one in documents)
            write_text(folder / f"{split}.jsonl", "".join(json.dumps(r, ensure_ascii=False) + "\n" for r in records))
        write_record(folder / MARKER, "decoding", {"status": "finished", "origin": "files" if files else "copy"})
