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
