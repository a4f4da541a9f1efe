"""Store a tiny experiment with a released docmt, for test_released.py. Run it in a clone of that release:

PYTHONPATH=. python PATH/TO/record.py COMMIT.tar.xz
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
from tests.tiny_checkpoints import write_checkpoint

DOCUMENTS = [["I see a lamp.", "Now it is big.", "It is here."], ["Zoë sees a door."]]
SIZE = {"width": 8, "heads": 2, "ffn": 8, "encoder_layers": 1, "decoder_layers": 1}
# One system for each way in which a result gets its fingerprint.
TRAINED = {
    "transformer": {},
    "han": {},
    "pgc4nmt+pgc": {},
    "bert": {},
    "lookback": {"model": "lookback.Lookback", "start_from": "transformer", "size": {"dropout": 0.1}},
    "tuned": {"model": "concat", "backbone": "./t5", "schedule": {"updates": 2, "select_by": "chrf"}},
}
GIVEN = {"copy": {}, "other": {"translations": {"test": "own.de"}}}
CONFIG = {
    "name": "old",
    "preset": "laptop",
    "text": "exact",
    "shards": 2,
    "testbed": {"documents": 12, "mono_documents": 4, "test_documents": 2, "items": 4},
    "corpora": {split: {"generated": split} for split in ("train", "dev", "mono")}
    | {"test": {"source": "own.en", "target": "own.de"}},
    "languages": {"en": {"monolingual": "mono", "merges": 40}},
    "tasks": {
        "en-de": {"source": "en", "target": "de", "merges": 40, "suites": ["pronoun"], "bert": "./bert"}
        | {split: split for split in ("train", "dev", "test")}
    },
    "sizes": {"default": SIZE},
    "schedules": {
        name: {"updates": 20, "batch_tokens": 512, "precision": "fp32"} for name in ("default", "pretraining")
    },
    "systems": TRAINED | GIVEN,
    "decoding": {"beam": 2, "precision": "fp32"},
    "scoring": {"metrics": {"length": {"metric": "length.Length"}}, "resamples": 50},
    "gain_sentences": 4,
}
FILES = {
    "own.en": "The cat sleeps.\nIt is tired.\n\nWe walk home.\n",
    "own.de": "Die Katze schläft.\nSie ist müde.\n\nWir gehen heim.\n",
    "length.py": """import docmt


class Length(docmt.Metric):
    def score(self, document, translation):
        return [len(sentence) for sentence in translation]
""",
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
    for name, text in FILES.items():
        Path(name).write_text(text, encoding="utf-8")
    write_bert()
    write_checkpoint("t5", Path("t5"))
    subprocess.run([sys.executable, "-m", "docmt", "run", "--cores", "1"], check=True)
    interrupt_training()
    expected = {"documents": DOCUMENTS, "resume": RESUMED, "systems": {}}
    for name in TRAINED:
        translator = docmt.Translator.load(f"results/old/models/en-de/{name}/seed1", "cpu", "lookback.Lookback")
        translations = translator.translate(DOCUMENTS, beam=2)
        expected["systems"][name] = {"translations": translations, "scores": translator.score(DOCUMENTS, translations)}
    Path("expected.json").write_text(json.dumps(expected))

    def wanted(member):
        parts = Path(member.name).parts
        skipped = {"logs", "curves", "__pycache__"} & set(parts)
        return None if skipped or (parts[:1] == (".snakemake",) and parts[1:2] not in KEPT) else member

    with tarfile.open(archive, "w:xz") as tar:
        tar.add(".", filter=wanted)


KEPT = [(), ("metadata",)]

if __name__ == "__main__":
    output = Path(sys.argv[1]).absolute()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        record(output)
