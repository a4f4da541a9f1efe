import pytest

from docmt.errors import DocmtError
from docmt.experiment.config.data import DataConfig
from docmt.settings import validate

CORPORA = {
    "news": {"source": "news.en", "target": "news.de"},
    "talks": {"source": "talks.en", "target": "talks.de", "tokenized": True},
    "test": {"generated": "test"},
    "mono": {"generated": "mono"},
}
TASK = {"source": "EN", "target": "ger", "train": "news"}


def config(task=None, **top):
    data = {"name": "x", "corpora": CORPORA, "tasks": {"a": TASK | (task or {})}}
    return validate(DataConfig, data | top, "config")


@pytest.mark.parametrize(
    ("task", "top", "message"),
    [
        ({"train": "new"}, {}, "tasks.a.train: unknown corpus 'new'. Did you mean 'news'"),
        ({"train": ["news", "news"]}, {}, "listed twice"),
        ({"target": "german"}, {}, "tasks.a.target: unknown language"),
        ({"target": False}, {}, "put it in quotes"),
        ({"dev": "mono"}, {}, "no target side"),
        ({"dev": ["news", "talks"]}, {}, "all or none"),
        ({"test": ["news", "test"]}, {}, "Rename 'test'"),
        ({"test": "test", "target": "fr"}, {}, "generated from en to de"),
        ({"cleaning": {"max_word": 5}}, {}, "Did you mean 'max_words'"),
        ({}, {"languages": {"de": {}}}, "languages.de: no task"),
        ({}, {"tasks": {"mono": TASK}}, "Rename the task"),
    ],
)
def test_mistakes_name_their_key(task, top, message):
    with pytest.raises(DocmtError, match=message):
        config(task, **top)


def test_splits():
    several = config({"test": ["news", "talks"]})
    assert (several.test_splits("a"), several.pretokenized_splits("a")) == (["news", "talks"], ["talks"])
    assert several.selection("a", "train").held_out == ["dev"]
    assert list(several.selection("a", "talks").corpora) == ["talks"]
    held_out = config({"train": ["talks", "news"]})
    assert (held_out.test_splits("a"), held_out.pretokenized_splits("a")) == (["test"], ["dev", "test"])
    assert held_out.selection("a", "test").part == "test"


def test_another_test_set_leaves_the_training_data_alone():
    first, second = (config({"dev": "news", "test": name}) for name in ("talks", "test"))
    assert first.selection("a", "train") == second.selection("a", "train")


def test_training_sources_stand_in_for_monolingual_data():
    tasks = {"a": TASK, "same": TASK | {"merges": 5}, "other": TASK | {"train": "talks"}}
    assert config(tasks=tasks).pretraining_corpora("en") == ["a", "other"]
    assert config(languages={"en": {"monolingual": "mono"}}).pretraining_corpora("en") == ["mono/en"]


def test_only_files_in_use_must_exist(tmp_path):
    experiment = config({"bert": "./my-bert"}, data_root=tmp_path)
    (tmp_path / "news.en").write_text("One.\n")
    corpus, encoder = experiment.missing_files()
    assert corpus.startswith("corpora.news: ") and "news.de: not found" in corpus
    assert encoder == "tasks.a.bert: ./my-bert: no such folder."
    (tmp_path / "news.de").write_text("Eins.\n")
    (tmp_path / "my-bert").mkdir()
    assert experiment.missing_files() == []
