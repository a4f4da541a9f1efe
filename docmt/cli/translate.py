"""`docmt translate`: files or standard input in, the same kind of text out."""

import argparse
import logging
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Literal, get_args

from docmt.cli.arguments import add_model, natural, positive
from docmt.cli.chat import add_chat_options, load_system, translate_if_conversation
from docmt.errors import DocmtError
from docmt.translation.formats import Format
from docmt.translation.journal import journal_path
from docmt.translation.output import check_output, uncompressed

if TYPE_CHECKING:
    from docmt.systems.base import System
    from docmt.translation.files import TranslatedText
    from docmt.translation.formats.base import Sections
    from docmt.translation.settings import Handling

log = logging.getLogger(__name__)


def _overlap(text: str) -> int | Literal["auto"]:
    return "auto" if text == "auto" else natural(text)


def configure(parser: argparse.ArgumentParser) -> None:
    add_model(parser, published=True)
    add = parser.add_argument
    add("file", nargs="*", default=["-"], help="plain text, subtitles, Markdown or JSON Lines (default: stdin)")
    add("--output", metavar="PATH", help="a file, or a folder for several (default: stdout). A stopped job goes on")
    add(
        "--format",
        choices=get_args(Format),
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
        default="fp32",
        help="int8 is the quickest on a CPU; only in fp32 is the output the same for any batching",
    )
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


def _translate_file(
    system: "System", handling: "Handling", sections: "Sections", name: str, output: Path | None, label: str | None
) -> int:
    """Returns the number of findings."""
    from tqdm import tqdm

    from docmt.translation.files import translate_sections

    count = 0

    def show(part: "TranslatedText") -> None:
        nonlocal count
        count += len(part.findings)
        if part.findings or output is None:
            with bar.external_write_mode():
                print(part.text if output is None else "", end="", flush=True)
                for finding in part.findings:
                    log.warning("%s, %s", name, finding)

    with _stoppable(output), tqdm(desc=label, unit=" sentences", disable=None, leave=False) as bar:
        translate_sections(system, handling, sections, name, output, show, bar)
    return count


def run(arguments: argparse.Namespace) -> None:
    from docmt.corpus.containers import disk_file
    from docmt.decoding.settings import Search
    from docmt.settings import validate
    from docmt.translation.files import strict_error
    from docmt.translation.formats.reading import read_sections
    from docmt.translation.settings import Handling

    options = {key: getattr(arguments, key) for key in Search.model_fields}
    search = validate(Search, options | {"context": arguments.context or 0}, "translate")
    handling = Handling(**{key: getattr(arguments, key) for key in Handling.model_fields})
    if translate_if_conversation(arguments, search, handling):
        return
    destinations = _destinations(arguments.file, arguments.output)
    for name in set(arguments.file) - {"-"}:
        Path(name).stat()
    # All are opened first, so that a fault in the last shows before any work.
    files = list(map(disk_file, arguments.file))
    contents = [read_sections(file, handling, arguments.format, arguments.encoding) for file in files]
    system, findings = load_system(arguments, search), 0
    for number, (file, sections, destination) in enumerate(zip(files, contents, destinations, strict=True), 1):
        label = f"{Path(file.name).name} ({number}/{len(files)})" if len(files) > 1 else None
        findings += _translate_file(system, handling, sections, file.name, destination, label)
    if findings and arguments.strict:
        raise strict_error(findings)
