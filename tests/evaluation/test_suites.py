import hashlib
import json
import math
from collections import Counter, defaultdict
from functools import cache
from pathlib import Path

import pytest

from docmt.errors import DocmtError
from docmt.evaluation.suites.catalogue import locate_suite
from docmt.evaluation.suites.contrastive import judge
from docmt.evaluation.suites.readers import PUBLIC, Item, Suite, load_suite

ENTRY = {
    "source": ["A door.", "It is shut."],
    "index": 1,
    "target_context": ["Eine Tür."],
    "candidates": ["Er ist zu.", "Sie ist zu."],
    "correct": 1,
}
SIZES = {
    "deixis": 2500,
    "lex_cohesion": 1500,
    "ellipsis_infl": 500,
    "ellipsis_vp": 500,
    "discevalmt-anaphora": 200,
    "discevalmt-lexical": 200,
}


def locate(name, target="de", root=None, data_root=Path()):
    return locate_suite(name, "en", target, data_root=data_root, suites_root=root, testbed=Path("t"), cache=Path("c"))


@cache
def public(name, root):
    target = PUBLIC[name].languages[1]
    return load_suite(name, locate(name, target, root).path, "en", target)


def constant(suite):
    return judge(suite, [[-1.0] * len(item.candidates) for item in suite.items])[0]


@pytest.mark.parametrize(
    ("candidates", "scores", "verdict"),
    [
        ("ab", [-1, -2], (100, 50, 0)),
        ("ab", [-2, -1], (0, 50, 0)),
        ("ab", [-1, -1.00005], (0, 50, 100)),
        ("aab", [-1, -1, -2], (100, 50, 0)),
        ("aa", [-1, -2], (0, 0, 0)),
        ("abcd", [-1, -2, math.nan, -3], (0, 25, 0)),
    ],
)
def test_the_true_candidate_must_beat_every_different_one(candidates, scores, verdict):
    [row] = judge(Suite("s", [Item(["x"], 0, [], list(candidates), 0)]), [scores])
    assert (row["accuracy"], row["chance"], row["ties"]) == verdict


def test_results_are_split_by_distance_and_type():
    items = [Item(["x"], 0, [], ["a", "b"], n % 2, None, distance, "t") for n, distance in enumerate([10, -1, 2, 2])]
    rows = judge(Suite("s", items), [[0, -1]] * 4)
    assert [(row["group"], row["key"], row["items"], row["accuracy"]) for row in rows] == [
        ("all", "all", 4, 50),
        ("distance", -1, 1, 0),
        ("distance", 2, 2, 50),
        ("distance", 10, 1, 100),
        ("type", "t", 4, 50),
    ]


@pytest.mark.parametrize("name", SIZES)
def test_a_constant_scorer_gets_nothing_on_a_public_suite(shared, name):
    suite = public(name, shared / "suites")
    assert (constant(suite)["items"], constant(suite)["accuracy"]) == (SIZES[name], 0)
    assert suite.tokenized == (not name.startswith("discevalmt"))
    digest = hashlib.sha256((shared / "suites" / PUBLIC[name].file).read_bytes()).hexdigest()
    assert locate(name, PUBLIC[name].languages[1]).downloads[0].checksum == f"sha256:{digest}"


@pytest.mark.parametrize(("name", "bound"), [("deixis", 50.0), ("lex_cohesion", 45.87)])
def test_the_best_scorer_that_reads_only_the_source_meets_the_leak_bound(shared, name, bound):
    suite = public(name, shared / "suites")
    wins = defaultdict(Counter)
    for item in suite.items:
        wins[tuple(item.source)][item.candidates[item.correct]] += 1
    best = {source: counts.most_common(1)[0][0] for source, counts in wins.items()}
    scores = [[float(text == best[tuple(item.source)]) for text in item.candidates] for item in suite.items]
    assert round(judge(suite, scores)[0]["accuracy"], 2) == bound


def test_voita_and_discevalmt_layouts(tmp_path):
    path = tmp_path / "suite.json"
    path.write_text(json.dumps([{"src": "a _eos b", "dst": ["x _eos y", "x _eos z"], "true_ind": 1, "ctx_dist": 1}]))
    assert load_suite("deixis", path, "en", "ru").items == [Item(["a", "b"], 1, ["x"], ["y", "z"], 1, "target", -1)]
    with pytest.raises(DocmtError, match="not in the format of DiscEvalMT"):
        load_suite("discevalmt-lexical", path, "en", "fr")
    pair = {"incorrect": ["x", "z"], "semi-correct": ["x", "y"]}
    for block in (
        {"src": ["a", "b"], "trg": [pair | {"type": "t"}]},
        {"type": "t", "examples": [{"src": ["a", "b"], "trg": pair}]},
    ):
        path.write_text(json.dumps({"1": block}))
        [item] = load_suite("discevalmt-anaphora", path, "en", "fr").items
        assert item == Item(["a", "b"], 1, ["x"], ["y", "z"], 0, "target", -1, "t")
    path.write_text('{"7": {"src": ["a", "b"]}}')
    with pytest.raises(DocmtError, match="block 7: lacks 'trg'"):
        load_suite("discevalmt-anaphora", path, "en", "fr")


