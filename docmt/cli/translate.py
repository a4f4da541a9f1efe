import argparse
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

from docmt.cli.arguments import add_model, natural, positive
from docmt.errors import DocmtError
from docmt.files import atomic_file

if TYPE_CHECKING:
    from docmt.decoding.settings import Search
    from docmt.models.folder import TrainedModel
    from docmt.translation.formats.cells import ParsedFile

_STREAMED = ("lines", "jsonl")
_SUFFIXES = {".srt": "srt", ".vtt": "vtt", ".md": "markdown", ".markdown": "markdown"}


def configure(parser: argparse.ArgumentParser) -> None:
    add_model(parser, published=True)
    add = parser.add_argument
    add(
        "file",
        nargs="*",
        default=["-"],
        help="subtitles, Markdown, or a sentence a line with a blank line between documents (default: stdin)",
    )
    add("--output", metavar="PATH", help="a file, or a folder for several (default: stdout)")
    add(
        "--format",
        choices=[*_STREAMED, "srt", "vtt", "markdown", "wrapped"],
        help="wrapped is hard-wrapped prose (default: by the file's suffix, else lines)",
    )
    add("--source-language", metavar="CODE", help="needed for a published translator")
    add("--target-language", metavar="CODE", help="needed for a published translator")
    add("--context", type=natural, default=0, metavar="N", help="earlier sentences that guide a sentence model")
    add("--beam", type=positive, default=5)
    add(
        "--overlap",
        type=natural,
        default=0,
        help="sentences kept as context after each cut of a long document",
    )
    add("--length-penalty", type=float, default=0.6, help="α in log p / ((5 + length) / 6)^α")
    add("--batch-sentences", type=positive, default=96, help="searched at once; fewer need less memory")
    add(
        "--precision",
        choices=["fp32", "bf16", "int8", "auto"],
        default="fp32",
        help="int8 is the quickest on a CPU; only in fp32 is the output the same for any batching",
    )
    add("--engine", choices=["docmt", "ctranslate2"], default="docmt", help="ctranslate2 runs a plain sentence model")
    add("--split-sentences", action="store_true", help="each line is running prose, such as a paragraph")
    add("--jsonl", action="store_true", help='a document a line, {"source": [...]}; "translation" is added')
    add("--encoding", help="of the input (default: UTF-8, or what its byte-order mark says)")


def _uncompressed(file: str) -> Path:
    path = Path(file)
    return path.with_suffix("") if path.suffix.lower() in (".gz", ".bz2", ".xz") else path


def _format(file: str, arguments: argparse.Namespace) -> str:
    if arguments.jsonl or (not arguments.format and ".jsonl" in Path(file).suffixes):
        return "jsonl"
    return arguments.format or _SUFFIXES.get(_uncompressed(file).suffix.lower(), "lines")


def _destinations(files: list[str], output: str | None) -> list[Path | None]:
    """None is standard output."""
    if output is None or output == "-":
        if len(files) > 1:
            raise DocmtError("several files need --output FOLDER.")
        return [None]
    paths = [Path(output)]
    if len(files) > 1 or output.endswith("/") or Path(output).is_dir():
        if "-" in files:
            raise DocmtError(f"{output}: standard input has no name to give a file in this folder.")
        if Path(output).exists() and not Path(output).is_dir():
            raise DocmtError(f"{output}: not a folder.")
        paths = [Path(output, _uncompressed(file).name) for file in files]
    inputs = {Path(file).resolve() for file in files}
    for path in paths:
        if path.resolve() in inputs:
            raise DocmtError(f"{path}: the translation would replace its source. Choose another --output.")
        if paths.count(path) > 1:
            raise DocmtError(f"{path}: two of the files have this name. Translate them into different folders.")
    return list(paths)


@contextmanager
def _writing(path: Path | None) -> Iterator[TextIO]:
    if path is None:
        yield sys.stdout
    elif path.exists() and not path.is_file():  # a pipe or a device must not be replaced
        with path.open("w", encoding="utf-8", newline="") as stream:
            yield stream
    else:
        with atomic_file(path.resolve()) as scratch, scratch.open("w", encoding="utf-8", newline="") as stream:
            yield stream


def _load_model(arguments: argparse.Namespace) -> "TrainedModel":
    from docmt.checkpoints.backbones import open_model
    from docmt.nn.device import choose_device, tune_process

    tune_process(arguments.threads)
    languages = arguments.source_language, arguments.target_language
    return open_model(arguments.model, choose_device(arguments.device), *languages, arguments.model_class)


def _read_document(file: str, arguments: argparse.Namespace) -> "ParsedFile | None":
    """None for the formats that are translated as they arrive."""
    if (kind := _format(file, arguments)) in _STREAMED:
        if file != "-":
            Path(file).stat()
        return None
    from docmt.translation.formats.files import read_document

    return read_document(file, kind, arguments.encoding)


def _translate_document(document: "ParsedFile", trained: "TrainedModel", search: "Search", bar: Any) -> Iterable[str]:
    from docmt.decoding.streaming import LineStream
    from docmt.translation.formats.files import translate_document

    def translate(documents: list[list[str]]) -> list[list[str]]:
        bar.reset(total=sum(map(len, documents)))
        stream = LineStream(trained, search, report=bar.update)
        translations = stream.translate_documents(documents)
        stream.warn_of_lacking("The document")
        return translations

    return [translate_document(document, translate, trained.source_text.language, trained.target_text.language)]


def _translate_lines(
    file: str, arguments: argparse.Namespace, trained: "TrainedModel", search: "Search", bar: Any
) -> Iterable[str]:
    from docmt.corpus.lines import read_lines
    from docmt.corpus.sentences import split_sentences
    from docmt.decoding.records import translate_records
    from docmt.decoding.streaming import LineStream

    split = partial(split_sentences, language=trained.source_text.language) if arguments.split_sentences else None
    stream, lines = LineStream(trained, search, split, bar.update), read_lines(file, arguments.encoding)
    if _format(file, arguments) == "jsonl":
        batches = translate_records(stream, lines, "standard input" if file == "-" else file)
    else:
        batches = stream.translate(lines)
    yield from ("".join(f"{line}\n" for line in batch) for batch in batches)
    stream.warn_of_lacking("The input" if file == "-" else file)


def run(arguments: argparse.Namespace) -> None:
    from tqdm import tqdm

    from docmt.decoding.settings import Search
    from docmt.settings import validate

    files = arguments.file
    destinations = _destinations(files, arguments.output)
    documents = [_read_document(file, arguments) for file in files]  # a fault in the last shows before any work
    search = validate(Search, {key: getattr(arguments, key) for key in Search.model_fields}, "translate")
    if search.needs_cpu and arguments.device == "auto":
        arguments.device = "cpu"
    trained = _load_model(arguments)
    for number, (file, document, destination) in enumerate(zip(files, documents, destinations, strict=True), 1):
        label = f"{Path(file).name} ({number}/{len(files)})" if len(files) > 1 else None
        with _writing(destination) as output, tqdm(desc=label, unit=" sentences", disable=None, leave=False) as bar:
            if document is None:
                texts = _translate_lines(file, arguments, trained, search, bar)
            else:
                texts = _translate_document(document, trained, search, bar)
            for text in texts:
                with bar.external_write_mode():
                    print(text, end="", file=output, flush=True)
