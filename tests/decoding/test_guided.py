import math

import pytest
import torch

from docmt import DocmtError, Translator
from docmt.decoding import guided
from docmt.models.base import Candidates
from docmt.text.symbols import EOS
from tests.tiny_checkpoints import SOURCES
from tests.tiny_task import toy_run, train_toy

EN_DE = {"source_language": "en", "target_language": "de"}


def distribution(**shares):
    return torch.tensor([[shares.get("eos" if i == EOS else f"t{i}", 0.0) for i in range(10)]]).log()


def test_the_window_chooses_among_plausible_tokens_and_cannot_stop_or_repeat():
    def guide(alone, windowed):
        log_p, tokens = alone.topk(10)
        found = guided.guide(Candidates(tokens, log_p), windowed.gather(1, tokens[:, :8]))
        return alone.scatter(1, *found)

    alone = distribution(eos=0.1, t6=0.7, t7=0.199, t8=0.001)
    found = guide(alone, distribution(eos=0.5, t6=0.001, t7=0.099, t8=0.4))
    assert found.argmax() == 7
    assert found[0, EOS] == alone[0, EOS] and found[0, 8] == alone[0, 8]
    assert found.exp().sum() == pytest.approx(1)
    ending = distribution(eos=0.999, t6=0.001)
    assert torch.equal(guide(ending, distribution(eos=0.001, t6=0.999)), ending)
    assert not math.isnan(found.sum())


@pytest.mark.parametrize("family", ["t5", "nllb"])
def test_context_changes_later_sentences_alone_and_ignores_batching(family, tiny_checkpoint, monkeypatch):
    translator = Translator.load(tiny_checkpoint(family)[0], **EN_DE)
    documents = [[*SOURCES[:2], "", "take it", "keep blue"], ["keep red", "it"]]
    plain, found = (translator.translate(documents, beam=2, context=n) for n in (0, 2))
    assert [[bool(s) for s in document] for document in found] == [[bool(s) for s in d] for d in documents]
    assert [document[0] for document in found] == [document[0] for document in plain]
    assert found != plain
    assert found == [translator.translate([document], beam=2, context=2)[0] for document in documents]
    monkeypatch.setattr(guided, "TRUST", 0.0)
    assert translator.translate(documents, beam=2, context=2) == plain


def test_a_real_translator_gets_the_pronoun_from_its_own_earlier_translation(real_checkpoint):
    translator = Translator.load(real_checkpoint("google-t5/t5-small"), **EN_DE)
    document = [["The Commission has published a directive.", "It contains ten articles."]]
    assert translator.translate(document, beam=2)[0][1].startswith(("Es ", "Er "))
    assert translator.translate(document, beam=2, context=1)[0][1].startswith("Sie ")


def test_a_context_model_is_not_guided(toy_task, tmp_path):
    translator = Translator.load(train_toy(toy_run("han", updates=1), toy_task, tmp_path / "model"))
    with pytest.raises(DocmtError, match="for sentence models"):
        translator.translate([["keep it"]], context=1)
