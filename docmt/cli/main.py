"""The `docmt` command: finds the subcommand, and turns our errors into messages."""

import argparse
import importlib
import io
import json
import logging
import os
import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from docmt import __version__
from docmt.errors import WARNING, DocmtError

# Each name is a module of this package, or of stages/, with `configure(parser)` and `run(arguments)`.
# Only the chosen one is imported, which keeps start-up quick.
COMMANDS = {
    "run": "run the workflow from any folder",
    "init": "write a commented config to start from",
    "plan": "list missing inputs and the runs that a target needs",
    "translate": "translate documents with a trained or published model",
    "export": "write a fine-tuned model as a transformers folder",
    "pieces": "show the pieces that a model sees, or undo them",
    "score": "score a translation",
    "compare": "test translations against a baseline",
    "inspect": "show a corpus's format, counts and problems",
    "convert": "print a corpus as JSON Lines",
    "download": "stage: fetch a file and check it",
    "testbed": "stage: generate the English-German testbed",
    "prepare": "stage: turn raw text into token ids",
    "fetch": "stage: make a model folder of a published translator",
    "fetch-bert": "stage: copy a BERT checkpoint into a folder",
    "sample": "stage: show pre-training instances and their measured rates",
    "train": "stage: pre-train or train one model",
    "decode": "stage: translate a task's dev and test sets",
    "import-translations": "stage: store another tool's translations of those sets",
    "probe": "stage: measure context gains and contrastive accuracy",
    "evaluate": "stage: score one model's translations",
    "collect": "stage: gather scores, runs and comparisons",
    "table": "stage: write one table or figure",
    "report": "stage: write the HTML report",
    "record": "stage: save the resolved config and package versions",
}


def _parse(argv: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="docmt", description="Document-level neural machine translation.")
    parser.add_argument("--version", action="version", version=f"docmt {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary, add_help=name != "run")
        if argv and argv[0] == name:
            package = "docmt.cli.stages" if summary.startswith("stage:") else "docmt.cli"
            module = importlib.import_module(f"{package}.{name.replace('-', '_')}")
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


def _join_workflow(option: str) -> Callable[[], object]:
    """The workflow puts --result=JSON before a command. Returns what leaves that fingerprint with the result."""
    from docmt.experiment import locks
    from docmt.experiment.stamps import write_stamp

    result = json.loads(option.partition("=")[2])
    for name in (locks.ANY_EXPERIMENT, Path(result["root"]).name):
        locks.join(name)
    return partial(write_stamp, **result)


def main(argv: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    handler = logging.StreamHandler()
    handler.setFormatter(_Messages())
    logging.basicConfig(handlers=[handler])
    logging.getLogger("docmt").setLevel(logging.INFO)
    words = list(sys.argv[1:] if argv is None else argv)
    result = words.pop(0) if words and words[0].startswith("--result=") else None
    arguments = _parse(words)
    arguments.argv = words
    try:
        stamp = _join_workflow(result) if result else int
        status = arguments.handler(arguments) or 0
        if not status:
            stamp()
        return status
    except DocmtError as error:
        print(f"docmt: error: {error}", file=sys.stderr)
    except BrokenPipeError:  # the reader, such as `head`, has all it wants
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        print(f"docmt: error: {place}{error.strerror or error}", file=sys.stderr)
    except KeyboardInterrupt:
        return 130
    return 1
