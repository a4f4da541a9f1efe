"""The path with t5-small, on text that it gets wrong when it is given the lines as they are."""

import re

import pytest

from docmt import Translator


@pytest.fixture(scope="module")
def translator(real_checkpoint):
    return Translator.load(real_checkpoint("google-t5/t5-small"), source_language="en", target_language="de")


def test_a_letter_loses_nothing(translator):
    text = (
        "Good morning. The museum is closed. We are sorry.\n"
        "Please read https://example.org/en/~anna today, {name}. 😀\n"
        "THE HOUSE IS BIG.\n"
        "The total is 2,384,906.15 dollars.\n"
    )
    result = translator.translate_text(text, beam=2)
    first, second, third, fourth = result.text.splitlines()
    assert first.count(".") + first.count("!") == 3 and "Museum" in first
    assert "https://example.org/en/~anna" in second and "{name}" in second and second.endswith("😀")
    assert third == "DAS HAUS IST GROSS."
    assert re.search(r"2(?P<sign>\D)384(?P=sign)906(?!(?P=sign))\D15", fourth)
    assert not result.findings


def test_long_earlier_sentences_do_not_derail_a_short_one(translator):
    earlier = "The council, which met in the old town hall on Monday, has decided to repair the bridge over the river."
    [lines] = translator.translate([[earlier] * 5 + ["The shop opens at nine."]], beam=1, context=5, as_given=True)
    assert "neun" in lines[-1] and len(lines[-1]) < 50
