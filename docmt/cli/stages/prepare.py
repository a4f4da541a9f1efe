"""`docmt prepare STEP`: the steps from corpora to token ids. Each imports only what it needs."""

import argparse
import gc
import logging
from itertools import chain
from pathlib import Path

from docmt.cli.arguments import positive
from docmt.cli.stages.arguments import add_selection, add_splits, read_splits, step_adder
from docmt.errors import DocmtError
from docmt.settings import from_argument

logger = logging.getLogger(__name__)


def configure(parser: argparse.ArgumentParser) -> None:
    step = step_adder(parser)
    documents, shard = step("documents", _documents), step("shard", _shard)
    for command in (documents, shard):
        add_selection(command)
    shard.add_argument(
        "--without-suite",
        action="append",
        nargs=3,
        default=[],
        metavar=("NAME", "FILE", "TARGET"),
        help="leave out the source text of a suite into this target language",
    )
    shard.add_argument("--shards", type=positive, default=1, metavar="N", help="how many (default: 1)")

    tokenize = step("tokenize", _tokenize)
    tokenize.add_argument("raw", type=Path, help="output of `shard`")
    tokenize.add_argument("--shard", type=int, default=0, metavar="N", help="which one, from 0")
    tokenize.add_argument("--text", choices=["moses", "exact"], default="moses", help="the kind of tokenizer")
    tokenize.add_argument("--cleaning", default="{}", help="a YAML file, or YAML in braces")

    learn, encode, statistics = (
        step("learn", _learn),
        step("encode", _encode),
        step("statistics", _statistics),
    )
    for command in (learn, encode, statistics):
        command.add_argument("words", type=Path, nargs="+", help="outputs of `tokenize`")
    learn.add_argument("--merges", type=positive, required=True, metavar="N", help="BPE merges, at most")
    learn.add_argument("--casing", choices=["truecase", "lowercase", "keep"], default="truecase")
    encode.add_argument("--raw", type=Path, metavar="DIR", help="output of `shard`, for a published tokeniser")
    statistics.add_argument("--pretraining", type=Path, nargs="*", default=[], metavar="WORDS")
    add_splits(statistics)
    statistics.add_argument("--generated", action="store_true", help="label the data as generated")

    encode_documents = step("encode-documents", _encode_documents)
    encode_documents.add_argument("documents", type=Path, help="output of `documents`")
    encode_documents.add_argument("--tokenized", action="store_true", help="the text is already tokenised")
    for command in (learn, encode, encode_documents):
        command.add_argument("--side", choices=["source", "target"], default="source")
    for command in (encode, encode_documents):
        command.add_argument("--text-model", type=Path, required=True, metavar="DIR")

    wordpieces = step("wordpieces", _wordpieces)
    wordpieces.add_argument("encoder", type=Path, help="a published encoder's folder, as docmt fetched it")
    wordpieces.add_argument("--language", required=True, help="of the text that it will encode")


def run(arguments: argparse.Namespace) -> None:
    gc.set_threshold(100_000)  # these steps make millions of small objects, and no cycles to collect
    arguments.step(arguments)


def _documents(arguments: argparse.Namespace) -> None:
    """write a dev or test set as JSON Lines"""
    from docmt.corpus.jsonl import write_documents
    from docmt.preparation.selection import Folders, evaluation_documents
    from docmt.preparation.settings import Selection

    selection = from_argument(Selection, arguments.settings)
    folders = Folders(arguments.data_root, arguments.downloads, arguments.testbed)
    write_documents(arguments.output, evaluation_documents(selection, folders))


