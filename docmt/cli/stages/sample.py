"""`docmt sample`: show pre-training instances as text, with their measured rates of gaps and masks."""

import argparse
from pathlib import Path

from docmt.cli.arguments import natural
from docmt.corpus.store import TokenStore
from docmt.files import write_text
from docmt.settings import from_argument
from docmt.training.settings import Noise, Run


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--settings", default="{}", help="as for `docmt train`")
    parser.add_argument("--ids", type=Path, required=True, help="ids/mono/<language>")
    parser.add_argument("--source-text", type=Path, required=True, help="the tokenizer's folder")
    parser.add_argument("--seed", type=natural, default=1)
    parser.add_argument("--output", type=Path, required=True, help="the text file to write")


def run(arguments: argparse.Namespace) -> None:
    from docmt.text.moses_bpe import load_text_model
    from docmt.training.data.examples import PretrainingExamples
    from docmt.training.sample import describe_instances

    settings = from_argument(Run, arguments.settings)
    store, text = TokenStore.open(arguments.ids), load_text_model(arguments.source_text)
    pieces = store.pieces(settings.size.max_sentences)
    examples = PretrainingExamples(store, pieces, settings.noise or Noise(), len(text), arguments.seed)
    write_text(arguments.output, describe_instances(examples, text))
