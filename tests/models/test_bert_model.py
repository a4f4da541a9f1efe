import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from transformers import BertConfig, BertForMaskedLM, BertTokenizer

from docmt.corpus.store import TokenStore
from docmt.errors import DocmtError
from docmt.models.bert import ARCHITECTURE, context_part, frame, reversed_positions
from docmt.nn.fast.bert import bert_states
from docmt.nn.rows import Spans
from docmt.training.transfer import Origin
from tests.tiny_models import BERT, SWITCHES, VOCABULARY, batch_of, build, documents, edited, same, states

CLS, SEP, MASK = BERT["cls"], BERT["sep"], BERT["mask"]


def test_the_worked_position_example():
    row = frame(np.array([10, 11, 12, 13]), np.array([20, 21, 22]), 512, CLS, SEP)
    assert row.tolist() == [CLS, 10, 11, 12, 13, SEP, 20, 21, 22, SEP]
    assert context_part(row, SEP).tolist() == [0, 1, 1, 1, 1, 1, 0, 0, 0, 0]
    assert reversed_positions(context_part(row, SEP)).tolist() == [0, 5, 6, 7, 8, 9, 1, 2, 3, 4]


@given(st.integers(0, 700), st.integers(0, 600) | st.integers(507, 512))
def test_the_input_keeps_the_newest_context_that_fits_in_512(context_length, length):
    context, sentence = np.arange(1000, 1000 + context_length), np.arange(5000, 5000 + length)
    row = frame(context, sentence, 512, CLS, SEP)
    kept = min(context_length, max(0, 509 - length))
    part = context_part(row, SEP)
    assert len(row) <= 512
    assert row[part].tolist() == ([*context[context_length - kept :], SEP] if kept else [])
    assert row[~part].tolist() == [CLS, *sentence[:510], SEP]


def test_context_comes_from_the_whole_document_and_no_other():
    model, store = build("bert", {"context": "document"}), TokenStore.of([[[9]], [[7]] * 40 + [[8]]])
    assert model.source_row(store, 1).tolist() == [CLS, 7, SEP]
    assert model.source_row(store, 41).tolist() == [CLS, *[7] * 40, SEP, 8, SEP]


@pytest.fixture
def checkpoint(tmp_path):
    torch.manual_seed(1)
    library = BertForMaskedLM(BertConfig(**{key: BERT[key] for key in ARCHITECTURE if key in BERT}))
    library.save_pretrained(tmp_path)
    return library.double().eval()


def test_with_the_switches_on_the_input_is_the_librarys_own_pair(checkpoint, tmp_path):
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *(f"w{index}" for index in range(5, VOCABULARY))]
    tokenizer = BertTokenizer(vocab={word: index for index, word in enumerate(words)})
    model = build("bert", {"context": "document", "layers": "all", **SWITCHES})
    assert not [name for name in Origin("encoder", tmp_path).load(model).new if name.startswith("bert.")]
    expected = checkpoint.bert(**tokenizer("w20 w21 w22", "w10 w11 w12 w13", return_tensors="pt")).last_hidden_state
    source = batch_of(model, [[[10, 11], [12, 13], [20, 21, 22]]], [[[7]] * 3]).source
    assert same(model.encode(source)["source"].select(np.array([2])).states, expected[0, :5])


def test_half_the_layers_are_the_bottom_ones_and_too_many_are_refused(checkpoint, tmp_path):
    model = build("bert", {"mlm": True})
    transfer = Origin("encoder", tmp_path).load(model)
    assert model.size.encoder_layers == 1
    assert "cls.predictions.transform.dense.weight" in transfer.loaded
    assert same(model.bert.encoder.layer[0].output.dense.weight, checkpoint.bert.encoder.layer[0].output.dense.weight)
    with pytest.raises(DocmtError, match="layers is 3, but the BERT checkpoint has only 2"):
        build("bert", {"layers": 3})


@pytest.mark.parametrize("mask", [True, False])
def test_the_context_mask_hides_the_contexts_states_but_not_its_effect(mask):
    model = build("bert", {"context": "previous", "segments": True, "context_mask": mask})
    [source], targets = documents([2], 1), documents([2], 2)
    plain = states(model, [source], targets)[1]
    assert not same(states(model, [edited(source, 0)], targets)[1], plain)

    rows = batch_of(model, [source], targets).source
    row = rows.on_host()[1]
    is_context = torch.from_numpy(context_part(row, SEP))
    everything = model.bert(input_ids=torch.tensor(row)[None], token_type_ids=is_context[None].long())[0][0]
    memory = model.encode(rows)["source"].select(np.array([1])).states
    assert same(memory, everything[~is_context] if mask else everything)


@pytest.mark.parametrize("kept", [10**9, 100])
def test_packed_and_recomputed_states_equal_the_librarys_with_their_gradients(kept, monkeypatch):
    monkeypatch.setattr("docmt.nn.fast.bert.KEPT_ACTIVATIONS", kept)
    bert, rng = build("bert", {"layers": "all"}).bert, np.random.default_rng(0)
    rows, ids = Spans.packed(np.array([4, 2, 6])), rng.integers([[VOCABULARY], [2], [9]], size=(3, 12))
    wanted = np.arange(12) % 3 != 1
    plain = [
        bert(input_ids=part[:1], token_type_ids=part[1:2], position_ids=part[2:], attention_mask=part[:1] >= 0)[0][0]
        for part in torch.from_numpy(ids).split([4, 2, 6], 1)
    ]
    results, weights = (bert_states(bert, ids, rows, wanted), torch.cat(plain)[wanted]), torch.randn(8, 16)
    torch.testing.assert_close(*results)
    torch.testing.assert_close(*(torch.autograd.grad((x * weights).sum(), list(bert.parameters())) for x in results))


def test_mlm_chooses_16_per_cent_up_to_20_and_corrupts_80_10_10():
    model, rng = build("bert", {"mlm": True}), np.random.default_rng(0)

    def masked(length):
        return model.mask_pieces(frame(np.full(length // 2, 7), np.full(length - length // 2, 7), 512, CLS, SEP), rng)

    assert [len(masked(length)[1]) for length in (0, 1, 50, 100, 400)] == [0, 1, 8, 16, 20]
    outcomes = [masked(100) for _ in range(500)]
    chosen = np.concatenate([noisy[index] for noisy, index in outcomes])
    assert all(np.isin(noisy, [CLS, SEP]).sum() == 3 for noisy, _ in outcomes)
    assert (chosen == MASK).mean() == pytest.approx(0.8, abs=0.015)
    assert (chosen == 7).mean() == pytest.approx(0.1, abs=0.015)
