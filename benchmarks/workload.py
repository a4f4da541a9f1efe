"""The text and the networks that the training, decoding and memory benchmarks share."""

import argparse
import resource
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from harness import ROOT, find_corpus, megabytes, use_cores

from docmt.corpus.store import TokenStore, offsets_of
from docmt.models import model_class
from docmt.models.base import Blueprint, Model
from docmt.nn.device import choose_device, tune_process, uses_bf16
from docmt.nn.size import Size
from docmt.text.symbols import SPECIAL_COUNT

SENTENCES = 30  # in each document
SIZES = {
    "small": Size(width=256, heads=4, ffn=1024, encoder_layers=3, decoder_layers=3, context_layers=2),
    "base": Size(),
}
VOCABULARY = {"small": 8000, "base": 16_000}

Documents = list[list[list[int]]]


@dataclass(frozen=True)
class Text:
    source: TokenStore
    target: TokenStore
    vocabulary: int


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--source", type=Path, default=find_corpus("europarl-fr-en/train.en.gz"))
    parser.add_argument("--target", type=Path, default=find_corpus("europarl-fr-en/train.fr.gz"))
    parser.add_argument("--random-text", action="store_true", help="random ids: needs no corpus or text tools")
    parser.add_argument("--documents", type=int, default=400, help=f"of {SENTENCES} sentences each")
    parser.add_argument("--device", default="auto")
    parser.add_argument("--precision", choices=["auto", "bf16", "fp32"], default="auto")


def set_up(arguments: argparse.Namespace) -> dict[str, str]:
    """Keep a run on the CPU to its cores, and describe what it runs on."""
    device = choose_device(arguments.device)
    if device.type == "cpu":
        use_cores(arguments.threads)
    return {
        "device": torch.cuda.get_device_name(device) if device.type == "cuda" else "cpu",
        "precision": "bf16" if uses_bf16(device, arguments.precision) else "fp32",
        "text": "random ids" if arguments.random_text else f"{arguments.source.name}, {arguments.target.name}",
        "torch": torch.__version__,
    }


def load_text(arguments: argparse.Namespace, vocabulary: int) -> Text:
    if arguments.random_text:
        return random_text(arguments.documents, vocabulary)
    return real_text(arguments, vocabulary)[0]


def real_text(arguments: argparse.Namespace, vocabulary: int) -> tuple[Text, Any]:
    """With the text model that made its ids."""
    from docmt.corpus.reader import read_corpus
    from docmt.corpus.spec import CorpusSpec
    from docmt.errors import DocmtError
    from docmt.text.moses_bpe import MosesBpeTokenizer

    spec = CorpusSpec(source=str(arguments.source.absolute()), target=str(arguments.target.absolute()))
    pieces: list[tuple[list[str], list[str]]] = []
    try:
        for document in read_corpus(spec, ROOT, ROOT / "downloads", "en", "fr"):
            for end in range(SENTENCES, len(document.source) + 1, SENTENCES):
                pieces.append((document.source[end - SENTENCES : end], document.references[0][end - SENTENCES : end]))
    except DocmtError as error:
        sys.exit(f"{error}\nGive --source and --target, or --random-text.")
    if not (pieces := pieces[: arguments.documents]):
        sys.exit(f"{arguments.source}: no document has {SENTENCES} sentences.")
    # One vocabulary for both sides, as the peers have. Characters take some of its places.
    sentences = [sentence for piece in pieces for side in piece for sentence in side]
    model = MosesBpeTokenizer.from_sentences("en", sentences, vocabulary - 500)
    sides = ([[model.encode(sentence) for sentence in piece[side]] for piece in pieces] for side in (0, 1))
    return Text(*map(TokenStore.of, sides), max(vocabulary, len(model))), model


def random_text(documents: int, vocabulary: int) -> Text:
    """Sentence lengths are log-normal, with a mean of about 30."""
    rng = np.random.default_rng(0)
    lengths = rng.lognormal(3.25, 0.55, documents * SENTENCES).astype(np.int64).clip(1, 200)
    starts = np.arange(documents + 1) * SENTENCES
    sides = rng.integers(SPECIAL_COUNT, vocabulary, (2, lengths.sum()), np.int32)
    return Text(*(TokenStore(tokens, offsets_of(lengths), starts) for tokens in sides), vocabulary)


def documents_of(store: TokenStore) -> Documents:
    return [[store.sentence(i).tolist() for i in range(first, end)] for first, end in store.pieces(SENTENCES).tolist()]


def build(
    name: str,
    size: Size,
    vocabulary: int,
    arguments: argparse.Namespace,
    options: Mapping[str, Any] = {},
    encoder: Mapping[str, Any] = {},
) -> Model:
    """A model with random weights, in a process set up as docmt's own commands set theirs."""
    tune_process(arguments.threads)
    torch.manual_seed(0)
    kind = model_class(name)
    return kind(Blueprint(size, kind.Options(**options), vocabulary, vocabulary, dict(encoder))).to(
        choose_device(arguments.device)
    )


def wait_for(device: torch.device) -> None:
    if device.type == "cuda":
        torch.cuda.synchronize(device)


def peak_megabytes(device: torch.device) -> float:
    if device.type == "cuda":
        return torch.cuda.max_memory_allocated(device) / 1e6
    status = Path("/proc/self/status")
    if status.exists():  # unlike ru_maxrss, this does not start from the parent's peak
        return int(status.read_text().partition("VmHWM:")[2].split()[0]) * 1024 / 1e6
    return megabytes(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
