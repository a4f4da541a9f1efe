"""transformers is the oracle: each family gives its log-probabilities and its greedy translations."""

import json
import shutil

import numpy as np
import pytest
import torch
import transformers

from docmt import Translator
from docmt.checkpoints.backbones import fetch_backbone
from docmt.cli.main import main
from docmt.decoding.documents import translate_ids
from docmt.decoding.settings import Search
from docmt.models.folder import TrainedModel
from docmt.text.symbols import UNK
from tests.tiny_checkpoints import BUILDERS, PROMPT, SOURCES, TARGETS, Checkpoint
from tests.tiny_task import on_backbone, toy_run, train_toy

EN_DE = {"source_language": "en", "target_language": "de"}
every_family = pytest.mark.parametrize("family", BUILDERS)


class Oracle:
    def __init__(self, folder, told):
        self.told, self.tokenizer = told, told.tokenizer.from_pretrained(folder, **told.languages)
        self.model, report = told.model.from_pretrained(folder, output_loading_info=True)
        assert not report["missing_keys"] and not report["unexpected_keys"]
        number = self.tokenizer.convert_tokens_to_ids
        self.start = [number(told.start) if told.start else self.model.config.decoder_start_token_id]
        self.tag = [number(told.tag)] if told.tag else []

    def read(self, source):
        return self.tokenizer(self.told.prompt + source, return_tensors="pt").input_ids

    @torch.no_grad()
    def token_scores(self, source, target):
        labels = self.tokenizer(text_target=target).input_ids
        labels = labels[: labels.index(self.tokenizer.eos_token_id) + 1]
        logits = self.model(self.read(source), decoder_input_ids=torch.tensor([self.start + labels[:-1]])).logits[0]
        return logits.log_softmax(-1)[range(len(labels)), labels].numpy()

    def greedy(self, source, limit):
        """Like docmt, it never writes padding or an empty sentence."""
        given, banned = self.start + self.tag, [self.tokenizer.pad_token_id]
        options = {"min_new_tokens": 1, "max_new_tokens": limit, "suppress_tokens": banned, "forced_eos_token_id": None}
        options |= {"decoder_start_token_id": self.start[0], "use_cache": False}
        output = self.model.generate(self.read(source), decoder_input_ids=torch.tensor([given]), num_beams=1, **options)
        return [token for token in output[0, len(given) :].tolist() if token != self.tokenizer.eos_token_id]


def assert_same(trained, oracle, sources=SOURCES, targets=TARGETS):
    expected = [oracle.token_scores(*pair).sum() for pair in zip(sources, targets, strict=True)]
    scores = Translator(trained).score([[s] for s in sources], [[t] for t in targets])
    np.testing.assert_allclose(np.concatenate(scores), expected, atol=1e-3)
    documents = [[trained.source_text.encode(source)] for source in sources]
    outputs = translate_ids(trained.model, documents, Search(beam=1, precision="fp32"))
    for source, [ids], [output] in zip(sources, documents, outputs, strict=True):
        assert [trained.target_text.rows[token] for token in output] == oracle.greedy(source, 2 * len(ids) + 10)


def fetched(folder, output):
    fetch_backbone(str(folder), "en", "de", output)
    return TrainedModel.load(output, torch.device("cpu"))


@every_family
def test_a_family_computes_what_the_library_does_before_and_after_fine_tuning_and_export(
    family, tiny_checkpoint, tmp_path
):
    folder, told = tiny_checkpoint(family)
    untouched = fetched(folder, tmp_path / "backbone")
    assert_same(untouched, Oracle(folder, told))

    run = toy_run("transformer", updates=3, optimizer="adam")
    tuned = train_toy(run, on_backbone(tmp_path / "backbone", tmp_path / "ids"), tmp_path / "tuned")
    assert main(["export", str(tuned), "--output", str(tmp_path / "exported")]) == 0
    trained = TrainedModel.load(tuned, torch.device("cpu"))
    assert not torch.equal(trained.model.target_embedding.weight, untouched.model.target_embedding.weight)
    assert_same(trained, Oracle(tmp_path / "exported", told))
    again = Translator.load(tmp_path / "exported").score([SOURCES], [TARGETS])
    np.testing.assert_allclose(again, Translator(trained).score([SOURCES], [TARGETS]), atol=1e-3)


