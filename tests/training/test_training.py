import json
import math
from dataclasses import replace
from threading import get_ident

import pytest
import torch

from docmt import Translator
from docmt.errors import DocmtError
from docmt.evaluation.gain import context_gains
from docmt.models.folder import WEIGHTS, TrainedModel, read_tensors
from docmt.text.symbols import SPECIAL_COUNT
from docmt.training.data.prefetch import Prefetcher
from docmt.training.job import build_model, frozen_names, load_weights
from docmt.training.transfer import Origin, copy_matching
from tests.tiny_models import batch_of, build, documents, same, variant
from tests.tiny_task import learning_run, toy_documents, toy_run, train_toy


def record(folder, name="run.json"):
    return json.loads((folder / name).read_text())


def metrics(folder):
    return [json.loads(line) for line in (folder / "metrics.jsonl").read_text().splitlines()]


@pytest.mark.parametrize("name", ["transformer", "pgc4nmt", "doct", "han", "san", "mcn", "concat", "gtransformer"])
def test_context_models_learn_an_answer_in_the_previous_sentence_and_lose_it_in_another_document(
    name, toy_task, tmp_path
):
    run = learning_run(name)
    trained = TrainedModel.load(train_toy(run, toy_task, tmp_path / "model"), torch.device("cpu"))
    sources, targets = toy_documents(24, 7)
    correct = [a == b for a, b in zip(Translator(trained).translate(sources, beam=2), targets, strict=True)]
    source_ids = [[trained.source_text.encode(sentence) for sentence in document] for document in sources]
    target_ids = [[trained.target_text.encode(sentence) for sentence in document] for document in targets]
    found = context_gains(trained.model, source_ids, target_ids, 100)
    gains = [found[name][0] for name in ("gain_alone", "gain_swapped")]
    if name == "transformer":
        assert sum(correct) <= 12 and max(map(abs, gains)) < 1e-4
    else:
        assert all(correct) and min(gains) > 0.05


def test_the_gate_share_is_the_weight_of_the_context():
    model, text = build("pgc4nmt"), documents([2, 2])
    torch.nn.init.zeros_(model.gate.weigh.weight)
    torch.nn.init.constant_(model.gate.weigh.bias, math.log(3))  # the sentence gets 3/4
    assert context_gains(model, text, text, 2)["gate_share"] == (pytest.approx(0.25), 4)
    assert "gate_share" not in context_gains(build("transformer"), text, text, 2)


def test_prefetching_in_a_thread_changes_no_weight(toy_task, tmp_path, monkeypatch):
    run, threads, make = toy_run(accumulate=2), set(), Prefetcher._make
    plain = read_tensors(train_toy(run, toy_task, tmp_path / "plain") / WEIGHTS)
    monkeypatch.setattr("docmt.training.data.prefetch.AHEAD_ON", ("cpu",))
    monkeypatch.setattr(Prefetcher, "_make", lambda *arguments: threads.add(get_ident()) or make(*arguments))
    ahead = read_tensors(train_toy(run, toy_task, tmp_path / "ahead") / WEIGHTS)
    assert threads - {get_ident()}
    torch.testing.assert_close(ahead, plain, rtol=0, atol=0)


def test_pretraining_reports_three_losses(toy_pgc):
    assert {"dev_loss_gap", "dev_loss_beside_gap", "dev_loss_other"} < metrics(toy_pgc)[-1].keys()


@pytest.mark.parametrize("name", ["pgc4nmt", "mcn"])
def test_a_loaded_model_reproduces_the_checkpoints_encoders(name):
    def encoder_states(model):
        found = []
        for stack in (model.encoder, model.context_encoder):
            stack.register_forward_hook(lambda module, inputs, output: found.append(output))
        model(batch_of(model, documents([4, 2], 1), documents([4, 2], 2)))
        return torch.cat(found)

    checkpoint, model = variant("pgc4nmt"), variant(name, randomise=False, seed=1)
    copy_matching(model, dict(checkpoint.named_parameters()), "pgc", model.pgc_parts)
    assert same(encoder_states(model), encoder_states(checkpoint))


@pytest.mark.parametrize(
    ("name", "loaded", "unused_roles"),
    [
        ("transformer", {"source_embedding", "encoder"}, {"own", "document", "ffn"}),
        ("pgc4nmt", {"source_embedding", "encoder", "context_encoder", "gate"}, set()),
        ("mcn", {"source_embedding", "encoder", "context_encoder", "gate"}, set()),
        *((name, {"source_embedding", "encoder", "context_encoder"}, {"document"}) for name in ("doct", "han", "san")),
    ],
)
def test_what_each_model_takes_from_pgc(name, loaded, unused_roles, toy_task, toy_pgc):
    subject = build_model(toy_run(name), toy_task, seed=1)
    transfer = Origin("pgc", toy_pgc).load(subject.model, subject.source_text)
    assert {key.split(".")[0] for key in transfer.loaded} == loaded
    assert {key.split(".")[3] for key in transfer.unused if key.startswith("context_encoder")} == unused_roles


