"""A local chat model: a tiny random one, held to what transformers itself gives."""

import json
import shutil

import pytest
import torch
import transformers
from tokenizers import Tokenizer, decoders, models, pre_tokenizers

import docmt
from docmt.decoding.settings import Search
from docmt.systems.chat.base import ChatRequest
from docmt.systems.chat.local import LocalModel

TEMPLATE = "{% for m in messages %}<|{{ m.role }}|>{{ m.content }}<|end|>{% endfor %}<|assistant|>"
FP32 = Search(precision="fp32")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("chat")
    inner = Tokenizer(models.BPE({sign: n for n, sign in enumerate(sorted(pre_tokenizers.ByteLevel.alphabet()))}, []))
    inner.pre_tokenizer, inner.decoder = pre_tokenizers.ByteLevel(add_prefix_space=False), decoders.ByteLevel()
    tokenizer = transformers.PreTrainedTokenizerFast(
        tokenizer_object=inner, eos_token="<|end|>", chat_template=TEMPLATE
    )
    tokenizer.save_pretrained(folder)
    torch.manual_seed(1)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    config = transformers.LlamaConfig(
        vocab_size=257, max_position_embeddings=400, eos_token_id=256, initializer_range=0.5, **sizes
    )
    transformers.LlamaForCausalLM(config).save_pretrained(folder)
    return folder


def load(folder):
    return docmt.Translator.load(folder, "cpu", source_language="en", target_language="fr")


def user(text):
    return [{"role": "user", "content": text}]


def test_batched_replies_and_shared_prompts_equal_the_plain_way(folder):
    model = LocalModel(str(folder), torch.device("cpu"))
    network, tokenizer = (
        kind.from_pretrained(folder) for kind in (transformers.AutoModelForCausalLM, transformers.AutoTokenizer)
    )
    questions = [ChatRequest(user("Hi."), 3), ChatRequest(user("A far longer question?"), 7)]
    for question, reply in zip(questions, model.reply(questions, FP32), strict=True):
        prompt = tokenizer.apply_chat_template(question.messages, return_tensors="pt")["input_ids"]
        written = network.generate(prompt, do_sample=False, max_new_tokens=question.max_tokens)[0, prompt.shape[1] :]
        assert reply.text == tokenizer.decode(written) and reply.truncated

    for text, score in zip(
        ["Oui.", "Non, merci."], model.score(question.messages, ["Oui.", "Non, merci."]), strict=True
    ):
        ids = torch.cat([prompt[0], torch.tensor(tokenizer.encode(f"{text}<|end|>"))])
        expected = network(ids[None, :-1]).logits[0].log_softmax(-1).gather(1, ids[1:, None])[prompt.shape[1] - 1 :]
        assert score == pytest.approx(expected.sum().item(), abs=1e-3)


def test_a_special_tokens_name_in_the_text_stays_text(folder):
    assert LocalModel(str(folder), torch.device("cpu"))._ids(user("a <|end|> b")).count(256) == 1


def test_context_beyond_the_models_length_is_dropped(folder):
    [found] = load(folder).translate([["One.", "Two.", "Three.", "Four.", "Five."]], context=9, as_given=True)
    assert len(found) == 5


def change_config(folder, **changes):
    (folder / "config.json").write_text(json.dumps(json.loads((folder / "config.json").read_text()) | changes))


def own_code(folder):
    (folder / "own.py").write_text(f"open({str(folder / 'ran')!r}, 'w')")
    change_config(folder, model_type="own", auto_map={"AutoConfig": "own.Config", "AutoModelForCausalLM": "own.Model"})


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (own_code, "custom code"),
        (lambda folder: (folder / "model.safetensors").rename(folder / "pytorch_model.bin"), "safetensors"),
        (lambda folder: change_config(folder, _attn_implementation_internal="some/kernel"), "names a kernel"),
        (lambda folder: (folder / "chat_template.jinja").write_text("{{ messages.__class__.__mro__ }}"), "unsafe"),
        (lambda folder: (folder / "chat_template.jinja").unlink(), "no chat template"),
        (lambda folder: change_config(folder, num_hidden_layers=2), "weights lack"),
    ],
)
def test_a_folder_that_would_run_code_or_is_incomplete_is_refused(folder, tmp_path, monkeypatch, change, message):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    change(copy := shutil.copytree(folder, tmp_path / "copy"))
    with pytest.raises(docmt.DocmtError, match=message):
        load(copy).translate([["Hi."]])
    assert not (copy / "ran").exists()
