"""A published translator gets the tag, the frame and the output layer that its languages need."""

import json
import shutil

import pytest
import torch
import transformers
from safetensors.torch import load_file, save_file

from docmt import DocmtError, Translator
from docmt.checkpoints.backbones import fetch_backbone, open_model
from docmt.checkpoints.tags import choose_tag
from docmt.cli.main import main
from tests.tiny_checkpoints import SOURCES, TARGETS

CPU = torch.device("cpu")
MARIAN_CODES = "cmn cmn_Hans cmn_Hant yue_Hant hbs hbs_Cyrl srp_Cyrl srp_Latn hrv jpn jpn_Hira pob por nno nob ze_en"
TAGS = {
    "marian": [f">>{code}<<" for code in MARIAN_CODES.split()],
    "romance": [">>es<<", ">>es_MX<<", ">>fr<<", ">>fr_CA<<", ">>pt<<", ">>pt_BR<<", ">>pt_PT<<"],
    "nllb": [
        "aka_Latn",
        "twi_Latn",
        "arb_Arab",
        "arb_Latn",
        "arz_Arab",
        "kor_Hang",
        "pes_Arab",
        "prs_Arab",
        "srp_Cyrl",
    ],
    "m2m100": ["__zh__", "__no__", "__ns__", "__tl__"],
    "mbart": ["zh_CN", "ja_XX", "ar_AR", "pt_XX"],
}
CHOICES = {
    "marian": "zh:cmn_Hans zh-Hans:cmn_Hans zh-CN:cmn_Hans zh-TW:cmn_Hant zh-HK:cmn_Hant cmn:cmn yue:yue_Hant "
    "sr:srp_Cyrl sr-Latn:srp_Latn hr:hrv bs:hbs ja:jpn pt:por pt-BR:pob pt-PT:por no:nob nn:nno "
    "sr=hbs_Cyrl:hbs_Cyrl en=ze_en:ze_en pt=>>pob<<:pob",
    "romance": "es:es es-ES:es es-MX:es_MX fr-CA:fr_CA fr-FR:fr pt:pt pt-br:pt_BR pt-PT:pt_PT pt-AO:pt_PT",
    "nllb": "ak:aka_Latn tw:twi_Latn ar:arb_Arab ar-EG:arb_Arab arz:arz_Arab ko-KR:kor_Hang fa:pes_Arab "
    "fa-AF:prs_Arab sr:srp_Cyrl",
    "m2m100": "zh-CN:zh nb:no nso:ns fil:tl zh-TW=zh:zh",
    "mbart": "zh:zh_CN ja-JP:ja_XX ar:ar_AR pt-BR:pt_XX",
}


@pytest.mark.parametrize("family", TAGS)
def test_the_closest_tag_is_chosen(family):
    expected = dict(choice.split(":") for choice in CHOICES[family].split())
    assert {code: choose_tag(code, TAGS[family], "target").strip("<>_") for code in expected} == expected


@pytest.mark.parametrize(
    ("family", "code", "side", "message"),
    [
        ("nllb", "sr-Latn", "source", "has sr as srp_Cyrl, which is not the script of sr-Latn.* sr=srp_Cyrl"),
        ("mbart", "zh-TW", "target", "not the script of zh-TW"),
        ("m2m100", "zh-Hant", "target", "not the script of zh-Hant"),
        ("m2m100", "nn", "target", "has no language 'nn'"),
        ("marian", "pt=pt_BR", "target", "has no language 'pt=pt_BR'"),
    ],
)
def test_another_script_or_language_is_refused(family, code, side, message):
    with pytest.raises(DocmtError, match=message):
        choose_tag(code, TAGS[family], side)


def test_a_bare_tag_reads_any_script():
    assert choose_tag("zh-TW", TAGS["m2m100"], "source") == "__zh__"


def changed_copy(folder, copy, file, **changes):
    shutil.copytree(folder, copy, dirs_exist_ok=True)
    (copy / file).write_text(json.dumps(json.loads((copy / file).read_text()) | changes))
    return copy


