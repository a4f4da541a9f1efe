"""`docmt translate`: files or standard input in, the same kind of text out."""

import argparse
import logging
import signal
import sys
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal, get_args

from docmt.cli.arguments import add_model, natural, positive
from docmt.cli.chat import add_chat_options, load_system, translate_if_conversation
from docmt.errors import DocmtError
from docmt.translation.formats import FileFormat
from docmt.translation.journal import journal_path
from docmt.translation.output import check_output, uncompressed

if TYPE_CHECKING:
    from docmt.decoding.settings import Search
    from docmt.systems.base import System
    from docmt.translation.files import TranslatedText
    from docmt.translation.folders import FolderFile
    from docmt.translation.settings import Handling

log = logging.getLogger(__name__)


def _overlap(text: str) -> int | Literal["auto"]:
    return "auto" if text == "auto" else natural(text)


def configure(parser: argparse.ArgumentParser) -> None:
    add_model(parser, published=True)
    add = parser.add_argument
    add("file", nargs="*", default=["-"], help="files in any format below, or one folder (default: stdin)")
    add("--output", metavar="PATH", help="a file, or a folder for several (default: stdout). A stopped job goes on")
    add(
        "--format",
        choices=get_args(FileFormat),
        help="wrapped is hard-wrapped prose, lines is not, and text may be (default: by the file's suffix, else text)",
    )
    add("--jsonl", dest="format", action="store_const", const="jsonl", help="the same as --format jsonl")
    add("--encoding", help="of the input (default: UTF-8, or what its byte-order mark says)")
    add("--source-language", metavar="CODE", help="needed for a published translator")
    add("--target-language", metavar="CODE", help="needed for a published translator")
    add(
        "--split-sentences",
        action=argparse.BooleanOptionalAction,
        default=True,
        help="translate a line's sentences one by one; turn it off for text with one sentence on each line",
    )
    add("--as-given", action="store_true", help="as the workflow translates a test set: each line once, as it stands")
    add("--glossary", type=Path, metavar="FILE", help="a table of terms and their translations: CSV, TSV or Excel")
    add("--consistent", action="store_true", help="give each term that recurs in a document one translation")
    add("--formality", choices=["formal", "informal"], help="hold one form of address, in a translation into German")
    add("--strict", action="store_true", help="exit with an error if the checks find anything")
    add("--context", type=natural, metavar="N", help="earlier sentences for a sentence model or a chat model")
    add("--beam", type=positive, default=5)
    add(
        "--overlap",
        type=_overlap,
        default="auto",
        metavar="N",
        help="sentences kept as context after each cut of a long document (default: as many as the model reads)",
    )
    add("--length-penalty", type=float, default=0.6, help="α in log p / ((5 + length) / 6)^α")
    add("--batch-sentences", type=positive, default=96, help="searched at once; fewer need less memory")
    add(
        "--precision",
        choices=["fp32", "bf16", "int8", "auto"],
        help="int8 is the quickest on a CPU; only in fp32 (the default) is the output the same for any batching",
    )
    add("--fast", action="store_true", help="the quickest search at about the same quality, in int8 where it can be")
    add("--engine", choices=["docmt", "ctranslate2"], default="docmt", help="ctranslate2 runs a plain sentence model")
    add_chat_options(parser)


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
        paths = [Path(output, uncompressed(Path(file)).name) for file in files]
    for path in paths:
        for file in files:
            check_output(path, Path(file))
        if paths.count(path) > 1:
            raise DocmtError(f"{path}: two of the files have this name. Translate them into different folders.")
    return list(paths)


@contextmanager
def _stoppable(output: Path | None) -> Iterator[None]:
    """SIGTERM unwinds as Ctrl-C does. After either, or an error, say that the work is kept."""
    is_main = threading.current_thread() is threading.main_thread()
    earlier = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number)) if is_main else None
    try:
        yield
    except (KeyboardInterrupt, SystemExit):
        if output and journal_path(output.resolve()).exists():
            log.info("Stopped. The same command goes on from here.")
        raise
    finally:
        if is_main:
            signal.signal(signal.SIGTERM, earlier or signal.SIG_DFL)


