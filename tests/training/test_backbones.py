"""Context models on top of a sentence model, whether docmt's own or a published one."""

import json
from dataclasses import replace

import numpy as np
import pytest
import torch

from docmt import DocmtError, Translator
from docmt.checkpoints.backbones import fetch_backbone
from docmt.corpus.store import TokenStore
from docmt.decoding.batches import search_units
from docmt.decoding.scoring import score_documents, score_tokens
from docmt.decoding.settings import Search
from docmt.models.batches import units_of
from docmt.models.folder import WEIGHTS, TrainedModel, read_tensors
from docmt.nn.widening import Widening
from docmt.training.start import build_model, load_weights
from tests.tiny_checkpoints import BUILDERS, SOURCES, TARGETS
from tests.tiny_task import learning_run, on_backbone, toy_documents, toy_run, train_toy

SIX = ["doct", "han", "san", "mcn", "pgc4nmt", "gtransformer"]
ADDING = {"context_merge": "widen", "context_input": "encoder", "context_layers": 1, "dropout": 0}


@pytest.fixture(scope="module")
def backbone(tiny_checkpoint, toy_task, tmp_path_factory):
    """A family's name, or `docmt` -> the toy task on such a backbone."""
    root = tmp_path_factory.mktemp("backbones")

    def inputs(family):
        if not (folder := root / family).exists():
            own = family == "docmt" and train_toy(learning_run("transformer"), toy_task, root / "sentence")
            fetch_backbone(str(own or tiny_checkpoint(family)[0]), "en", "de", folder)
            on_backbone(folder, root / f"{family}-ids")
        return replace(toy_task, ids=root / f"{family}-ids", source_text=None, target_text=None, backbone=folder)

    return inputs


def started(name, inputs, options=None, **size):
    subject = build_model(toy_run(name, size=ADDING | size).model_copy(update={"options": options or {}}), inputs, 1)
    load_weights(subject, inputs, decoder=False)
    subject.model.eval()
    return subject


@pytest.mark.parametrize("family", ["docmt", *BUILDERS])
@pytest.mark.parametrize("name", SIX)
def test_a_context_model_starts_as_its_sentence_model(name, family, backbone):
    expected = Translator.load(backbone(family).backbone).score([SOURCES], [TARGETS])
    forms = [{"form": "original"}] if name in SIX[:4] else []
    sizes = [{}, {"context_input": "embeddings"}, {"context_merge": "add"}]
    for options, size in [*(({}, size) for size in sizes), *((form, {}) for form in forms)]:
        found = Translator(started(name, backbone(family), options, **size)).score([SOURCES], [TARGETS])
        np.testing.assert_allclose(found, expected, atol=1e-3)


@pytest.mark.parametrize("name", SIX)
def test_wider_attention_starts_as_a_copy_of_the_sentence_models(name, backbone):
    widenings = [part for part in started(name, backbone("t5")).model.modules() if isinstance(part, Widening)]
    assert widenings and all(torch.equal(part.wider.key.weight, part.function.key.weight) for part in widenings)


@pytest.mark.parametrize("name", SIX)
def test_the_papers_gates_start_elsewhere(name, backbone):
    expected = Translator.load(backbone("docmt").backbone).score([SOURCES], [TARGETS])
    found = Translator(started(name, backbone("docmt"), context_merge="gate")).score([SOURCES], [TARGETS])
    assert np.abs(np.subtract(found, expected)).max() > 0.1


@pytest.mark.parametrize("name", SIX)
def test_it_then_learns_to_read_its_context_with_the_sentence_model_frozen(name, backbone, tmp_path):
    sources, targets = toy_documents(24, 7)
    size = ADDING | {"context_merge": "add"}  # so that the model's own path has to do it
    run = toy_run(name, size=size, updates=80, validate_every=80, batch_tokens=96, freeze="loaded", frozen_share=1)
    model = train_toy(run, backbone("docmt"), tmp_path / "model")
    assert Translator.load(backbone("docmt").backbone).translate(sources, beam=2) != targets
    assert Translator.load(model).translate(sources, beam=2) == targets