@pytest.mark.parametrize(
    ("declared", "accepted", "refused"),
    [("bem", "bem", "de"), ("sh", "hr", "sl"), ("cat+oci+spa", "es", "pt"), ("zh", "zh-CN", "zh-TW")],
)
def test_marian_is_held_to_the_languages_that_it_declares(declared, accepted, refused, tiny_checkpoint, tmp_path):
    changed_copy(tiny_checkpoint("marian-separate")[0], tmp_path, "tokenizer_config.json", target_lang=declared)
    assert open_model(str(tmp_path), CPU, "en", accepted).target_text.language == accepted.partition("-")[0]
    with pytest.raises(DocmtError, match=f"(not|script of) {refused}"):
        open_model(str(tmp_path), CPU, "en", refused)


@pytest.mark.parametrize("group", ["roa", "mul", "ROMANCE"])
def test_marian_for_a_group_takes_any_source(group, tiny_checkpoint, tmp_path):
    changed_copy(tiny_checkpoint("marian")[0], tmp_path, "tokenizer_config.json", source_lang=group)
    assert open_model(str(tmp_path), CPU, "it", "de").source_text.language == "it"


def test_a_script_survives_fetching_and_export(tiny_checkpoint, tmp_path):
    fetched, exported = tmp_path / "fetched", tmp_path / "exported"
    fetch_backbone(str(tiny_checkpoint("nllb")[0]), "zh", "zh-TW", fetched)
    assert main(["export", str(fetched), "--output", str(exported)]) == 0
    for folder in (fetched, exported):
        for target in (None, "zh", "zh-Hant"):
            model = open_model(str(folder), CPU, None, target)
            tags = [text.pieces(text.frame.before) for text in (model.source_text, model.target_text)]
            assert (model.target_text.language, tags) == ("zh", [["zho_Hans"], ["zho_Hant"]])
    with pytest.raises(DocmtError, match="its target language is zho_Hant, not zho_Hans"):
        open_model(str(fetched), CPU, None, "zh-CN")


def scores(folder):
    return Translator.load(folder, source_language="en", target_language="de").score([SOURCES], [TARGETS])


@pytest.mark.parametrize("tied", [True, False])
def test_an_output_layer_is_used_only_if_the_config_unties_it(tied, tiny_checkpoint, tmp_path, caplog):
    original = tiny_checkpoint("marian")[0]
    weights = load_file(original / "model.safetensors")
    weights["lm_head.weight"] = weights["model.shared.weight"].flip(0)
    save_file(weights, changed_copy(original, tmp_path, "config.json", tie_word_embeddings=tied) / "model.safetensors")
    assert (scores(tmp_path) == scores(original)) == tied
    assert ("lm_head differs" in caplog.text) == tied


@pytest.mark.parametrize("known_by", ["tokeniser", "depth"])
def test_small100_reads_the_targets_tag_and_writes_none(known_by, tiny_checkpoint, tmp_path):
    original, told = tiny_checkpoint("m2m100")
    name = "SMALL100Tokenizer" if known_by == "tokeniser" else "M2M100Tokenizer"
    changed_copy(original, tmp_path, "tokenizer_config.json", tokenizer_class=name)
    model = told.model.from_pretrained(original)
    if known_by == "depth":
        torch.manual_seed(1)
        model = told.model(transformers.M2M100Config.from_pretrained(original, encoder_layers=12, decoder_layers=3))
        model.eval().save_pretrained(tmp_path)
    tokenizer = told.tokenizer.from_pretrained(original, src_lang="de")  # this puts __de__ first
    source, labels = (torch.tensor([tokenizer(text).input_ids]) for text in (SOURCES[0], TARGETS[0]))
    loss = model(source, labels=labels[:, 1:].contiguous()).loss
    assert scores(tmp_path)[0][0] == pytest.approx(-loss.item() * (labels.shape[1] - 1), abs=1e-3)
