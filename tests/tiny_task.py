"""A prepared toy task on disk, as the training stage finds it."""

import random
from dataclasses import replace

from docmt.preparation.store_writer import TokenBlock, write_store
from docmt.text.moses_bpe import MosesBpeTokenizer, load_text_model
from docmt.training.job import Inputs, train
from docmt.training.settings import Run
from tests.tiny_models import SIZE

WORDS = {"red": "rot", "blue": "blau", "green": "grün", "black": "schwarz"}
SCHEDULE = {
    "updates": 12,
    "batch_tokens": 48,
    "optimizer": "muon",
    "learning_rate": 0.02,
    "muon_rate": 0.02,
    "warmup": 0.1,
    "decay": "linear",
    "validate_every": 4,
    "average": 2,
    "frozen_share": 0.5,
    "precision": "fp32",
}


def toy_documents(count, seed):
    """The translation of "it" is the colour named in the sentence before."""
    colours = random.Random(seed).choices(list(WORDS), k=count)
    return [[f"take {c}", "keep it"] for c in colours], [[f"nimm {WORDS[c]}", f"halte {WORDS[c]}"] for c in colours]


def _store_ids(folder, side, text):
    name = ("source", "target")[side]
    for split, count in [("train", 60), ("dev", 12)]:
        ids = [text.encode(sentence) for document in toy_documents(count, count)[side] for sentence in document]
        write_store(folder / split / name, [TokenBlock.of(ids, [2] * count)])
        if split == "train" and name == "source":
            write_store(folder / "mono", [TokenBlock.of(ids, [6] * 20)])


def prepare_toy_task(folder):
    for side, (name, language) in enumerate([("source", "en"), ("target", "de")]):
        text = MosesBpeTokenizer.from_sentences(language, sum(toy_documents(60, 0)[side], []), 50, "keep")  # noqa: RUF017
        text.save(folder / f"{name}-text")
        _store_ids(folder, side, text)
    return Inputs(folder, folder / "source-text", folder / "target-text")


def on_backbone(backbone, folder):
    """The toy task in a backbone's ids."""
    for side, name in enumerate(["source", "target"]):
        _store_ids(folder, side, load_text_model(backbone, name))
    return Inputs(folder, backbone=backbone)


def pretraining_inputs(task):
    return replace(task, ids=task.ids / "mono", target_text=None)


def toy_run(model="pgc4nmt", noise=None, size=None, **schedule):
    return Run(model=model, size=SIZE | (size or {}), schedule=SCHEDULE | schedule, noise=noise)


def learning_run(model, **size):
    """Just enough to learn the toy task."""
    size |= {
        "width": 32,
        "encoder_layers": 1,
        "decoder_layers": 1,
        "context_layers": 1,
        "norm": "pre",
        "dropout": 0,
    }
    return toy_run(model, size=size, updates=80, validate_every=80, batch_tokens=96, learning_rate=0.01)


def train_toy(run, inputs, output, seed=1, device="cpu"):
    train(run, inputs, seed, output, output.with_suffix(".resume"), device)
    return output
