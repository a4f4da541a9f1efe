"""`docmt synthesize STEP`: the steps from monolingual documents to parallel ones."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from docmt.cli.arguments import add_hardware, hardware, natural, positive
from docmt.cli.stages.arguments import add_selection, named_files, step_adder
from docmt.settings import from_argument

if TYPE_CHECKING:
    from docmt.synthesis.held_out import HeldOutSentences


def configure(parser: argparse.ArgumentParser) -> None:
    step = step_adder(parser)
    select, translate, keep = step("select", _select), step("translate", _translate), step("filter", _filter)
    add_selection(select)
    select.add_argument("--sampling", default="{}", help="sentences, last_sentences, split_sentences: YAML in braces")
    select.add_argument("--shards", type=positive, default=1, metavar="N", help="how many (default: 1)")

    translate.add_argument("--translator", required=True, metavar="YAML", help="such as {model: FOLDER_OR_NAME}")
    translate.add_argument("--model-class", metavar="PACKAGE.CLASS", help="the class of a model of your own")
    translate.add_argument("--source-language", required=True, metavar="CODE", help="that of the monolingual text")
    translate.add_argument("--target-language", required=True, metavar="CODE")
    add_hardware(translate)
    translate.add_argument("--settings", default="{}", help="the config's `decoding`: a YAML file, or YAML in braces")
    translate.add_argument("--shard", type=natural, default=0, metavar="N", help="which one, from 0")
    translate.add_argument("--cache", type=Path, required=True, metavar="FILE", help="keeps what is finished")

    keep.add_argument("shards", type=Path, nargs="+", help="outputs of `translate`")
    for command in (translate, keep):
        command.add_argument("--selected", type=Path, required=True, metavar="DIR", help="output of `select`")
    for command in (select, keep):
        add = command.add_argument
        add("--languages", nargs=2, required=True, metavar=("SOURCE", "TARGET"), help="those of the task")
        add("--side", choices=["source", "target"], required=True, help="the one that the monolingual text is on")
        add("--splits", type=Path, nargs="*", default=[], metavar="FILE", help="dev and test documents to leave out")
        add("--suites", nargs="*", default=[], metavar="NAME=FILE", help="suites to leave out")


def run(arguments: argparse.Namespace) -> None:
    arguments.step(arguments)


def _held_out(arguments: argparse.Namespace, side: str) -> "HeldOutSentences":
    from docmt.corpus.jsonl import read_documents
    from docmt.synthesis.held_out import HeldOutSentences, suite_documents

    documents = [document for path in arguments.splits for document in read_documents(path)]
    for name, path in named_files(arguments.suites, "--suites").items():
        documents += suite_documents(name, path, *arguments.languages)
    return HeldOutSentences(documents, side, arguments.languages[side == "target"])


def _select(arguments: argparse.Namespace) -> None:
    """choose the documents to translate, and deal them out to shards"""
    from docmt.preparation.selection import Folders, select
    from docmt.preparation.settings import Selection
    from docmt.synthesis.selection import select_documents
    from docmt.synthesis.settings import Sampling

    selection, sampling = from_argument(Selection, arguments.settings), from_argument(Sampling, arguments.sampling)
    folders = Folders(arguments.data_root, arguments.downloads, arguments.testbed)
    select_documents(
        lambda: (document for document, _ in select(selection, folders)),
        selection.source,
        sampling,
        _held_out(arguments, arguments.side),
        arguments.shards,
        arguments.output,
    )


def _translate(arguments: argparse.Namespace) -> None:
    """translate one shard"""
    from docmt.decoding.settings import Search
    from docmt.synthesis.translation import translate_shard
    from docmt.systems.opening import open_system
    from docmt.systems.settings import TranslatorSettings

    translator = from_argument(TranslatorSettings, arguments.translator)
    search, languages = (
        from_argument(Search, arguments.settings),
        (arguments.source_language, arguments.target_language),
    )
    with hardware(arguments):
        system = open_system(translator, *languages, search, arguments.device, arguments.model_class)
        translate_shard(system, arguments.selected / f"{arguments.shard}.jsonl", arguments.cache, arguments.output)


def _filter(arguments: argparse.Namespace) -> None:
    """drop bad pairs, and write the parallel corpus"""
    from docmt.synthesis.filtering import filter_pairs

    backward = arguments.side == "target"
    held_out = _held_out(arguments, "source" if backward else "target")
    filter_pairs(arguments.selected, arguments.shards, backward, held_out, arguments.output)