@pytest.mark.parametrize("family", ["flan-t5", "marian", "m2m100", "mbart"])
@pytest.mark.parametrize("name", [*SIX, "concat", "concat-symbols"])
def test_search_and_teacher_forcing_agree_on_a_published_network(name, family, backbone):
    subject = started(name.partition("-")[0], backbone(family), {"join": "symbols"} if "-" in name else {})
    model, sources = subject.model.double(), [subject.source_text.encode_many(["keep it", "it", "take"])]
    for key, parameter in model.named_parameters():
        if "project" in key or ".share." in key:
            torch.nn.init.normal_(parameter, std=0.3)
    store = TokenStore.of(sources)
    found = search_units(model, store, units_of(model, store), Search(beam=2, precision="fp32"), known={})
    forced = score_tokens(model, sources, [[found[index].tokens for index in range(3)]])
    tags = len(model.blueprint.target_frame.before)  # which the search is given
    np.testing.assert_allclose(
        [found[i].log_probability for i in range(3)], [s[tags:].sum() for s in forced], atol=1e-6
    )


def test_no_updates_keep_the_backbone_and_need_one(backbone, toy_task, tmp_path):
    model = train_toy(toy_run("transformer", updates=0), backbone("t5"), tmp_path / "model")
    torch.testing.assert_close(
        read_tensors(model / WEIGHTS), read_tensors(backbone("t5").backbone / WEIGHTS), rtol=0, atol=0
    )
    with pytest.raises(DocmtError, match="random weights"):
        train_toy(toy_run(updates=0), toy_task, tmp_path / "random")


def test_relative_rates_follow_each_tensors_scale_and_embeddings_can_stay(backbone, tmp_path):
    schedule = {"optimizer": "adam", "updates": 1, "learning_rate": 0.01, "relative_rate": True}
    run = toy_run("transformer", train_embeddings=False, **schedule)
    before = read_tensors(backbone("t5").backbone / WEIGHTS)
    for name, after in read_tensors(train_toy(run, backbone("t5"), tmp_path / "model") / WEIGHTS).items():
        step = 0 if name in ("target_embedding.weight", "output_bias") else 0.01  # Adam's first is the rate itself
        scale = float(before[name].square().mean().sqrt())
        assert float((after - before[name]).abs().max()) == pytest.approx(step * scale, rel=0.01)


@pytest.mark.parametrize("family", ["t5", "marian-separate", "docmt"])
def test_pretraining_on_a_backbone_gives_a_context_encoder_and_keeps_the_translations(family, backbone, tmp_path):
    inputs = backbone(family)
    pretrained = train_toy(
        toy_run(noise={}, size=ADDING, updates=4), replace(inputs, ids=inputs.ids / "mono"), tmp_path / "pgc"
    )
    subject, plain = started("pgc4nmt", replace(inputs, pretrained=pretrained)), started("pgc4nmt", inputs)
    assert Translator(subject).score([SOURCES], [TARGETS]) == Translator(plain).score([SOURCES], [TARGETS])
    pairs = zip(subject.model.context_encoder.parameters(), plain.model.context_encoder.parameters(), strict=True)
    assert sum(not torch.equal(*pair) for pair in pairs) > 10
    widened = subject.model.encoder.layers[0].own
    assert not torch.equal(widened.wider.key.weight, widened.function.key.weight)
    assert json.loads((pretrained / "run.json").read_text())["status"] == "finished"


def test_a_backbone_that_reads_context_comes_whole(toy_task, tmp_path):
    han = train_toy(toy_run("han", updates=2), toy_task, tmp_path / "han")
    subject = started("han", replace(toy_task, source_text=None, target_text=None, backbone=han))
    text = [[[7, 8], [9]]]
    original = TrainedModel.load(han, torch.device("cpu")).model
    np.testing.assert_allclose(score_documents(subject.model, text, text), score_documents(original, text, text))