@dataclass(frozen=True)
class _Command:
    """The loaded system with the command's options."""

    system: "System"
    handling: "Handling"
    kind: FileFormat | None
    encoding: str | None

    def translate_file(self, path: str | Path, output: Path | None, anchors: frozenset[str], label: str | None) -> int:
        """Returns the number of findings."""
        from tqdm import tqdm

        from docmt.corpus.containers import disk_file
        from docmt.translation.files import translate_sections
        from docmt.translation.formats.base import FileJob
        from docmt.translation.formats.reading import read_sections

        file, count = disk_file(path), 0
        job = FileJob(file.name, self.system.source_language, self.system.target_language, anchors)
        sections = read_sections(file, self.handling, self.kind, self.encoding, job)

        def show(part: "TranslatedText") -> None:
            nonlocal count
            count += len(part.findings)
            if part.findings or output is None:
                with bar.external_write_mode():
                    print(part.text if output is None else "", end="", flush=True)
                    for finding in part.findings:
                        log.warning("%s, %s", file.name, finding)

        with _stoppable(output), tqdm(desc=label, unit=" sentences", disable=None, leave=False) as bar:
            translate_sections(self.system, self.handling, sections, file.name, output, show, bar)
        return count

    def translate_folder(self, files: "list[FolderFile]") -> int:
        """Returns the number of findings. A file that fails is reported, and the rest go on."""
        from docmt.translation.pipeline import glossary_for
        from docmt.translation.terminology.reading import glossary_digest

        glossary = self.handling.glossary and glossary_digest(self.handling.glossary)
        settings = [self.system.fingerprint, self.handling.model_dump(exclude={"glossary"}), glossary, self.encoding]
        glossary_for(self.system, self.handling)  # a fault in it would else be reported for every file
        counts, findings = Counter[str](), 0
        for number, file in enumerate(files, 1):
            try:
                key = file.key(settings)
                if (found := file.earlier_findings(key)) is not None:
                    counts["up to date"] += 1
                elif file.has_prose:
                    label = f"{file.source.name} ({number}/{len(files)})"
                    found = self.translate_file(file.source, file.output, file.anchors, label)
                    file.note(key, found)
                    counts["translated"] += 1
                else:
                    file.copy()
                    file.note(key, 0)
                    counts["copied"] += 1
                findings += found or 0
            except (DocmtError, OSError) as error:
                log.warning("%s", error)
                counts["failed"] += 1
        log.info("Files: %s.", ", ".join(f"{count:,} {outcome}" for outcome, count in counts.items()))
        if counts["failed"]:
            raise DocmtError(f"{counts['failed']:,} of the {len(files):,} files failed, as said above.")
        return findings


def _run_on_folder(arguments: argparse.Namespace, search: "Search", handling: "Handling") -> int:
    from docmt.translation.folders import plan_folder

    if len(arguments.file) > 1 or arguments.output in (None, "-") or arguments.format:
        raise DocmtError("a folder is translated by itself, with --output FOLDER and without --format.")
    files = plan_folder(Path(arguments.file[0]), Path(arguments.output))
    return _Command(load_system(arguments, search), handling, None, arguments.encoding).translate_folder(files)


def _run_on_files(arguments: argparse.Namespace, search: "Search", handling: "Handling") -> int:
    from docmt.corpus.containers import disk_file
    from docmt.translation.folders import linked_anchors
    from docmt.translation.formats.markdown.anchors import page_name
    from docmt.translation.formats.reading import read_sections

    names, findings = arguments.file, 0
    destinations = _destinations(names, arguments.output)
    for name in set(names) - {"-"}:
        Path(name).stat()
    # Those on disk are read once before the model is loaded, so that a fault in the last shows before any work.
    for file, destination in zip(map(disk_file, names), destinations, strict=True):
        sections = [] if file.size is None else read_sections(file, handling, arguments.format, arguments.encoding)
        if not destination and isinstance(sections, list) and any(section.pack for section in sections):
            raise DocmtError(f"{file.name}: a Word document needs --output FILE.")
    command = _Command(load_system(arguments, search), handling, arguments.format, arguments.encoding)
    linked = linked_anchors(map(Path, names))
    for number, (name, destination) in enumerate(zip(names, destinations, strict=True), 1):
        label = f"{Path(name).name} ({number}/{len(names)})" if len(names) > 1 else None
        findings += command.translate_file(name, destination, linked.get(page_name(name), frozenset()), label)
    return findings


def run(arguments: argparse.Namespace) -> None:
    from docmt.decoding.settings import Search, usual_precision
    from docmt.settings import validate
    from docmt.translation.files import strict_error
    from docmt.translation.settings import Handling

    options = {key: getattr(arguments, key) for key in Search.model_fields}
    options |= {"context": arguments.context or 0, "precision": arguments.precision or usual_precision(arguments.fast)}
    search = validate(Search, options, "translate")
    handling = Handling(**{key: getattr(arguments, key) for key in Handling.model_fields})
    if translate_if_conversation(arguments, search, handling):
        return
    is_folder = any(name != "-" and Path(name).is_dir() for name in arguments.file)
    findings = (_run_on_folder if is_folder else _run_on_files)(arguments, search, handling)
    if findings and arguments.strict:
        raise strict_error(findings)
