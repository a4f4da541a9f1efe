import argparse
from collections.abc import Iterable
from functools import partial
from pathlib import Path

from docmt.cli.arguments import add_model, natural, positive


def configure(parser: argparse.ArgumentParser) -> None:
    add_model(parser)
    add = parser.add_argument
    add(
        "file",
        nargs="?",
        default="-",
        help="a sentence a line, a blank line between documents (default: stdin)",
    )
    add("--beam", type=positive, default=5)
    add(
        "--overlap",
        type=natural,
        default=0,
        help="sentences kept as context after each cut of a long document",
    )
    add("--length-penalty", type=float, default=0.6, help="α in log p / ((5 + length) / 6)^α")
    add("--batch-sentences", type=positive, default=96, help="searched at once; fewer need less memory")
    add("--precision", choices=["fp32", "bf16", "auto"], default="fp32", help="in bf16, output depends on batching")
    add("--split-sentences", action="store_true", help="each line is running prose, such as a paragraph")
    add("--jsonl", action="store_true", help='a document a line, {"source": [...]}; "translation" is added')
    add("--encoding", help="of the input (default: UTF-8, or what its byte-order mark says)")


def _print(lines: Iterable[str]) -> None:
    print("".join(f"{line}\n" for line in lines), end="", flush=True)


def run(arguments: argparse.Namespace) -> None:
    from tqdm import tqdm

    from docmt.corpus.lines import read_lines
    from docmt.corpus.sentences import split_sentences
    from docmt.decoding.records import translate_records
    from docmt.decoding.settings import Search
    from docmt.decoding.streaming import LineStream
    from docmt.models.folder import TrainedModel
    from docmt.nn.device import choose_device, tune_process
    from docmt.settings import validate

    tune_process(arguments.threads)
    trained = TrainedModel.load(arguments.model, choose_device(arguments.device), arguments.model_class)
    search = validate(Search, {key: getattr(arguments, key) for key in Search.model_fields}, "translate")
    split = partial(split_sentences, language=trained.source_text.language) if arguments.split_sentences else None
    lines = read_lines(arguments.file, arguments.encoding)
    with tqdm(unit=" sentences", disable=None, leave=False) as bar:
        stream = LineStream(trained, search, split, bar.update)
        if arguments.jsonl or ".jsonl" in Path(arguments.file).suffixes:
            batches = translate_records(stream, lines, "standard input" if arguments.file == "-" else arguments.file)
        else:
            batches = stream.translate(lines)
        for batch in batches:
            with bar.external_write_mode():
                _print(batch)
