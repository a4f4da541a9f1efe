"""What the workflow leaves out of training, and which changes make it prepare the training data again."""

import json
import shutil
from pathlib import Path
from unittest.mock import patch

import pytest

from docmt.corpus.jsonl import read_documents
from docmt.experiment.data_layout import backbone_key
from docmt.experiment.freshness.selections import RECORD, Selections
from docmt.preparation.shards import read_shard
from docmt.settings import merged
from docmt.text.published import read_vocabulary
from tests.in_process import run_in_process, stale_results

ROOT = Path("results/x")
TRAIN, MONO, STATISTICS = "shards/t/raw", "shards/mono/en/raw", "statistics/t.json"
CONFIG = {
    "name": "x",
    "preset": "cpu",
    "corpora": {name: {"source": f"{name}.csv"} for name in ("train", "mono", "test", "clean", "seen")},
    "languages": {"en": {"monolingual": "mono"}},
    "tasks": {"t": {"source": "en", "target": "pt", "train": "train", "test": "test"}},
}


def write(name, numbers, targets=("pt",)):
    rows = [
        [str(number), *(f"This is sentence {line} of story number {number} in {code}" for code in ("en", *targets))]
        for number in numbers
        for line in range(3)
    ]
    Path(f"{name}.csv").write_text("\n".join(map(",".join, [["document", "en", *targets], *rows])))


@pytest.fixture(autouse=True)
def corpora(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, numbers in {"train": range(40), "mono": range(60), "test": [0, 50], "clean": [70], "seen": [1]}.items():
        write(name, numbers)


def task(**changes):
    return merged(CONFIG, {"tasks": {"t": changes}})


def make(config, target=STATISTICS):
    run_in_process(config, str(ROOT / target))


def make_as_an_earlier_release(config):
    with patch.object(Selections, "_was_stored", return_value=True):
        make(config)
    (ROOT / RECORD).unlink()


def stale(config, target=STATISTICS):
    return stale_results(config, str(ROOT / target))


def stories(sentences):
    return {int(sentence.split()[-3]) for sentence in sentences}


def stories_in(corpus):
    return stories(sentence for block in read_shard(ROOT / corpus, 0) for sentence in block.sides[0])


def dev_stories():
    return stories(document.source[0] for document in read_documents(ROOT / "documents/t/dev.jsonl"))


def test_dev_and_test_leave_the_training_and_the_monolingual_text():
    make(CONFIG)
    assert stories_in(TRAIN) == set(range(40)) - {0} - dev_stories()
    assert stories_in(MONO) == set(range(60)) - {0, 50} - dev_stories()
    assert json.loads((ROOT / STATISTICS).read_text())["overlap"]["test"]["in_monolingual"] == 0
    assert stale(CONFIG) == set()


def test_without_monolingual_text_they_leave_the_other_tasks_that_are_pretrained_on():
    other = {"source": "en", "target": "pt", "train": "mono", "dev": "clean", "test": "clean"}
    make(merged(CONFIG, {"tasks": {"u": other}}) | {"languages": {}})
    assert stories_in("shards/u/raw") == set(range(60)) - {0, 50} - dev_stories()


def test_keep_overlap_trains_on_the_test_set():
    make(task(dev="clean"))
    config = task(dev="clean", keep_overlap=True)
    assert TRAIN in stale(config)
    make(config)
    assert stories_in(TRAIN) == set(range(40))


def test_a_new_test_set_changes_the_training_data_only_if_it_is_in_there():
    make(first := task(dev="clean"))
    write("other", [80])
    first["corpora"] = first["corpora"] | {"other": {"source": "other.csv"}, "old": first["corpora"]["test"]}
    unseen, seen = (merged(first, {"tasks": {"t": {"test": ["old", name]}}}) for name in ("other", "seen"))
    assert not {TRAIN, MONO} & stale(unseen)
    assert {TRAIN, MONO} <= stale(seen)
    make(seen)
    assert 1 not in stories_in(TRAIN) | stories_in(MONO)
    Path("seen.csv").write_text(Path("seen.csv").read_text().replace("in pt", "in Portuguese"))
    assert stale(seen) == {"documents/t/seen.jsonl", STATISTICS}


@pytest.mark.parametrize("target", ["pt", "pt-BR"])
def test_stored_results_keep_their_sets_until_the_corpus_changes(target):
    make_as_an_earlier_release(CONFIG)
    config, then = task(target=target), (dev_stories(), stories_in(TRAIN), stories_in(MONO))
    assert 0 in then[1] and stale(config) == set()
    for folder in ("shards", "documents"):
        shutil.rmtree(ROOT / folder)
    assert stale(config) == set()
    run_in_process(config, *(str(ROOT / name) for name in (TRAIN, MONO, "documents/t/dev.jsonl")))
    assert (dev_stories(), stories_in(TRAIN), stories_in(MONO)) == then and stale(config) == set()

    write("train", range(41))
    make(config)
    assert dev_stories() != then[0]
    assert stories_in(TRAIN) == set(range(41)) - {0} - dev_stories()
    assert not dev_stories() & stories_in(MONO)


def test_stored_results_that_read_another_variety_are_made_again():
    write("train", range(40), ("pt", "pt-BR"))
    make_as_an_earlier_release(CONFIG)
    config = task(target="pt-BR")
    assert {TRAIN, "documents/t/dev.jsonl"} <= stale(config)
    assert "documents/t/test.jsonl" not in stale(config)
    make(config)
    assert next(read_shard(ROOT / TRAIN, 0)).sides[1][0].endswith("in pt-BR")


def test_a_stored_backbone_is_fetched_again_only_for_another_tag(tiny_checkpoint):
    name = str(tiny_checkpoint("nllb")[0])
    place = f"backbones/t/{backbone_key(name)}"
    make(task(target="zh", backbone=name), place)
    assert stale(task(target="zh-CN", backbone=name), place) == set()
    traditional = task(target="zh-TW", backbone=name)
    assert stale(traditional, place) == {place}
    make(traditional, place)
    vocabulary = read_vocabulary(ROOT / place / "target-text")
    assert [vocabulary.pieces[row] for row in vocabulary.before] == ["zho_Hant"]
    assert stale(traditional, place) == set() and stale(task(target="zh-CN", backbone=name), place) == {place}


def test_going_back_to_a_test_set_that_was_trained_on_meanwhile_trains_again():
    first, second = task(dev="clean", test="seen"), task(dev="clean", test="clean")
    make(first)
    shutil.rmtree(ROOT / "shards")
    make(second)
    assert 1 in stories_in(TRAIN)
    assert TRAIN in stale(first)
