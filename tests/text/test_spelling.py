"""The letters that a published translator can only write as unknown."""

import pytest

from docmt import Translator
from docmt.cli.main import main
from docmt.text.spelling import GAP, Speller

T5_LACKS = "ÄÖÀÇŒœïȘȚĂ"


def as_written(text, lacked):
    return "".join(GAP if character in lacked else character for character in text)


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("de", "Österreichs Ärzte ändern Öl, die Ägäis und Nieder-Österreich."),
        ("de", "Öffnen Sie die Ölraffineriegesellschaftsakte."),  # in no word list
        ("de", "ÖL FÜR DIE ÄGÄIS"),
        ("fr", "À la fin, sa sœur naïve voit l'œuvre. Ça va. Œuvres"),
        ("ro", "Și Ștefan vine. Țara"),
    ],
)
def test_letters_come_from_the_words_of_the_language(language, text):
    assert Speller(language, T5_LACKS.__contains__).fill(as_written(text, T5_LACKS)) == text


def test_a_character_inside_text_without_spaces():
    assert Speller("zh", "嗽".__contains__).fill(f"他一直咳{GAP}不停。") == "他一直咳嗽不停。"


@pytest.mark.parametrize(("language", "word"), [("de", f"Xq{GAP}zx"), ("mt", f"{GAP}ajja")])
def test_a_word_that_cannot_be_spelled_keeps_a_visible_gap(language, word):
    assert Speller(language, T5_LACKS.__contains__).fill(word) == word


def test_typographic_signs_become_plain_ones():
    written = as_written("“C’est vrai” – dit-il.", "“”’–")
    assert Speller("fr", "“”’–".__contains__).fill(written) == '"C\'est vrai" – dit-il.'


SOURCES = ["Austria is a small country.", "Doctors work long hours.", "Oil is expensive.", "Open the file."]


@pytest.mark.parametrize("engine", ["docmt", "ctranslate2"])
def test_t5_writes_the_words_whose_capitals_it_lacks(engine, real_checkpoint, tmp_path):
    if engine == "ctranslate2":
        pytest.importorskip("ctranslate2")
    languages = ["--source-language=en", "--target-language=de"]
    assert main(["fetch", str(real_checkpoint("google-t5/t5-small")), *languages, f"--output={tmp_path}"]) == 0
    [translations] = Translator.load(tmp_path).translate([SOURCES], engine=engine)
    assert [line.split()[0] for line in translations] == ["Österreich", "Ärzte", "Öl", "Öffnen"]
    (tmp_path / "weights.safetensors").unlink()  # a quarter of a gigabyte
