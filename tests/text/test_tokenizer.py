import gzip
import tempfile
import unicodedata
from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sacremoses import MosesPunctNormalizer, MosesTokenizer

from docmt.errors import DocmtError
from docmt.text import chinese
from docmt.text.languages import normalise_language
from docmt.text.words import WordTokenizer, normalise

FRAGMENTS = [*"aZé5٣ß中.,'\"-:;%()?`’«»…—&\u00a0😀", "Mr", "No", "s", "U.S", " ", " ", " ", ". ", ", "]


@cache
def library(language):
    normaliser = MosesPunctNormalizer(language, norm_quote_commas=False, norm_numbers=False)
    tokenizer = MosesTokenizer(language)
    return lambda text: tokenizer.tokenize(normaliser.normalize(text), escape=False)


@pytest.mark.parametrize("language", ["en", "fr", "de"])
@settings(max_examples=300)
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=14).map("".join))
def test_word_by_word_equals_the_library(language, text):
    assert WordTokenizer(language).tokenize(text) == library(language)(text)


@pytest.mark.parametrize("name", ["europarl-fr-en/dev.fr", "pydocs-en-es/dev.en", "manuals-en-ru/dev.ru"])
def test_real_text_equals_the_library(shared, name):
    tokenizer = WordTokenizer(name[-2:])
    for line in gzip.decompress((shared / "corpora" / f"{name}.gz").read_bytes()).decode().split("\n")[:500]:
        assert tokenizer.tokenize(line) == library(name[-2:])(normalise(line))


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("en", 'It\'s "R & D", said Mr. Li (twice).'),
        ("fr", "L'homme qu'il voit ?"),
        ("es", "¿Qué pasa, señor?"),
        ("ru", "Это, конечно, тест."),
    ],
)
def test_detokenising_undoes_tokenising(language, text):
    tokenizer = WordTokenizer(language)
    assert tokenizer.detokenize(tokenizer.tokenize(text)) == text


def test_spelling_variants_give_the_same_words():
    assert WordTokenizer("de").tokenize(unicodedata.normalize("NFD", "schön")) == ["schön"]
    assert WordTokenizer("en").tokenize("It’s") == ["It", "'s"]
    assert WordTokenizer("en").tokenize("\ufeffa\u200bb\tc\u00a0d\x01 \ud800") == ["ab", "c", "d"]


def test_tokenised_text_is_only_split_and_unescaped_once():
    words = WordTokenizer("en").tokenize("It &apos;s\ta.b,\u00a0&amp;lt;", tokenized=True)
    assert words == ["It", "'s", "a.b,", "&lt;"]


def test_czech_words_that_crash_the_library():
    assert WordTokenizer("cs").detokenize(["a'", "-", "li"]) == "a' - li"


def test_chinese_is_simplified_then_segmented():
    tokenizer = WordTokenizer("zh-Hant")
    words = tokenizer.tokenize("我們喜歡 New York 的圖書館。")
    assert words == ["我们", "喜欢", "New", "York", "的", "图书馆", "。"]
    assert tokenizer.detokenize(words) == "我们喜欢New York的图书馆。"


def test_jieba_leaves_the_shared_cache_alone(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    chinese._segmenter.cache_clear()
    assert WordTokenizer("zh").tokenize("图书馆") == ["图书馆"]
    assert not list(tmp_path.iterdir())


def test_language_codes():
    codes = ["DE", "ger", "de-AT", "zh_TW", "hsb"]
    assert [normalise_language(code) for code in codes] == ["de", "de", "de", "zh", "hsb"]
    for code in ["english", "cz", "xx", "", "und", "x-mine", "../en"]:
        with pytest.raises(DocmtError, match="unknown language"):
            normalise_language(code)
