"""Refusals, and downloads from a stand-in for the hub."""

import json
import os
import shutil
from types import SimpleNamespace
from unittest.mock import MagicMock

import huggingface_hub
import pytest
import torch
from safetensors.torch import load_file, save_file

from docmt import DocmtError, Translator
from docmt.checkpoints import converted
from docmt.checkpoints.hub import locate
from docmt.cli.main import main
from docmt.text.published import read_vocabulary
from tests.tiny_task import toy_run, train_toy

EN_DE = {"source_language": "en", "target_language": "de"}


def cut(name):
    return lambda folder: (folder / name).write_bytes((folder / name).read_bytes()[:200])


def delete(name):
    return lambda folder: (folder / name).unlink()


def configure(name="config.json", **changes):
    return lambda folder: (folder / name).write_text(json.dumps(json.loads((folder / name).read_text()) | changes))


def drop_a_weight(folder):
    weights = load_file(folder / "model.safetensors")
    save_file(
        {name: w.clone() for name, w in weights.items() if "final_layer" not in name}, folder / "model.safetensors"
    )


class MakesFolder:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return os.mkdir, (self.path,)


def pickle_code(folder):
    (folder / "model.safetensors").unlink()
    torch.save(MakesFolder(str(folder / "ran")), folder / "pytorch_model.bin")


@pytest.mark.parametrize(
    ("family", "damage", "message"),
    [
        ("t5", configure(model_type="gpt2"), "'gpt2'. docmt reads the translators t5, marian"),
        ("t5", configure(task_specific_params={}), "Its pairs are none"),
        ("t5", configure(d_ff=7), "not those that its config.json describes"),
        ("t5", configure(feed_forward_proj="mish"), "no activation 'mish'"),
        ("t5", cut("config.json"), "config.json: damaged or cut off"),
        ("t5", cut("tokenizer.json"), "tokenizer.json: damaged or cut off"),
        ("t5", cut("model.safetensors"), "model.safetensors: missing or damaged"),
        ("t5", delete("tokenizer.json"), "has no word pieces"),
        ("t5", delete("model.safetensors"), "has no weights"),
        ("t5", drop_a_weight, "lack encoder.final_layer_norm.weight"),
        ("t5", pickle_code, "pytorch_model.bin: .* a pickle that would run code"),
        ("marian", delete("target.spm"), "target.spm"),
        ("marian", cut("source.spm"), "source.spm"),
        ("marian", configure(decoder_ffn_dim=8), "the same ffn_dim"),
    ],
)
def test_an_unusable_checkpoint_is_refused(family, damage, message, tiny_checkpoint, tmp_path):
    folder = shutil.copytree(tiny_checkpoint(family)[0], tmp_path / "damaged")
    damage(folder)
    with pytest.raises(DocmtError, match=message):
        Translator.load(folder, **EN_DE)
    assert not (folder / "ran").exists()


@pytest.mark.parametrize(
    ("family", "source", "target", "message"),
    [
        ("t5", "en", "es", "does not translate en→es. Its pairs are en→de"),
        ("t5", "en", None, "needs --source-language and --target-language"),
        ("t5", "en", "klingon!", "unknown language"),
        ("marian", "en", "es", "has no language 'es'. It has deu, fra"),
        ("marian", "fr", "de", "its source language is en, not fr"),
        ("marian-separate", "en", "fr", "its target language is de, not fr"),
        ("nllb", "fi", "de", "has no language 'fi'"),
        ("m2m100", "en", "eo", "has no language 'eo'"),
    ],
)
def test_a_pair_that_the_model_lacks_is_refused(family, source, target, message, tiny_checkpoint):
    with pytest.raises(DocmtError, match=message):
        Translator.load(tiny_checkpoint(family)[0], source_language=source, target_language=target)


def test_a_checkpoints_own_code_is_never_imported(tiny_checkpoint, tmp_path):
    folder = shutil.copytree(tiny_checkpoint("t5")[0], tmp_path / "custom")
    (folder / "own.py").write_text(f"import os; os.mkdir({str(folder / 'ran')!r})")
    configure(auto_map={"AutoConfig": "own.Config", "AutoModelForSeq2SeqLM": "own.Model"})(folder)
    configure("tokenizer_config.json", auto_map={"AutoTokenizer": ["own.Tokenizer", None]})(folder)
    assert Translator.load(folder, **EN_DE).translate([["keep it"]], beam=1)[0][0]
    assert not (folder / "ran").exists()


@pytest.fixture
def hub(tiny_checkpoint, tmp_path, monkeypatch):
    """Serves the tiny T5 as any name, into a cache laid out as the library's."""
    source, cache = tiny_checkpoint("t5")[0], tmp_path / "cache/models--owner--model"
    state = SimpleNamespace(asked=[], failing=None, refusal=None)
    files = [*(path.name for path in source.iterdir()), "pytorch_model.bin", "onnx/model.onnx", "own.py"]

    def info(name, revision=None):
        state.asked.append("info")
        if state.refusal:
            raise state.refusal
        siblings = [SimpleNamespace(rfilename=file) for file in files]
        return SimpleNamespace(siblings=siblings, card_data=SimpleNamespace(license="cc-by-nc-4.0"))

    def download(name, file, revision=None):
        state.asked.append(file)
        if file == state.failing:
            raise ConnectionError("the line went dead")
        assert name == "owner/model"
        reference, commit = cache / "refs" / (revision or "main"), "def" if revision else "abc"
        for folder in (reference.parent, cache / "snapshots" / commit):
            folder.mkdir(parents=True, exist_ok=True)
        reference.write_text(commit)
        return shutil.copy(source / file, cache / "snapshots" / commit)

    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(cache.parent))
    monkeypatch.setattr(huggingface_hub.constants, "HF_ASSETS_CACHE", str(tmp_path / "assets"))
    monkeypatch.setattr(huggingface_hub, "model_info", info)
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    return state


