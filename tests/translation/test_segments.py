"""What reaches the system, for text that is easy to cut in the wrong place."""

import pytest

from tests.translation.stand_in import StandIn
from tests.translation.test_plain import sent, swap


@pytest.mark.parametrize(
    "sentences",
    [
        ["Hi Tom.", "the gate is stuck again.", "can you come?", "bring the keys!", "bye"],
        ["Bring rope, nails, etc. and approx. five planks, e.g. of oak."],
        ['"Why?" she asked... and left Yahoo! for the U.S. navy on the 3. of May.'],
    ],
)
def test_a_sentence_may_open_with_a_small_letter(run, sentences):
    assert sent(run, " ".join(sentences)) == sentences


@pytest.mark.parametrize("code", ["10³", "2⁻⁵", "1½", "km²", "H₂O", "example.ch/en/help", "docs/en/start"])
def test_powers_sites_and_relative_paths_come_back_unchanged(run, code):
    system = StandIn(swap)
    assert run(f"Try {code} now.\n", system).text == f"Try {code} nuw.\n"
    assert system.sent == ["Try X1 now."]


def test_words_with_slashes_or_a_footnote_are_still_translated(run):
    assert sent(run, "Then he/she/they may leave² us.") == ["Then he/she/they may leave us."]


def test_columns_keep_their_tabs(run):
    system = StandIn(swap)
    assert run("Name\tPrice\t\tColour\n1\tThe lamp.\n", system).text == "Nemi\tProci\t\tCuluar\n1\tThi lemp.\n"
    assert system.sent == ["Name", "Price", "Colour", "The lamp."]


@pytest.mark.parametrize(
    "first_lines",
    [
        "Floods shut the harbour. Ferries stay in port\nRents climb again in the north of the town",
        "Floods shut the harbour for a second day\nvan Dijk wins the race by half a minute",
    ],
)
def test_one_clue_does_not_make_headlines_wrapped_prose(run, first_lines):
    content = f"{first_lines}\nOur choir takes the prize after many years\nShops will stay shut until next Friday."
    system = StandIn(swap)
    assert "layout" in [finding.problem for finding in run(content, system).findings]
    assert system.sent[-3:] == content.split("\n")[-3:]


@pytest.mark.parametrize(
    "content", ["mia: is the gate shut?\nleo: yes, since noon.", "note: we close early.\n- Bring a key."]
)
def test_a_dialogue_is_not_taken_for_yaml(run, content):
    assert run(content, StandIn(swap)).text == swap(content) + "\n"
