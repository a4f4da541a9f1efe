"""The `docmt` command: finds the subcommand, and turns our errors into messages."""

import argparse
import atexit
import gc
import importlib
import io
import logging
import os
import sys
from collections.abc import Sequence
from importlib.util import find_spec

from docmt import __version__
from docmt.errors import WARNING, DocmtError, print_error

# Each name is a module of this package, or of another in PACKAGES, with `configure(parser)` and `run(arguments)`.
# Only the chosen one is imported, which keeps start-up quick.
COMMANDS = {
    "run": "run the workflow from any folder",
    "init": "write a commented config to start from",
    "plan": "list missing inputs and the runs that a target needs",
    "clean": "delete the replaced models that an experiment keeps",
    "translate": "translate documents with a trained or published model",
    "export": "write a fine-tuned model as a transformers folder",
    "pieces": "show the subwords that a model sees, or undo them",
    "score": "score a translation",
    "compare": "test translations against a baseline",
    "suite": "write a suite's documents, for another tool to translate",
    "inspect": "show a corpus's format, counts and problems",
    "convert": "print a corpus as JSON Lines",
    "download": "stage: fetch a file and check it",
    "testbed": "stage: generate the English-German testbed",
    "prepare": "stage: turn raw text into token ids",
    "synthesize": "stage: make parallel documents from monolingual ones",
    "fetch": "stage: make a model folder of a published translator",
    "fetch-bert": "stage: copy a BERT checkpoint into a folder",
    "fetch-metric": "stage: download the models that added metrics need",
    "sample": "stage: show pre-training instances and their measured rates",
    "train": "stage: pre-train or train one model",
    "decode": "stage: translate a task's dev and test sets",
    "import-translations": "stage: store another tool's translations of those sets",
    "probe": "stage: measure context gains and contrastive accuracy",
    "decode-outside": "stage: translate the test sets with a chat model or another translator",
    "probe-outside": "stage: score such a system, or another tool's files, on the suites",
    "evaluate": "stage: score one model's translations",
    "collect": "stage: gather scores, runs and comparisons",
    "table": "stage: write one table or figure",
    "report": "stage: write the HTML report",
    "record": "stage: save the resolved config and package versions",
}
PACKAGES = ("docmt.cli", "docmt.cli.stages", "docmt.cli.stages.evaluation")


def _parse(argv: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="docmt", description="Document-level neural machine translation.")
    parser.add_argument("--version", action="version", version=f"docmt {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary, add_help=name != "run")
        if argv and argv[0] == name:
            paths = (f"{package}.{name.replace('-', '_')}" for package in PACKAGES)
            module = importlib.import_module(next(filter(find_spec, paths)))
            module.configure(command)
            command.set_defaults(handler=module.run)
    if argv and argv[0] == "run":  # its arguments are Snakemake's
        return parser.parse_args(["run"], argparse.Namespace(snakemake=list(argv[1:])))
    if parser.parse_known_args(argv)[1] and argv[0] in COMMANDS.keys() - {"prepare"}:  # which has steps of its own
        return commands.choices[argv[0]].parse_intermixed_args(argv[1:])  # files may also follow options
    return parser.parse_args(argv)


class _Messages(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return WARNING * (record.levelno == logging.WARNING) + record.getMessage()


def main(argv: Sequence[str] | None = None) -> int:
    if argv is None:  # the process is ours. Collecting among torch's many objects slows down its start and its end
        gc.set_threshold(100_000)
        atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    handler = logging.StreamHandler()
    handler.setFormatter(_Messages())
    logging.basicConfig(handlers=[handler])
    logging.getLogger("docmt").setLevel(logging.INFO)
    words = list(sys.argv[1:] if argv is None else argv)
    arguments = _parse(words)
    arguments.argv = words
    try:
        return arguments.handler(arguments) or 0
    except BrokenPipeError:  # the reader, such as `head`, has all it wants
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (DocmtError, OSError) as error:
        print_error(error)
    except KeyboardInterrupt:
        return 130
    return 1
