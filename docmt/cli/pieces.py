"""`docmt pieces`: show the subwords that a model sees for each line, or join them again."""

import argparse

from docmt.corpus.lines import read_lines
from docmt.errors import DocmtError


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("model", help="a model folder, a saved tokenizer, a transformers folder or a Hugging Face name")
    add("file", nargs="?", default="-", help="default: stdin")
    add("--side", choices=["source", "target"], default="source")
    add("--undo", action="store_true", help="from subwords back to text")
    add("--source-language", metavar="CODE", help="needed for a published translator")
    add("--target-language", metavar="CODE", help="needed for a published translator")
    add("--encoding", help="of the input (default: UTF-8, or what its byte-order mark says)")


def run(arguments: argparse.Namespace) -> None:
    from docmt.checkpoints.backbones import open_text

    text = open_text(arguments.model, arguments.side, arguments.source_language, arguments.target_language)
    ids = {piece: index for index, piece in enumerate(text.pieces(range(len(text))))}
    for number, line in enumerate(read_lines(arguments.file, arguments.encoding), 1):
        if not arguments.undo:
            print(*text.pieces(text.encode(line)), flush=True)
        elif unknown := [piece for piece in line.split() if piece not in ids]:
            name = "standard input" if arguments.file == "-" else arguments.file
            raise DocmtError(f"{name}, line {number}: {unknown[0]!r} is no piece of the {arguments.side} side.")
        else:
            print(text.decode(ids[piece] for piece in line.split()), flush=True)
