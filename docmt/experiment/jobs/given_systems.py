"""Systems that docmt does not train: another tool's files, `copy`, and a `translator` such as a chat model."""

from pathlib import Path
from typing import Any

from docmt.corpus.containers import folder_files
from docmt.corpus.jsonl import read_documents
from docmt.errors import DocmtError, suggest
from docmt.evaluation.settings import OutputFile
from docmt.evaluation.suites.catalogue import suite_name
from docmt.experiment.config.schema import Config
from docmt.experiment.freshness.fingerprints import Freshness
from docmt.experiment.freshness.job import Job
from docmt.experiment.freshness.selections import Selections
from docmt.experiment.freshness.stamps import STAMP
from docmt.experiment.jobs.common import as_inputs
from docmt.systems.chat.prompt import Prompt
from docmt.systems.settings import TranslatorSettings


def _files(config: Config, name: str, task: str) -> dict[str, OutputFile]:
    """The file that holds a system's translation of each set and suite of a task. `copy` has none."""
    system, key = config.system(name, task), f"systems.{name}.translations"
    known, files = [*config.evaluation_splits(task), *map(suite_name, config.tasks[task].suites)], {}
    for place, file in (system.translations or {}).items():
        named, slash, split = place.rpartition("/")
        if not slash and len(system.tasks) > 1:
            raise DocmtError(f"{key}: there are several tasks, so write {task}/{split} for {split}.")
        if slash and named not in system.tasks:
            raise DocmtError(f"{key}: {named!r} is not a task of this system. {suggest(named, system.tasks)}")
        if named in ("", task):
            if split not in known:
                raise DocmtError(f"{key}: {task} has no set {split!r}. {suggest(split, known)}")
            if split in files:
                raise DocmtError(f"{key}: the {split} set of {task} is given twice.")
            files[split] = file
    if system.translations and (lacking := [split for split in config.test_splits(task) if split not in files]):
        raise DocmtError(f"{key}: needs a file for each test set of {task}, and lacks {', '.join(lacking)}.")
    return files


def given_files(config: Config, name: str, task: str) -> dict[str, OutputFile]:
    """By split."""
    files = _files(config, name, task)
    return {split: files[split] for split in config.evaluation_splits(task) if split in files}


def given_suite_files(config: Config, name: str, task: str) -> dict[str, OutputFile]:
    """By suite."""
    return {key: file for key, file in _files(config, name, task).items() if key not in config.evaluation_splits(task)}


def is_probed(config: Config, name: str, task: str) -> bool:
    """Whether a system has a folder under probes/. An outside one has if it translates some suite."""
    system = config.system(name, task)
    if system.translations:
        return bool(given_suite_files(config, name, task))
    return not system.is_given or bool(config.tasks[task].suites)


def located_translator(config: Config, name: str, task: str | None = None) -> TranslatorSettings | None:
    """A system's `translator`, with its paths taken from `data_root`."""
    if not (settings := config.system(name, task).translator):
        return None
    model = settings.model if settings.endpoint else config.checkpoint_location(settings.model)
    prompt = settings.prompt and config.data_root / settings.prompt.expanduser()
    return settings.model_copy(update={"model": model, "prompt": prompt})


def translator_json(config: Config, name: str, task: str) -> str:
    settings = located_translator(config, name, task)
    return settings.model_dump_json(exclude_defaults=True) if settings else ""


def _folder(settings: TranslatorSettings) -> Path | None:
    return Path(settings.model) if not settings.endpoint and Path(settings.model).is_dir() else None


def translator_files(config: Config, name: str, task: str) -> list[str]:
    """The prompt, and the files of a model's folder. A fingerprint has their content."""
    if not (settings := located_translator(config, name, task)):
        return []
    files = (
        [file for file in folder_files(folder).values() if file.name != STAMP] if (folder := _folder(settings)) else []
    )
    return as_inputs([*files, *filter(None, [settings.prompt])])


def translator_identity(config: Config, name: str, task: str) -> dict[str, Any]:
    """What else decides its translations. The key is no setting, so it cannot be here."""
    if not (settings := located_translator(config, name, task)):
        return {}
    model = {} if _folder(settings) else {"model": settings.model}
    return model | settings.identity() | config.system(name, task).search.identity(reads_context=True)


def missing_translator(config: Config, name: str) -> list[str]:
    """A message for a system's prompt or model folder that cannot be used."""
    key = f"systems.{name}.translator"
    if not config.systems[name].translator or not (settings := located_translator(config, name)):
        return []
    try:
        Prompt(settings, "en", "en")
    except OSError as error:
        return [f"{key}.prompt: {settings.prompt}: {error.strerror}."]
    except DocmtError as error:
        return [f"{key}.prompt: {error}"]
    return [] if settings.endpoint else config.missing_checkpoint(key, settings.model)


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
