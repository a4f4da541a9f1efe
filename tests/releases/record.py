"""Store a tiny experiment with a released docmt, for test_released.py. Run it with that release installed:

python tests/releases/record.py tests/releases/COMMIT.tar.xz
"""

import json
import os
import re
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path
from unittest.mock import patch

import torch
import transformers
import yaml

import docmt
from docmt.cli.main import main
from docmt.training.loop import Trainer

DOCUMENTS = [["I see a lamp.", "Now it is big.", "It is here."], ["Zoë sees a door."]]
MODELS = ["transformer", "doct", "han", "san", "mcn", "pgc4nmt+pgc", "concat", "gtransformer", "bert"]
SIZE = {"width": 8, "heads": 2, "ffn": 8, "encoder_layers": 1, "decoder_layers": 1}
CONFIG = {
    "name": "old",
    "preset": "laptop",
    "testbed": {"documents": 12, "mono_documents": 4, "test_documents": 2, "items": 4},
    "corpora": {split: {"generated": split} for split in ("train", "dev", "test", "mono")},
    "languages": {"en": {"monolingual": "mono", "merges": 40}},
    "tasks": {
        "en-de": {"source": "en", "target": "de", "merges": 40, "suites": ["pronoun"], "bert": "./bert"}
        | {split: split for split in ("train", "dev", "test")}
    },
    "sizes": {"default": SIZE},
    "schedules": {
        name: {"updates": 20, "batch_tokens": 512, "precision": "fp32"} for name in ("default", "pretraining")
    },
    "systems": {name: {} for name in MODELS}
    | {"lookback": {"model": "lookback.Lookback", "start_from": "transformer", "size": {"dropout": 0.1}}},
    "decoding": {"beam": 2, "precision": "fp32"},
    "gain_sentences": 4,
}
SCHEDULE = {"updates": 6, "batch_tokens": 512, "warmup": 2, "validate_every": 2, "precision": "fp32"}
RESUMED = [
    "train",
    f"--settings={json.dumps({'model': 'pgc4nmt', 'size': SIZE | {'norm': 'pre', 'rotary': True, 'context_layers': 1}, 'schedule': SCHEDULE})}",  # noqa: E501
    "--ids=results/old/ids/en-de",
    "--source-text=results/old/text/source/en",
    "--target-text=results/old/text/target/en-de",
    "--pretrained=results/old/pretrained/en/pgc",
    "--device=cpu",
]


def write_bert():
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", ".", "i", "see", "a", "it", "is", "now"]
    sizes = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 8}
    torch.manual_seed(1)
    config = transformers.BertConfig(vocab_size=len(pieces), max_position_embeddings=32, **sizes)
    transformers.BertForMaskedLM(config).save_pretrained("bert")
    Path("bert/vocab.txt").write_text("\n".join(pieces))


def interrupt_training():
    update = Trainer._update

    def stop_at_three(trainer, *arguments):
        update(trainer, *arguments)
        trainer.asked_to_stop = lambda: trainer.progress.update == 3

    assert main([*RESUMED, "--output=uninterrupted"]) == 0
    with patch.object(Trainer, "_update", stop_at_three):
        assert main([*RESUMED, "--output=interrupted"]) == 1


def record(archive):
    manual = (Path(docmt.__file__).parents[1] / "docs/adding-a-model.md").read_text()
    Path("lookback.py").write_text(re.search(r"```python\n(.*?)```", manual, re.DOTALL)[1])
    Path("config.yaml").write_text(yaml.safe_dump(CONFIG, sort_keys=False))
    write_bert()
    subprocess.run([sys.executable, "-m", "docmt", "run", "--cores", "2"], check=True)
    interrupt_training()
    expected = {"documents": DOCUMENTS, "resume": RESUMED, "systems": {}}
    for name in CONFIG["systems"]:
        translator = docmt.Translator.load(f"results/old/models/en-de/{name}/seed1", "cpu", "lookback.Lookback")
        translations = translator.translate(DOCUMENTS, beam=2)
        expected["systems"][name] = {"translations": translations, "scores": translator.score(DOCUMENTS, translations)}
    Path("expected.json").write_text(json.dumps(expected))

    def wanted(member):
        parts = Path(member.name).parts
        skipped = {"logs", "__pycache__"} & set(parts) or (parts[:1] == (".snakemake",) and parts[1:2] not in KEPT)
        return None if skipped else member

    with tarfile.open(archive, "w:xz") as tar:
        tar.add(".", filter=wanted)


KEPT = [(), ("metadata",)]

if __name__ == "__main__":
    output = Path(sys.argv[1]).absolute()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        record(output)
