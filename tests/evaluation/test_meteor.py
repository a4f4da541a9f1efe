import gzip
from itertools import combinations, pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from docmt.errors import DocmtError
from docmt.evaluation.metrics.meteor import Meteor
from docmt.evaluation.metrics.meteor_alignment import Match, align
from docmt.evaluation.settings import Scoring


@pytest.fixture
def home(tmp_path):
    files = {
        "resources/function/english.words": "the\n",
        "resources/function/german.words": "der\n",
        "resources/synonym/english.synsets": "car\n01 02\nautomobile\n02\nchild\n03\nkid\n03\n",
        "resources/synonym/english.exceptions": "child\nchildren\n",
        "data/paraphrase-en.gz": "0.5\npassed away\ndied\n0.1\nnever seen\nat all\n",
    }
    for name, text in files.items():
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(gzip.compress(text.encode()) if name.endswith(".gz") else text.encode())
    return tmp_path


def meteor(hypothesis, *references, language="en", **options):
    scorer = Meteor(language, Scoring(**options), [hypothesis, *references])
    return scorer.measure([hypothesis], [list(references)])


def test_a_sentence_worked_by_hand(home):
    # "the" weighs 0.25 and other words 0.75; cats matches cat by stem; two chunks of three matches.
    matched = 0.25 + 0.6 * 0.75 + 0.75
    precision, recall = matched / 1.75, matched / 2.5
    expected = precision * recall / (0.85 * precision + 0.15 * recall) * (1 - 0.6 * (2 / 3) ** 0.2)
    assert meteor("The cats sat", "the cat never sat", meteor_home=home).value == pytest.approx(100 * expected)


@pytest.mark.parametrize(
    ("hypothesis", "reference", "value"),
    [
        ("a b a", "A b a", 100),
        ("", "a", 0),
        ("automobiles", "car", 80),
        ("children", "kid", 80),
        ("died", "passed away", 60),
        ("passed away", "died", 60),
    ],
)
def test_a_complete_match_scores_its_modules_weight(home, hypothesis, reference, value):
    assert meteor(hypothesis, reference, meteor_home=home).value == pytest.approx(value)


def test_each_sentence_keeps_its_best_reference():
    assert meteor("a b c", "c b a", "a b c", "x").value == pytest.approx(100)


def test_the_signature_names_the_modules_and_the_word_list(home, caplog):
    assert "modules:exact+stem|function:frequent" in meteor("a", "a").signature
    assert "modules:exact|" in meteor("a", "a", language="zh").signature
    assert "exact+stem+synonym+paraphrase|function:english" in meteor("a", "a", meteor_home=home).signature
    assert "exact+stem|function:english" in meteor("a", "a", language="de", meteor_home=home).signature
    assert "function:german" in meteor("a", "a", language="de", meteor_home=home, function_words="target").signature
    assert "function:file-" in meteor("a", "a", function_words=str(home / "resources/function/german.words")).signature
    assert not caplog.text
    assert "modules:exact|" in meteor("a", "a", meteor_modules=["exact", "synonym"]).signature
    assert "no synonym data" in caplog.text


def test_missing_and_damaged_resources_are_named(home):
    table = home / "data/paraphrase-en.gz"
    table.write_bytes(table.read_bytes()[:-12])
    for options, message in [
        ({"meteor_home": home / "data"}, "not an unpacked Meteor"),
        ({"meteor_home": home}, "paraphrase-en.gz: damaged"),
        ({"function_words": "target"}, "give meteor_home"),
        ({"function_words": "engish"}, "not english, target, frequent or a file"),
        ({"meteor_modules": ["paraphrase"]}, "no paraphrase data"),
    ]:
        with pytest.raises(DocmtError, match=message):
            meteor("a", "b", **options)


@given(st.text("abc", max_size=4), st.text("abc", max_size=4))
def test_the_beam_finds_the_best_alignment_of_short_sentences(hypothesis, reference):
    def rank(matches):
        steps = ((b.reference - a.reference, b.hypothesis - a.hypothesis) for a, b in pairwise(matches))
        chunks = len(matches) - sum(step == (1, 1) for step in steps)
        return -len(matches), chunks, sum(abs(match.reference - match.hypothesis) for match in matches)

    candidates = [
        Match(r, 1, h, 1, "exact") for r, x in enumerate(reference) for h, y in enumerate(hypothesis) if x == y
    ]
    possible = (
        chosen
        for size in range(5)
        for chosen in combinations(candidates, size)
        if len({match.reference for match in chosen}) == len({match.hypothesis for match in chosen}) == size
    )
    matches, chunks = align(candidates, len(reference))
    assert rank(matches) == min(map(rank, possible)) and chunks == rank(matches)[1]
