import io
import random
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sacremoses import MosesTruecaser
from subword_nmt import apply_bpe, learn_bpe

from docmt.errors import DocmtError
from docmt.text.bpe import Subwords
from docmt.text.casing import mark_starts
from docmt.text.moses_bpe import MARKER, MosesBpeTokenizer, load_text_model
from docmt.text.symbols import EOS, MASK1, SPECIAL_COUNT, UNK

SENTENCES = [
    "The US sent us the report.",
    "They told us that Paris liked the report.",
    'He said: "The report is late." We know, and they know that we know.',
    "In Paris, I read the reports; in Rome, he did.",
    "Use @@, <s>, </w> and [MASK1] as text.",
]


@pytest.fixture(scope="module")
def model():
    return MosesBpeTokenizer.from_sentences("en", SENTENCES * 2, 60)


@pytest.mark.parametrize("seed", range(4))
def test_merges_and_pieces_equal_the_librarys(seed):
    draw = random.Random(seed)
    counts = Counter("".join(draw.choices("aabc\\", k=draw.randint(1, 9))) for _ in range(600))
    codes = io.StringIO()
    learn_bpe.learn_bpe([f"{word} {count}" for word, count in counts.items()], codes, 300, is_dict=True)
    subwords, peer = Subwords.learn(counts, 300), apply_bpe.BPE(codes)
    assert [" ".join(pair) for pair in subwords.merges] == codes.getvalue().splitlines()[1:]
    for word in counts:
        assert [subwords.name(index) for index in subwords.encode(word)] == peer.segment_tokens([word])


def test_no_merges_and_no_words():
    subwords = Subwords.learn({"a": 3, "b": 1}, 10)
    assert subwords.merges == []
    assert subwords.decode(subwords.encode("ba")) == ["ba"]
    with pytest.raises(DocmtError, match="no words"):
        MosesBpeTokenizer.from_sentences("en", ["", "\x01"], 10)


def test_a_piece_outside_the_vocabulary_splits_back():
    subwords = Subwords.learn({"abcd": 5}, 10)
    assert "cd" not in subwords.vocabulary and ("c", "d</w>") in subwords.merges
    assert [subwords.name(index) for index in subwords.encode("cd")] == ["c@@", "d"]


words = st.lists(st.sampled_from(["@@", "@", "</w>", "<", "w>", "<s>", "a", "😀"]), min_size=1, max_size=4)


@given(st.lists(words.map("".join), min_size=1, max_size=12))
def test_any_words_come_back(words):
    subwords = Subwords.learn(Counter(words * 2), 30)
    unseen = [word[::-1] for word in words] + ["".join(words)]
    ids = [index for word in words + unseen for index in subwords.encode(word)]
    assert min(ids) >= SPECIAL_COUNT
    assert subwords.decode(ids) == words + unseen


def test_truecasing_equals_the_librarys(model):
    sentences = [model.tokenizer.tokenize(sentence) for sentence in SENTENCES]
    peer = MosesTruecaser()
    peer.train(sentences)
    for words in [*sentences, ["US", "THE", "Unseen", "?", "(", "PARIS"]]:
        ours = [model.casing.apply(word) for word in mark_starts(words)]
        assert ours == peer.truecase(" ".join(words), use_known=True)
    assert model.words(SENTENCES[0])[:4] == ["the", "US", "sent", "us"]


@pytest.mark.parametrize("casing", ["truecase", "lowercase", "keep"])
def test_decoding_undoes_encoding(casing):
    model = MosesBpeTokenizer.from_sentences("en", SENTENCES, 60, casing)
    assert model.lowercase == (casing == "lowercase") == ("paris" in model.words(SENTENCES[1]))
    for sentence in SENTENCES[1:4]:
        assert model.decode_words(model.encode(sentence)) == model.words(sentence)
        assert model.decode(model.encode(sentence)) == sentence


def test_a_colon_is_followed_as_in_the_corpus():
    model = MosesBpeTokenizer.from_sentences("en", ["One rule: the rule is the rule."], 10)
    assert model.decode(model.encode("One rule: the rule.")) == "One rule: the rule."


@pytest.mark.parametrize("tokenized", [False, True])
def test_text_never_spells_a_special_symbol(model, tokenized):
    text = "[MASK1] <s> a@@ the @@"
    ids = model.encode(text, tokenized)
    assert min(ids) >= SPECIAL_COUNT
    assert model.decode_words(ids) == model.words(text, tokenized)


def test_unseen_characters_and_long_input(model):
    assert model.pieces(model.encode("the 😀 ж")) == ["the", "[UNK]", "[UNK]"]
    assert model.encode("") == [] and model.decode([]) == ""
    assert model.decode_words(model.encode("the report " * 2500)) == ["the", "report"] * 2500
    assert len(model.encode("the" * 50_000)) == 150_000


def test_a_cut_word_and_specials_leave_no_marker(model):
    cut = model.encode("tropers")[:-1]
    assert model.pieces([MASK1]) == ["[MASK1]"]
    assert model.decode_words([MASK1, *cut, UNK, *cut, EOS]) == model.decode_words(cut) * 2
    assert "@" not in model.decode(cut)


def test_saving_and_damage(model, tmp_path):
    model.save(tmp_path / "text")
    loaded = load_text_model(tmp_path / "text")
    assert (loaded.digest, len(loaded)) == (model.digest, len(model))
    assert loaded.encode(SENTENCES[2]) == model.encode(SENTENCES[2])
    path = tmp_path / "text" / MARKER
    path.write_text(path.read_text().replace('"Paris"', '"Rome"'))
    with pytest.raises(DocmtError, match="damaged"):
        load_text_model(tmp_path / "text")
    with pytest.raises(DocmtError, match="not found"):
        load_text_model(tmp_path)
