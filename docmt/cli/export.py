"""`docmt export`: write a fine-tuned model as a transformers folder."""

import argparse
from pathlib import Path


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", type=Path, help="a transformer or concat that started from a published translator")
    parser.add_argument("--output", type=Path, required=True, metavar="DIR", help="the folder to write")


def run(arguments: argparse.Namespace) -> None:
    from docmt.checkpoints.translators import export_translator
    from docmt.models.folder import TrainedModel
    from docmt.nn.device import choose_device

    trained = TrainedModel.load(arguments.model, choose_device("cpu"))
    export_translator(trained, arguments.output)
    print(f"Wrote {arguments.output}")
