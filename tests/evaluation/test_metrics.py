"""Our formulas against sacreBLEU's, and against scores that the official programs gave."""

import pytest
import sacrebleu
from hypothesis import given, settings
from hypothesis import strategies as st

from docmt.corpus.lines import read_lines
from docmt.evaluation.metrics.meteor import Meteor
from docmt.evaluation.metrics.standard import Segment, SystemOutput, _sacrebleu, measure
from docmt.evaluation.settings import Scoring

words = st.sampled_from(["a", "A", "cat", "cats", "sat", "down,", "."])
hypotheses = st.lists(words, max_size=9).map(" ".join)
references = st.lists(words, min_size=1, max_size=9).map(" ".join)
segments = st.builds(Segment, hypotheses, st.lists(references, min_size=2, max_size=2))


@settings(max_examples=80)
@given(st.lists(segments, min_size=1, max_size=5), st.booleans())
def test_scores_equal_sacrebleus(text, lowercase):
    translation = SystemOutput(text, text, [len(text)])
    [ours] = measure([translation], "en", Scoring(), lowercase_words=lowercase)
    lines, others = zip(*text, strict=True)
    streams = list(zip(*others, strict=True))
    expected = {
        "bleu": sacrebleu.corpus_bleu(lines, streams, "none", tokenize="none", lowercase=lowercase),
        "sacrebleu": sacrebleu.corpus_bleu(lines, streams),
        "chrf": sacrebleu.corpus_chrf(lines, streams),
        "dbleu": sacrebleu.corpus_bleu([" ".join(lines)], [[" ".join(stream)] for stream in streams]),
    }
    for metric, score in expected.items():
        assert ours[metric].value == pytest.approx(score.score, abs=1e-9)
    assert 0 <= ours["meteor"].value <= 100


def test_document_bleu_forgives_words_in_the_wrong_sentence():
    text = [Segment("one two three four five", ["one two"]), Segment("six", ["three four five six"])]
    [scores] = measure([SystemOutput(text, text, [2])], "en", Scoring())
    assert scores["dbleu"].value == pytest.approx(100) and scores["sacrebleu"].value < 50


def test_a_missing_reference_does_not_lift_the_brevity_penalty():
    def bleu(*others):
        text = [Segment("a b c d", ["a b c d e f g h i j", *others])]
        return measure([SystemOutput(text, text, None)], "en", Scoring())[0]["bleu"].value

    assert bleu("") == bleu() < 25


SUBTITLES = ["subs.ref1.en", "subs.ref2.en", "subs.ref3.en"]
TWO = {"meteor_modules": ["exact", "stem"]}
OWN = {"function_words": "target"}


@pytest.mark.parametrize(
    ("hypothesis", "reference_names", "bleu", "meteors"),
    [
        ("ted.baseline.en", ["ted.ref.en"], "35.44", [(TWO, 31.63), ({}, 34.58)]),
        ("ted.han.en", ["ted.ref.en"], "37.24", [(TWO, 32.64), ({}, 35.57)]),
        ("subs.han.en", SUBTITLES, "29.67", [(TWO, 25.72), ({}, 27.12)]),
        ("wmt22.hyp.de", ["wmt22.ref.de"], "36.33", [({}, 52.93), (OWN, 52.82)]),
        ("ntrex.hyp.es", ["ntrex.ref.es"], "34.51", [({}, 56.88), (OWN, 54.43)]),
    ],
)
def test_official_scores_are_reproduced(shared, hypothesis, reference_names, bleu, meteors):
    folder, language = shared / "metrics", hypothesis[-2:]
    lines, *streams = (list(read_lines(folder / name)) for name in (hypothesis, *reference_names))
    others = [list(texts) for texts in zip(*streams, strict=True)]
    paper = sacrebleu.BLEU(force=True, tokenize="none", smooth_method="none")
    assert f"{_sacrebleu('bleu', paper, language, list(map(Segment, lines, others))).value:.2f}" == bleu
    for options, official in meteors:
        meteor = Meteor(language, Scoring(meteor_home=folder / "meteor", **options), sum(streams, lines))
        assert meteor.measure(lines, others).value == pytest.approx(official, abs=0.2)