def _shard(arguments: argparse.Namespace) -> None:
    """cut training corpora into shards"""
    from docmt.preparation.selection import Folders
    from docmt.preparation.settings import Selection
    from docmt.preparation.shards import write_shards
    from docmt.text.languages import normalise_language

    selection = from_argument(Selection, arguments.settings)
    folders = Folders(arguments.data_root, arguments.downloads, arguments.testbed)
    in_suites = None
    if arguments.without_suite:
        from docmt.synthesis.held_out import HeldOutSentences, suite_documents

        source = normalise_language(selection.source)
        suites = (suite_documents(name, Path(file), source, target) for name, file, target in arguments.without_suite)
        in_suites = HeldOutSentences(chain(*suites), "source", source).places
    if left_out := write_shards(arguments.output, selection, folders, arguments.shards, in_suites):
        message = "Left out copies of dev or test text: %d sentences, from %d documents."
        logger.info(message, left_out["sentences"], left_out["documents"])


def _tokenize(arguments: argparse.Namespace) -> None:
    """normalise, tokenise, clean and count one shard"""
    from docmt.corpus.cleaning import Cleaning
    from docmt.preparation.words import tokenize_shard

    cleaning = from_argument(Cleaning, arguments.cleaning)
    tokenize_shard(arguments.raw, arguments.shard, cleaning, arguments.output, arguments.text)


def _learn(arguments: argparse.Namespace) -> None:
    """learn casing, BPE and the vocabulary"""
    from docmt.preparation.encoding import learn_text_model
    from docmt.preparation.words import open_corpora

    shards = list(chain(*open_corpora(arguments.words)))
    model = learn_text_model(shards, arguments.side, arguments.merges, arguments.casing)
    model.save(arguments.output)
    logger.info("Learned %d of %d merges; the vocabulary has %d ids.", len(model.merges), arguments.merges, len(model))


def _encode(arguments: argparse.Namespace) -> None:
    """store tokenised shards as token ids"""
    from docmt.preparation.encoding import encode_raw_shards, encode_shards
    from docmt.preparation.store_writer import write_store
    from docmt.preparation.words import open_corpora
    from docmt.text.exact import ExactTokenizer
    from docmt.text.moses_bpe import MosesBpeTokenizer, load_text_model

    model, corpora = load_text_model(arguments.text_model, arguments.side), open_corpora(arguments.words)
    if isinstance(model, MosesBpeTokenizer | ExactTokenizer) and not arguments.raw:
        blocks = (block for shards in corpora for block in encode_shards(shards, arguments.side, model))
        lengths = write_store(arguments.output, blocks)
    elif arguments.raw and len(corpora) == 1:
        lengths = write_store(arguments.output, encode_raw_shards(arguments.raw, corpora[0], model, arguments.side))
    else:
        raise DocmtError("This tokenizer reads raw text: give one corpus, and its --raw folder.")
    logger.info("Stored %d ids in %d sentences.", lengths["tokens"], lengths["sentence_offsets"] - 1)


def _encode_documents(arguments: argparse.Namespace) -> None:
    """store a dev or test set as token ids"""
    from docmt.corpus.jsonl import read_documents
    from docmt.preparation.encoding import encode_documents
    from docmt.preparation.store_writer import write_store
    from docmt.text.moses_bpe import load_text_model

    documents, model = read_documents(arguments.documents), load_text_model(arguments.text_model, arguments.side)
    write_store(arguments.output, encode_documents(documents, arguments.side, model, arguments.tokenized))


def _wordpieces(arguments: argparse.Namespace) -> None:
    """store a published encoder's WordPiece tokenizer"""
    from docmt.text.wordpiece import TOKENIZER, WordPieceTokenizer

    WordPieceTokenizer(arguments.language, arguments.encoder / TOKENIZER).save(arguments.output)


def _statistics(arguments: argparse.Namespace) -> None:
    """count sizes, dropped sentences and overlap"""
    from docmt.files import write_record
    from docmt.preparation.statistics import task_statistics
    from docmt.preparation.words import open_corpora

    train, pretraining = (list(chain(*open_corpora(words))) for words in (arguments.words, arguments.pretraining))
    record = task_statistics(train, pretraining, read_splits(arguments), arguments.pretokenized)
    write_record(arguments.output, "statistics", {**record, "generated": arguments.generated})