def test_the_pretrained_decoder_brings_the_pieces_that_both_languages_have(toy_task, toy_pgc):
    subject, pretrained = build_model(toy_run(), toy_task, seed=1), read_tensors(toy_pgc / WEIGHTS)
    fresh = subject.model.target_embedding.weight.detach().clone()
    transfers = load_weights(subject, replace(toy_task, pretrained=toy_pgc), decoder=True)
    weights = dict(subject.model.named_parameters())
    assert all(torch.equal(weights[key], pretrained[key]) for key in weights if key.startswith("decoder."))
    assert not any(key.startswith("decoder.") for key in frozen_names(transfers, "pgc"))
    english, german = (text.pieces(range(len(text))) for text in (subject.source_text, subject.target_text))
    assert set(german) - set(english) and set(german[SPECIAL_COUNT:]) & set(english)
    for row, piece in enumerate(german):
        expected = pretrained["target_embedding.weight"][english.index(piece)] if piece in english else fresh[row]
        assert torch.equal(weights["target_embedding.weight"][row], expected)


def test_an_unsuitable_checkpoint_is_refused(toy_task, toy_pgc):
    subject = build_model(toy_run(size={"norm": "pre"}), toy_task, seed=1)
    with pytest.raises(DocmtError, match="has norm post, but the model to train has pre"):
        Origin("pgc", toy_pgc).load(subject.model, subject.source_text)
    with pytest.raises(DocmtError, match="another source vocabulary"):
        Origin("pgc", toy_pgc).load(subject.model, subject.target_text)
    with pytest.raises(DocmtError, match="no weights"):
        copy_matching(build("transformer"), {"other": torch.zeros(1)}, "pgc")


@pytest.mark.parametrize("name", ["pgc4nmt", "doct"])
@pytest.mark.parametrize("frozen_share", [1, 0.5])
def test_stage_1_leaves_loaded_weights_alone_and_stage_2_trains_them(name, frozen_share, toy_task, toy_pgc, tmp_path):
    run = toy_run(name, frozen_share=frozen_share, validate_every=100, weight_decay=0.01)
    folder = train_toy(run, replace(toy_task, pretrained=toy_pgc), tmp_path / "model")
    [transfer] = record(folder, "transfer.json")["steps"]
    start = dict(build_model(run, toy_task, seed=1).model.named_parameters())
    start |= {key: value for key, value in read_tensors(toy_pgc / WEIGHTS).items() if key in transfer["loaded"]}
    unchanged = {key for key, value in read_tensors(folder / WEIGHTS).items() if torch.equal(value, start[key])}
    frozen = {key for key in transfer["loaded"] if not key.startswith("gate.")}
    assert unchanged == (frozen if frozen_share == 1 else set())
    assert [line["stage"] for line in metrics(folder)] == ([1] if frozen_share == 1 else [1, 2])


def test_a_context_model_starts_from_the_sentence_model(toy_task, tmp_path):
    sentence = train_toy(toy_run("transformer"), toy_task, tmp_path / "sentence")
    run = toy_run("gtransformer", freeze="loaded", frozen_share=1)
    weights = read_tensors(train_toy(run, replace(toy_task, start_from=sentence), tmp_path / "model") / WEIGHTS)
    assert all(torch.equal(weights[key], value) for key, value in read_tensors(sentence / WEIGHTS).items())


def test_a_stalled_run_stops_early(toy_task, tmp_path):
    run = toy_run(updates=100, validate_every=2, patience=2, learning_rate=1e-30, muon_rate=1e-30)
    assert record(train_toy(run, toy_task, tmp_path / "model"))["updates"] == 6


def test_a_diverged_run_ends_early_and_so_do_those_that_start_from_it(toy_task, tmp_path):
    folder = train_toy(toy_run(learning_rate=1e30, muon_rate=1e30), toy_task, tmp_path / "model")
    assert record(folder)["status"] == "diverged" and record(folder)["updates"] < 12
    with pytest.raises(DocmtError, match="diverged"):
        Translator.load(folder)
    later = train_toy(toy_run(), replace(toy_task, start_from=folder), tmp_path / "later")
    assert record(later)["status"] == "diverged"


def test_a_folder_of_the_users_is_never_replaced(toy_task, tmp_path):
    (tmp_path / "thesis.tex").write_text("precious")
    with pytest.raises(DocmtError, match="not this command's output"):
        train_toy(toy_run(), toy_task, tmp_path)
    assert (tmp_path / "thesis.tex").exists()