@pytest.mark.parametrize("name", ["google-t5/t5-small", "google/flan-t5-small"])
def test_real_weights_before_and_after_export(name, real_checkpoint, tmp_path):
    told = Checkpoint(transformers.T5Tokenizer, transformers.T5ForConditionalGeneration, PROMPT)
    text = (
        ["I bought a lamp, and it's bright.", "Prices rose by 3.5%."],
        ["Ich kaufte eine Lampe.", "Die Preise stiegen."],
    )
    trained = fetched(real_checkpoint(name), tmp_path / "model")
    assert_same(trained, Oracle(real_checkpoint(name), told), *text)
    assert main(["export", str(tmp_path / "model"), "--output", str(tmp_path / "exported")]) == 0
    assert_same(trained, Oracle(tmp_path / "exported", told), *text)
    shutil.rmtree(tmp_path)  # half a gigabyte


@every_family
def test_concat_reads_a_window_as_the_library_reads_one_text(family, tiny_checkpoint, tmp_path):
    folder, told = tiny_checkpoint(family)
    fetched(folder, tmp_path / "backbone")
    run = toy_run("concat", updates=0).model_copy(update={"options": {"sentences": 1}})
    model = train_toy(run, on_backbone(tmp_path / "backbone", tmp_path / "ids"), tmp_path / "concat")
    assert main(["export", str(model), "--output", str(tmp_path / "exported")]) == 0
    translator, oracle = Translator.load(model), Oracle(tmp_path / "exported", told)
    window = oracle.token_scores(" ".join(SOURCES[1:]), " ".join(TARGETS[1:]))
    own = len(oracle.token_scores(SOURCES[2], TARGETS[2])) - len(oracle.tag)
    expected = window[-own:].sum() + window[: len(oracle.tag)].sum()
    assert translator.score([SOURCES], [TARGETS])[0][2] == pytest.approx(expected, abs=1e-3)


@every_family
def test_text_comes_back_and_never_spells_a_symbol(family, tiny_checkpoint, tmp_path):
    trained = fetched(tiny_checkpoint(family)[0], tmp_path / "model")
    assert [trained.target_text.decode(ids) for ids in trained.target_text.encode_many(TARGETS)] == TARGETS
    text = trained.source_text
    ids = text.encode("it </s> <pad> <extra_id_0> >>deu<< __de__ deu_Latn de_DE")
    symbols = {*text.vocabulary.reserved, text.vocabulary.eos, text.vocabulary.pad}
    assert not symbols & {text.rows[token] for token in ids if token != UNK}
    assert text.encode(" \u200b") == []


def test_weights_in_shards_or_in_a_pickle_give_the_same_model(tiny_checkpoint, tmp_path):
    folder, told = tiny_checkpoint("marian")
    expected, model = Translator.load(folder, **EN_DE).score([SOURCES], [TARGETS]), told.model.from_pretrained(folder)
    for name in ("shards", "pickle"):
        shutil.copytree(folder, tmp_path / name, ignore=shutil.ignore_patterns("*.safetensors"))
    model.save_pretrained(tmp_path / "shards", max_shard_size="10KB")
    assert len(json.loads((tmp_path / "shards/model.safetensors.index.json").read_text())["weight_map"]) > 1
    torch.save(model.state_dict(), tmp_path / "pickle/pytorch_model.bin")
    for name in ("shards", "pickle"):
        assert Translator.load(tmp_path / name, **EN_DE).score([SOURCES], [TARGETS]) == expected
