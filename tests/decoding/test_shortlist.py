import numpy as np
import pytest
import torch

from docmt import Translator
from docmt.decoding import shortlist
from docmt.decoding.output import FREE, OutputLayer
from docmt.nn.fast.inference_weights import InferenceWeights
from docmt.nn.rows import Rows
from tests.tiny_checkpoints import SOURCES
from tests.tiny_models import build

EN_DE = {"source_language": "en", "target_language": "de"}


@pytest.fixture
def layers(monkeypatch):
    """A shortlist of 8 among 2,000 tokens, the full layer, and states that lie near a plane, as real ones do."""
    monkeypatch.setattr(shortlist, "SHORTLIST", 8)
    model, weights = build("transformer").float().requires_grad_(False), InferenceWeights("fp32")
    model.target_embedding.weight.data = torch.randn(2000, 16)
    states = torch.randn(300, 4) @ torch.randn(4, 16) + 0.02 * torch.randn(300, 16)
    source = Rows.pack([[np.array([1500, 9])], [np.array([9])]], model.device)
    guesser = shortlist.fit_narrow_layer(model, weights, states[:200])
    return shortlist.Shortlist(model, weights, guesser, source), OutputLayer(model, weights), states[200:]


def test_the_likeliest_tokens_are_found_and_keep_their_odds(layers):
    *both, states = layers
    found, exact = (layer(states, 3, np.zeros(100, int), np.full(100, FREE)) for layer in both)
    assert torch.equal(found.tokens, exact.tokens)
    torch.testing.assert_close(found.log_p.diff(), exact.log_p.diff(), atol=1e-4, rtol=0)


def test_a_token_of_the_source_is_found_where_guessing_fails_and_any_token_can_be_forced(layers):
    short, full, states = layers
    plane = torch.linalg.svd(torch.cat([states, short._guesser.narrow.T])).Vh[-6:]  # what the narrow layer cannot see
    full.layer.table[1500] = 30 * plane[-1]
    found = short(plane[-1].expand(3, -1), 2, np.array([0, 1, 1]), np.array([FREE, FREE, 77]))
    assert found.tokens[0, 0] == 1500 and 1500 not in found.tokens[1]
    assert found.tokens[2, 0] == 77 and found.log_p[2].isfinite().tolist() == [True, False]


@pytest.mark.parametrize(("family", "context"), [("t5", 0), ("nllb", 1)])
def test_a_shortlist_of_everything_changes_nothing(family, context, tiny_checkpoint, monkeypatch):
    translator, options = Translator.load(tiny_checkpoint(family)[0], **EN_DE), {"fast": True, "precision": "fp32"}
    expected = translator.translate([SOURCES[:3]], beam=1, context=context, **options)
    fits, fit = [], shortlist.fit_narrow_layer
    monkeypatch.setattr(shortlist, "fit_narrow_layer", lambda *given: fits.append(1) or fit(*given))
    monkeypatch.setattr(shortlist, "SMALLEST_TABLE", 0)
    monkeypatch.setattr(shortlist, "SHORTLIST", 10_000)
    assert [translator.translate([SOURCES[:3]], beam=1, context=context, **options) for _ in "ab"] == [expected] * 2
    assert len(fits) == 1


def test_a_real_translator_keeps_rare_names_and_glossary_terms(real_checkpoint, tmp_path):
    translator = Translator.load(real_checkpoint("google-t5/t5-small"), **EN_DE)
    (tmp_path / "terms.csv").write_text("en,de\nwidget,Zwirbelknauf\n")
    document = ["Mrs Okonkwo met Mr Szczepanski in Ouagadougou.", "The widget is broken."]
    [[names, term]] = translator.translate([document], fast=True, glossary=tmp_path / "terms.csv")
    assert all(name in names for name in ("Okonkwo", "Szczepanski", "Ouagadougou")) and "Zwirbelknauf" in term
