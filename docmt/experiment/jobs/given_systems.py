"""Systems that docmt does not train: another tool's files, and `copy`."""

from pathlib import Path

from docmt.corpus.jsonl import read_documents
from docmt.errors import DocmtError, suggest
from docmt.evaluation.settings import OutputFile
from docmt.experiment.config.schema import Config
from docmt.experiment.freshness.fingerprints import Freshness
from docmt.experiment.freshness.job import Job
from docmt.experiment.freshness.selections import Selections


def given_files(config: Config, name: str, task: str) -> dict[str, OutputFile]:
    """The file that holds a system's translation of each split of a task. `copy` has none."""
    system, key = config.system(name, task), f"systems.{name}.translations"
    tests, files = config.test_splits(task), {}
    for place, file in (system.translations or {}).items():
        named, slash, split = place.rpartition("/")
        if not slash and len(system.tasks) > 1:
            raise DocmtError(f"{key}: there are several tasks, so write {task}/{split} for {split}.")
        if slash and named not in system.tasks:
            raise DocmtError(f"{key}: {named!r} is not a task of this system. {suggest(named, system.tasks)}")
        if named in ("", task):
            if split not in ("dev", *tests):
                raise DocmtError(f"{key}: {task} has no set {split!r}. {suggest(split, ['dev', *tests])}")
            if split in files:
                raise DocmtError(f"{key}: the {split} set of {task} is given twice.")
            files[split] = file
    if system.translations and (lacking := [split for split in tests if split not in files]):
        raise DocmtError(f"{key}: needs a file for each test set of {task}, and lacks {', '.join(lacking)}.")
    return {split: files[split] for split in ("dev", *tests) if split in files}


def check_alignment(config: Config, job: Job, freshness: Freshness) -> None:
    """Refuse, before any job starts, the files of an `import_translations` job that do not fit their test sets.

    A set that has yet to be downloaded or generated is left to the job itself.
    """
    from docmt.evaluation.imported import check_lines
    from docmt.preparation.selection import Folders, evaluation_documents

    task, name = job.wildcards["task"], job.wildcards["system"]
    folders = Folders(config.data_root, config.downloads, Path(config.data_layout.testbed()))
    readers = {need.wildcards["split"]: need for need in job.needs}
    for split, file in given_files(config, name, task).items():
        reader = readers[split]
        selection, _ = Selections(config).of(reader.wildcards)
        is_readable = all(Path(path).exists() for path in config.selection_files(selection))
        if freshness.is_current(reader):
            documents = list(read_documents(reader.path))
        elif is_readable and all(map(freshness.is_current, reader.needs)):
            documents = evaluation_documents(selection, folders)
        else:
            continue
        try:
            check_lines(file, split, documents, config.tasks[task].target_variety, config.data_root)
        except DocmtError as error:
            raise DocmtError(f"systems.{name}.translations: {error}") from None