def test_a_model_is_fetched_once_with_its_licence_and_an_interrupted_fetch_goes_on(hub, caplog):
    hub.failing = "model.safetensors"
    with pytest.raises(DocmtError, match=r"the line went dead.*Without a network"):
        Translator.load("owner/model", **EN_DE)
    hub.failing = None
    Translator.load("owner/model", **EN_DE)
    assert "Its licence is cc-by-nc-4.0" in caplog.text
    assert not {"pytorch_model.bin", "onnx/model.onnx", "own.py"} & set(hub.asked)
    hub.asked.clear(), caplog.clear()
    Translator.load("owner/model", **EN_DE)
    assert hub.asked == [] and "licence" not in caplog.text


def test_a_model_is_converted_once_for_each_pair_and_again_if_that_is_damaged(hub, tmp_path, monkeypatch):
    conversions, convert = [], converted.import_translator
    monkeypatch.setattr(converted, "import_translator", lambda *given: conversions.append(1) or convert(*given))

    def translate(**languages):
        return Translator.load("owner/model", **EN_DE | languages).translate([["keep it"]], beam=1)

    first = translate()
    assert translate() == first and len(conversions) == 1
    [weights] = (tmp_path / "assets").rglob("weights.safetensors")
    weights.write_bytes(weights.read_bytes()[:-4] + b"four")
    assert translate() == translate() == first and len(conversions) == 2
    translate(target_language="de-AT")
    assert len(conversions) == 3 and weights.stat().st_nlink == 2


def test_a_model_translates_even_if_its_conversion_cannot_be_kept(hub, tmp_path, caplog):
    (tmp_path / "assets").write_text("not a folder")
    assert Translator.load("owner/model", **EN_DE).translate([["keep it"]], beam=1)[0][0]
    assert "could not be kept" in caplog.text


def test_a_revision_is_fetched_and_cached_apart_from_the_main_branch(hub):
    main_branch, revision = (locate(name, bool) for name in ("owner/model", "owner/model@refs/pr/3"))
    assert (main_branch.name, revision.name) == ("abc", "def")
    assert (revision / "model.safetensors").exists()
    hub.asked.clear()
    assert locate("owner/model@refs/pr/3", bool) == revision and hub.asked == []


@pytest.mark.parametrize(
    ("error", "message"),
    [
        ("GatedRepoError", "gated. Accept its terms at https://huggingface.co/owner/model, .*HF_TOKEN"),
        ("RevisionNotFoundError", "owner/model has no branch, tag or commit 'v2'"),
    ],
)
def test_the_hubs_refusal_says_what_to_do(error, message, hub):
    hub.refusal = getattr(huggingface_hub.errors, error)("refused", response=MagicMock())
    with pytest.raises(DocmtError, match=message):
        Translator.load("owner/model@v2", **EN_DE)


def test_fetching_replaces_a_fetched_model_but_never_a_trained_one(tiny_checkpoint, toy_pgc, tmp_path, capsys):
    command = ["fetch", str(tiny_checkpoint("t5")[0]), "--source-language=en", "--target-language=de", "--output"]
    assert [main([*command, str(tmp_path / "fetched")]) for _ in range(2)] == [0, 0]
    trained = shutil.copytree(toy_pgc, tmp_path / "trained")
    assert main([*command, str(trained)]) == 1
    assert "holds a trained model" in capsys.readouterr().err
    assert (trained / "weights.safetensors").read_bytes() == (toy_pgc / "weights.safetensors").read_bytes()


def test_a_mistyped_folder_is_not_looked_for_on_the_hub(hub, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "results").mkdir()
    for name in ("results/modle", "./modle", "a/b/c"):
        with pytest.raises(DocmtError, match="no such folder"):
            Translator.load(name)
    assert hub.asked == []


def test_a_docmt_model_keeps_its_languages_and_is_not_exported(toy_task, tmp_path, capsys):
    model = train_toy(toy_run("transformer", updates=1), toy_task, tmp_path / "model")
    with pytest.raises(DocmtError, match="its target language is de, not fr"):
        Translator.load(model, target_language="fr")
    assert main(["export", str(model), "--output", str(tmp_path / "exported")]) == 1
    assert "started from a published translator" in capsys.readouterr().err


def test_a_t5_takes_a_prompt_for_a_pair_that_it_lacks_and_keeps_it_when_exported(tiny_checkpoint, tmp_path, capsys):
    def fetch(origin, output, *options):
        languages = ["--source-language=de", "--target-language=en"]
        return main(["fetch", str(origin), *languages, "--output", str(tmp_path / output), *options])

    t5, marian = tiny_checkpoint("t5")[0], tiny_checkpoint("marian")[0]
    assert fetch(t5, "none") == 1 and "give it a prompt" in capsys.readouterr().err
    assert fetch(marian, "none", "--prompt=take") == 1 and "only a T5 takes a prompt" in capsys.readouterr().err
    assert fetch(t5, "model", "--prompt=take") == 0
    assert fetch(tmp_path / "model", "none", "--prompt=keep") == 1 and "takes no other" in capsys.readouterr().err
    assert main(["export", str(tmp_path / "model"), "--output", str(tmp_path / "exported")]) == 0
    assert fetch(tmp_path / "exported", "again") == 0
    for name in ("model", "again"):
        vocabulary = read_vocabulary(tmp_path / name / "source-text")
        assert "".join(vocabulary.pieces[row] for row in vocabulary.before) == "▁take"
