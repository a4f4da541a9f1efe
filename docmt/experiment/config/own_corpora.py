"""The corpora that a system names under its own `train`, and what translates the synthetic ones among them."""

from typing import NamedTuple

from docmt.decoding.settings import Search
from docmt.errors import DocmtError, suggest
from docmt.experiment.config.schema import Config
from docmt.settings import validate


class SystemOnTask(NamedTuple):
    name: str
    task: str


def corpora_beside_task(config: Config, system: str, task: str) -> list[str]:
    """Those that are prepared apart from the task's own training data."""
    return [name for name in config.system(system, task).corpora if config.training_part(task, name) != "train"]


def is_backward(config: Config, synthetic: str, task: str) -> bool:
    """Whether the text is in the task's target language, and is translated into its source language."""
    return config.synthetic[synthetic].language == config.tasks[task].target


def direction(config: Config, synthetic: str, task: str) -> tuple[str, str]:
    """The variety that the text is in, and the one that it is translated into."""
    source, target = config.tasks[task].source_variety, config.tasks[task].target_variety
    return (target, source) if is_backward(config, synthetic, task) else (source, target)


def translating_system(config: Config, synthetic: str, task: str) -> SystemOnTask | None:
    """The system of this experiment that translates the text, or None if a `translator` does."""
    settings, key = config.synthetic[synthetic], f"synthetic.{synthetic}"
    if not settings.system:
        return None
    if settings.system not in config.system_names:
        hint = suggest(settings.system, config.system_names)
        raise DocmtError(f"{key}.system: unknown name {settings.system!r}. {hint}")
    if (system := config.system(settings.system)).translator:  # which is asked for either direction
        return SystemOnTask(settings.system, task)
    if system.is_given:
        raise DocmtError(f"{key}.system: {settings.system} has only stored translations, and can make no new ones.")
    languages = config.tasks[task].source, config.tasks[task].target
    wanted = languages[::-1] if is_backward(config, synthetic, task) else languages
    fitting = [name for name in system.tasks if (config.tasks[name].source, config.tasks[name].target) == wanted]
    if not fitting:
        raise DocmtError(f"{key}.system: {settings.system} runs on no task from {wanted[0]} to {wanted[1]}. Add one.")
    chosen = settings.task or (task if task in fitting else fitting[0] if len(fitting) == 1 else None)
    if chosen is None or chosen not in fitting:
        raise DocmtError(f"{key}.task: name the task whose model translates, one of {', '.join(fitting)}.")
    return SystemOnTask(settings.system, chosen)


def search_for(config: Config, synthetic: str, task: str) -> Search:
    system = translating_system(config, synthetic, task)
    search = config.system(*system).search if system else config.decoding
    changes = config.synthetic[synthetic].decoding
    return validate(Search, search.model_dump() | changes, f"synthetic.{synthetic}.decoding")


def check_own_corpora(config: Config, name: str, task: str, waiting: tuple[SystemOnTask, ...] = ()) -> None:
    """`waiting` holds the systems that cannot be trained before this one."""
    system, key, settings = config.system(name, task), f"systems.{name}.train", config.tasks[task]
    if (name, task) in waiting:
        raise DocmtError(f"{key}: it would need its own translations to be trained. Let another system make them.")
    waiting = (*waiting, SystemOnTask(name, task))
    if system.start_from:
        check_own_corpora(config, system.start_from, task, waiting)
    parallel = [corpus for corpus in system.corpora if corpus not in config.synthetic]
    for problem in config.corpus_problems(key, parallel, [settings.source, settings.target]):
        raise DocmtError(problem)
    for corpus in system.corpora:
        if corpus not in config.synthetic:
            if corpus in (*settings.dev, *settings.test) and not settings.keep_overlap:
                raise DocmtError(f"{key}: {corpus!r} is a dev or test set of {task}.")
            continue
        if (language := config.synthetic[corpus].language) not in (settings.source, settings.target):
            raise DocmtError(f"{key}: {corpus!r} is in {language}, which {task} lacks. Give the system its `tasks`.")
        search_for(config, corpus, task)
        if translator := translating_system(config, corpus, task):
            check_own_corpora(config, *translator, waiting)
