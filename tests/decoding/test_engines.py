"""Other ways to run a search than our own in fp32: int8 products, and CTranslate2."""

import sys

import numpy as np
import pytest
import torch

from docmt import Translator
from docmt.cli.main import main
from docmt.decoding import batches
from docmt.decoding.documents import translate_ids
from docmt.decoding.settings import Search
from docmt.errors import DocmtError
from docmt.nn.fast import processor
from docmt.nn.fast.inference_weights import inference
from tests.tiny_checkpoints import BUILDERS, SOURCES
from tests.tiny_models import DEFAULTS, build, documents, variant

needs_int8 = pytest.mark.skipif("avx2" not in processor.features(), reason="int8 needs an x86 processor")
LANGUAGES = {"source_language": "en", "target_language": "de"}


def greedy(model, sources, given=(), **settings):
    return translate_ids(model, sources, Search(beam=1, **{"precision": "fp32", **settings}), given)


@pytest.mark.parametrize("family", BUILDERS)
def test_ctranslate2_gives_a_published_familys_greedy_translations(family, tiny_checkpoint):
    pytest.importorskip("ctranslate2")
    translator = Translator.load(tiny_checkpoint(family)[0], "cpu", **LANGUAGES)
    text = [[*SOURCES, ""], []]
    assert translator.translate(text, beam=1, engine="ctranslate2") == translator.translate(text, beam=1)


@pytest.mark.parametrize("norm", ["pre", "post"])
def test_ctranslate2_follows_the_weights_and_keeps_given_translations(norm):
    pytest.importorskip("ctranslate2")
    model, sources, given = build("transformer", size={"norm": norm}).float(), documents([3, 2]), [[[7, 8]], []]
    before = greedy(model, sources, given, engine="ctranslate2", batch_sentences=2)
    assert before == greedy(model, sources, given)
    with torch.no_grad():
        model.target_embedding.weight.copy_(model.target_embedding.weight.roll(1, 0))
    assert before != greedy(model, sources, given, engine="ctranslate2") == greedy(model, sources, given)


@pytest.mark.parametrize(
    ("name", "precision", "message"),
    [
        ("han", "fp32", "only a `transformer`"),
        ("transformer-pre", "fp32", "rotary"),
        ("transformer", "bf16", "fp32 or int8"),
        ("transformer", "fp32", "pip install ctranslate2"),
    ],
)
def test_what_ctranslate2_cannot_run_is_explained(name, precision, message, monkeypatch):
    monkeypatch.setitem(sys.modules, "ctranslate2", None)
    with pytest.raises(DocmtError, match=message):
        greedy(variant(name).float(), documents([1]), engine="ctranslate2", precision=precision)


@needs_int8
@pytest.mark.parametrize("name", DEFAULTS)
def test_every_model_in_int8_mostly_begins_as_in_fp32(name):
    model, sources = variant(name).float(), documents([2] * 8, longest=2)
    exact, rounded = (
        [ids[0] for each in greedy(model, sources, precision=p) for ids in each] for p in ("fp32", "int8")
    )
    assert np.mean(np.equal(exact, rounded)) >= 0.8


def test_ctranslate2_leaves_torch_its_threads():
    pytest.importorskip("ctranslate2")
    before = torch.get_num_threads()
    torch.set_num_threads(2)
    try:
        greedy(build("transformer", size={"rotary": False}).float(), documents([1]), engine="ctranslate2")
        assert torch.get_num_threads() == 2
    finally:
        torch.set_num_threads(before)


@needs_int8
@pytest.mark.parametrize(
    ("flags", "precision"), [([], "fp32"), (["--fast"], "int8"), (["--fast", "--precision=fp32"], "fp32")]
)
def test_fast_chooses_int8_unless_a_precision_is_given(flags, precision, tiny_checkpoint, tmp_path, monkeypatch):
    used, model = [], str(tiny_checkpoint("t5")[0])
    monkeypatch.setattr(batches, "inference", lambda network, name: used.append(name) or inference(network, name))
    (tmp_path / "in.txt").write_text("keep it\n")
    assert (
        main(["translate", model, str(tmp_path / "in.txt"), "--source-language=en", "--target-language=de", *flags])
        == 0
    )
    assert set(used) == {precision}
