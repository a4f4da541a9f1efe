"""Tiny random checkpoints of each published family, saved by transformers itself."""

import io
import json
from dataclasses import dataclass, field

import sentencepiece
import torch
import transformers as library
from transformers.models.m2m_100.tokenization_m2m_100 import FAIRSEQ_LANGUAGE_CODES

from tests.tiny_task import toy_documents

PROMPT = "translate English to German: "
SOURCES = ["take the red lamp", "keep it", "is it big, or is it blue and black and green and red and big and blue?"]
TARGETS = ["nimm die rote Lampe", "halte sie", "ist sie groß, oder ist sie blau und schwarz und grün?"]
LAYOUT = {
    "d_model": 16,
    **{f"{stack}_{key}": n for stack in ("encoder", "decoder") for key, n in [("layers", 2), ("ffn_dim", 24)]},
    **{f"{stack}_attention_heads": 2 for stack in ("encoder", "decoder")},
}


@dataclass
class Checkpoint:
    """How the library itself is told to translate English into German."""

    tokenizer: type
    model: type
    prompt: str = ""
    languages: dict = field(default_factory=dict)
    start: str | None = None  # the decoder's first token, if not the config's
    tag: str | None = None  # forced after it


def _pieces(sentences, kind="unigram"):
    model = io.BytesIO()
    options = {"vocab_size": 48, "hard_vocab_limit": False, "model_type": kind, "character_coverage": 1.0}
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(sentences), model_writer=model, minloglevel=2, num_threads=1, **options
    )
    processor = sentencepiece.SentencePieceProcessor(model_proto=model.getvalue())
    return model.getvalue(), [(processor.id_to_piece(i), processor.get_score(i)) for i in range(3, len(processor))]


ENGLISH = [PROMPT, *SOURCES, *(s for document in toy_documents(12, 0)[0] for s in document)]
GERMAN = [*TARGETS, *(s for document in toy_documents(12, 0)[1] for s in document)]


def _numbered(path, pieces):
    path.write_text(json.dumps({piece: row for row, piece in enumerate(dict.fromkeys(pieces))}))
    return len(set(pieces))


def _t5(folder, **config):
    vocabulary = [("<pad>", 0.0), ("</s>", 0.0), ("<unk>", 0.0), *_pieces(ENGLISH + GERMAN)[1]]
    tokenizer = library.T5Tokenizer(vocab=[*vocabulary, ("<extra_id_1>", 0.0), ("<extra_id_0>", 0.0)], extra_ids=2)
    shape = {"d_model": 16, "d_kv": 6, "num_heads": 3, "d_ff": 24, "num_layers": 2, "num_decoder_layers": 3}
    buckets = {"relative_attention_num_buckets": 8, "relative_attention_max_distance": 20}
    tasks = {"task_specific_params": {"translation_en_to_de": {"prefix": PROMPT}}, "decoder_start_token_id": 0}
    model = library.T5ForConditionalGeneration(
        library.T5Config(vocab_size=len(tokenizer) + 3, **shape, **buckets, **tasks, **config)
    )
    if config:
        model.lm_head.weight = torch.nn.Parameter(torch.randn_like(model.lm_head.weight) / 4)
    return tokenizer, model, {"prompt": PROMPT}


def _marian(folder, separate):
    pieces = {}
    for side, sentences in (("source", ENGLISH), ("target", GERMAN)):
        splitter, scored = _pieces(sentences)
        (folder / f"{side}.spm").write_bytes(splitter)
        pieces[side] = [piece for piece, _ in scored]
    own = pieces["source"] if separate else [">>fra<<", ">>deu<<", *pieces["source"], *pieces["target"]]
    special = ["</s>", "<unk>", "<pad>"]
    rows = _numbered(folder / "vocab.json", [*special, *own] if separate else [*special[:2], *own, "<pad>"])
    target_rows = (
        _numbered(folder / "target_vocab.json", [*special, *pieces["target"], "x1", "x2"]) if separate else rows
    )
    files = [str(folder / name) for name in ("source.spm", "target.spm", "vocab.json", "target_vocab.json")]
    languages = {"source_lang": "en", "target_lang": "de" if separate else "mul"}
    tokenizer = library.MarianTokenizer(*files[: 3 + separate], separate_vocabs=separate, **languages)
    ids = dict.fromkeys(["pad_token_id", "decoder_start_token_id"], tokenizer.pad_token_id)
    sizes = {"vocab_size": rows, "decoder_vocab_size": target_rows, "share_encoder_decoder_embeddings": not separate}
    config = library.MarianConfig(activation_function="swish", scale_embedding=True, **LAYOUT, **ids, **sizes)
    return tokenizer, library.MarianMTModel(config), {"prompt": "" if separate else ">>deu<<"}