def test_contrapro_joins_its_five_files(tmp_path):
    entry = {"src pronoun": "It", "ref pronoun": "Sie", "ante distance": 1, "errors": [{}, {}]}
    files = {
        "json": json.dumps([entry, entry | {"ante distance": 0, "errors": [{}]}]),
        "text.en": "It is shut.\n" * 3 + "Take it.\n" * 2,
        "text.de": "Sie ist zu.\nEr ist zu.\nEs ist zu.\nNimm sie.\nNimm es.\n",
        "context.en": "\nA door.\n" * 3 + "\n\n" * 2,
        "context.de": "\nEine Tür.\n" * 3 + "\n\n" * 2,
    }
    (tmp_path / "contrapro").mkdir()
    for suffix, text in files.items():
        if suffix != "json":
            with pytest.raises(DocmtError, match=rf"lacks .*contrapro\.{suffix}"):
                locate("contrapro", root=tmp_path)
        (tmp_path / f"contrapro/contrapro.{suffix}").write_text(text, encoding="utf-8")
    location = locate("contrapro", root=tmp_path)
    suite = load_suite("contrapro", location.path, "en", "de")
    assert suite.items == [
        Item(
            ENTRY["source"],
            1,
            ["Eine Tür."],
            ["Sie ist zu.", "Er ist zu.", "Es ist zu."],
            0,
            None,
            -1,
            "it:sie",
        ),
        Item(["Take it."], 0, [], ["Nimm sie.", "Nimm es."], 0, None, 0, "it:sie"),
    ]
    assert len(location.files) == 5 and constant(suite)["accuracy"] == 0
    location.files[2].write_text("Sie ist zu.\n")
    with pytest.raises(DocmtError, match=r"text\.de: has 1 lines"):
        load_suite("contrapro", location.path, "en", "de")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_ones_own_suite_is_read_however_it_was_saved(tmp_path, encoding):
    line = json.dumps(ENTRY | {"target_context": ["Eine\xa0Tu\u0308r. "], "target_language": "DE"})
    (tmp_path / "my doors.jsonl").write_bytes(f"{line}\r\n\r\n".encode(encoding))
    location = locate("my doors.jsonl", data_root=tmp_path)
    assert load_suite(location.name, location.path, "en", "de") == Suite("my-doors", [Item(**ENTRY)])


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (json.dumps(ENTRY | {"correct": 2}), "correct counts from 0"),
        (json.dumps(ENTRY | {"index": 2}), "index counts from 0"),
        (json.dumps(ENTRY | {"target_context": []}), "target_context needs"),
        (json.dumps(ENTRY | {"distanse": 1}), "Did you mean 'distance'"),
        (json.dumps(ENTRY | {"target_language": "fr"}), "is for en→fr"),
        (json.dumps(ENTRY | {"tokenized": True}), "the same in every item"),
        (json.dumps(ENTRY)[:-1], "not valid JSON"),
        (json.dumps([ENTRY]), "JSON Lines"),
    ],
)
def test_a_bad_item_is_named_before_any_training(tmp_path, line, message):
    (tmp_path / "own.jsonl").write_text(f"{json.dumps(ENTRY)}\n{line}\n")
    with pytest.raises(DocmtError, match=f"own.jsonl, line 2: .*{message}"):
        locate("own.jsonl", data_root=tmp_path)


def test_locating_built_in_suites(tmp_path):
    assert locate("sense").files == [Path("t/sense.jsonl")]
    absent = locate("deixis", "ru", root=tmp_path)
    assert absent.files == [absent.path] == [absent.downloads[0].path(Path("c"))]
    assert absent.downloads[0].url.endswith("/consistency_testsets/deixis_test.json")
    (tmp_path / "test.jsonl").write_text(json.dumps(ENTRY))
    for name, message in [
        ("deixis", "is for en→ru"),
        ("pronouns", "mean 'pronoun'"),
        ("test.jsonl", "Rename"),
    ]:
        with pytest.raises(DocmtError, match=message):
            locate(name, data_root=tmp_path)
