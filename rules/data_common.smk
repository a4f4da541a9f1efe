# Inputs and parameters of the rules in data.smk.

import re
from pathlib import Path

from docmt.experiment.data_layout import MONO, DataLayout
from docmt.settings import NAME_PATTERN

DATA = DataLayout(ROOT)
DOWNLOAD_FILES = {
    str(download.path(experiment.downloads).relative_to(experiment.downloads)): download
    for download in [*experiment.corpus_downloads(), *DOWNLOADS]
}


def any_of(names):
    return "|".join(re.escape(name) for name in names) or "(?!)"


TASK_PATTERN = any_of(experiment.tasks)
LANGUAGE_PATTERN = any_of({task.source: None for task in experiment.tasks.values()})
CORPUS_PATTERN = f"{TASK_PATTERN}|{MONO}/(?:{LANGUAGE_PATTERN})"


def download_arguments(wildcards):
    download = DOWNLOAD_FILES[wildcards.file]
    checksum = ["--checksum", download.checksum] if download.checksum else []
    return [download.url, *checksum]


def testbed_arguments(wildcards):
    sizes = experiment.testbed.model_dump(exclude_none=True)
    options = [f"--{name.replace('_', '-')}={size}" for name, size in sizes.items()]
    return [*options, f"--output={DATA.testbed()}"]


def bert_location(wildcards):
    return experiment.bert_location(wildcards.task)


def bert_files(wildcards):
    folder = Path(bert_location(wildcards))
    return sorted(str(path) for path in folder.glob("*") if path.is_file())


def selection_of(wildcards):
    if "split" in wildcards.keys():
        return experiment.selection(wildcards.task, wildcards.split)
    if wildcards.corpus in experiment.tasks:
        return experiment.selection(wildcards.corpus, "train")
    return experiment.mono_selection(wildcards.corpus.removeprefix(f"{MONO}/"))


def selection_files(wildcards):
    return experiment.selection_files(selection_of(wildcards))


def selection_settings(wildcards):
    return selection_of(wildcards).model_dump_json(exclude_defaults=True)


def selection_folders(wildcards):
    specs = selection_of(wildcards).corpora.values()
    options = [f"--data-root={experiment.data_root}", f"--testbed={DATA.testbed()}"]
    if any(spec.downloads() for spec in specs):
        options.append(f"--downloads={experiment.downloads}")
    return options


def cleaning_settings(wildcards):
    owner = experiment.tasks.get(wildcards.corpus)
    owner = owner or experiment.languages[wildcards.corpus.removeprefix(f"{MONO}/")]
    return owner.cleaning.model_dump_json(exclude_defaults=True)


def word_shards(corpora):
    return [
        DATA.word_shard(corpus, shard)
        for corpus in corpora
        for shard in range(experiment.shards)
    ]


def training_words(wildcards):
    return word_shards([wildcards.task])


def source_language_of(wildcards):
    return wildcards.get("language") or experiment.tasks[wildcards.task].source


def pretraining_words(wildcards):
    return word_shards(experiment.pretraining_corpora(source_language_of(wildcards)))


def learning_options(wildcards):
    if "language" in wildcards.keys():
        settings = experiment.source_language(wildcards.language)
    else:
        settings = experiment.tasks[wildcards.task]
    return [f"--merges={settings.merges}", f"--casing={settings.casing}"]


def side_text_model(wildcards):
    return {
        "source": DATA.source_text_model(source_language_of(wildcards)),
        "target": DATA.target_text_model(wildcards.task),
        "wordpiece": DATA.wordpiece_text_model(wildcards.task),
    }[wildcards.side]


def dev_options(wildcards):
    side = "--side=target" if wildcards.side == "target" else "--side=source"
    tokenized = "dev" in experiment.pretokenized_splits(wildcards.task)
    return [side, "--tokenized"] if tokenized else [side]


def split_documents(wildcards):
    splits = ["dev", *experiment.test_splits(wildcards.task)]
    return [DATA.documents(wildcards.task, split) for split in splits]


def statistics_options(wildcards):
    splits = [f"{Path(path).stem}={path}" for path in split_documents(wildcards)]
    pretokenized = experiment.pretokenized_splits(wildcards.task)
    generated = ["--generated"] if experiment.is_generated(wildcards.task) else []
    return ["--splits", *splits, "--pretokenized", *pretokenized, *generated]