def _m2m100(folder):
    splitter, scored = _pieces(ENGLISH + GERMAN, "bpe")
    (folder / "sentencepiece.bpe.model").write_bytes(splitter)
    rows = _numbered(folder / "vocab.json", ["<s>", "<pad>", "</s>", "<unk>", *(piece for piece, _ in scored)])
    tokenizer = library.M2M100Tokenizer(str(folder / "vocab.json"), str(folder / "sentencepiece.bpe.model"))
    config = library.M2M100Config(vocab_size=rows + len(FAIRSEQ_LANGUAGE_CODES["m2m100"]) + 8, **LAYOUT)
    told = {"languages": {"src_lang": "en", "tgt_lang": "de"}, "tag": "__de__"}
    return tokenizer, library.M2M100ForConditionalGeneration(config), told


def _nllb(folder):
    pieces = ["<s>", "<pad>", "</s>", "<unk>", "▁", *sorted(set("".join(ENGLISH + GERMAN)) - {" "}), "it", "▁it"]
    tags = ["deu_Latn", "eng_Latn", "zho_Hans", "zho_Hant"]
    vocabulary = {piece: row for row, piece in enumerate(pieces)}
    tokenizer = library.NllbTokenizer(vocabulary, [("i", "t"), ("▁", "it")], extra_special_tokens=tags)
    model = library.M2M100ForConditionalGeneration(library.M2M100Config(vocab_size=len(tokenizer), **LAYOUT))
    return tokenizer, model, {"languages": {"src_lang": "eng_Latn", "tgt_lang": "deu_Latn"}, "tag": "deu_Latn"}


def _mbart(folder, kind):
    special = [(piece, 0.0) for piece in ("<s>", "<pad>", "</s>", "<unk>")]
    tags = [(tag, 0.0) for tag in ("de_DE", "en_XX", "<mask>")]
    tokenizer = kind(vocab=[*special, *_pieces(ENGLISH + GERMAN)[1], *tags])
    fifty = kind is library.MBart50Tokenizer
    config = library.MBartConfig(vocab_size=len(tokenizer), scale_embedding=fifty, decoder_start_token_id=2, **LAYOUT)
    told = {"languages": {"src_lang": "en_XX", "tgt_lang": "de_DE"}, "tag" if fifty else "start": "de_DE"}
    return tokenizer, library.MBartForConditionalGeneration(config), told


BUILDERS = {
    "t5": _t5,
    "flan-t5": lambda folder: _t5(folder, feed_forward_proj="gated-gelu", tie_word_embeddings=False),
    "marian": lambda folder: _marian(folder, separate=False),
    "marian-separate": lambda folder: _marian(folder, separate=True),
    "m2m100": _m2m100,
    "nllb": _nllb,
    "mbart": lambda folder: _mbart(folder, library.MBartTokenizer),
    "mbart50": lambda folder: _mbart(folder, library.MBart50Tokenizer),
}


def write_checkpoint(family, folder):
    torch.manual_seed(1)
    folder.mkdir(parents=True, exist_ok=True)
    tokenizer, model, told = BUILDERS[family](folder)
    with torch.no_grad():  # biases and norms start at constants, which would hide a weight that is not loaded
        for name, tensor in [*model.named_parameters(), *model.named_buffers()]:
            if "embed_positions" not in name or "mbart" in family:
                tensor.add_(torch.randn_like(tensor) * 0.3)
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return Checkpoint(type(tokenizer), type(model), **told)
