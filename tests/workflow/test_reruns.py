"""A corpus is judged by its content, so copying it again retrains nothing."""

SHARDS = "results/copied/shards/en-de/raw"
CONFIG = {
    "name": "copied",
    "preset": "laptop",
    "corpora": {"train": {"source": "train.en", "target": "train.de"}},
    "tasks": {"en-de": {"source": "en", "target": "de", "train": "train"}},
    "systems": ["transformer"],
}


def test_a_large_corpus_is_read_again_only_if_its_content_changed(new_project):
    project = new_project()
    project.configure(CONFIG)
    source, target = project.folder / "train.en", project.folder / "train.de"
    text = ("A line of a document that is long enough.\n" * 10 + "\n") * 3000
    assert len(text) > 1_000_000  # above which Snakemake by default goes by the date alone
    source.write_text(text)
    target.write_text(text)
    project.run(SHARDS)

    source.write_text(text)
    assert project.would_write(SHARDS) == set()
    source.write_text(text.replace("long", "wide", 1))
    assert project.would_write(SHARDS) == {"shards/en-de/raw"}
