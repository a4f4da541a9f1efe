"""What a target would do, in words, before anything runs."""

from pathlib import Path

from docmt.errors import DocmtError
from docmt.experiment.config.checks import check_runs, missing_inputs
from docmt.experiment.config.schema import Config
from docmt.experiment.jobs.data import DataJobs
from docmt.experiment.jobs.given_systems import check_alignment
from docmt.experiment.jobs.models import ModelJobs
from docmt.experiment.jobs.runs import TranslationRun, model_of, runs_for, runs_to_collect
from docmt.experiment.ledger import Ledger
from docmt.experiment.workflow import open_ledger
from docmt.training.settings import Run


def _states(config: Config, places: list[str]) -> dict[str, str]:
    models = ModelJobs(DataJobs(config))
    ledger = open_ledger(models)
    jobs = {place: models.at(place) for place in places}
    return {
        place: "current"
        if ledger.is_current(job)
        else f"to train again: {'; '.join(ledger.changes(job)) or 'its inputs changed'}"
        for place, job in jobs.items()
        if Path(job.path).is_dir()
    }


def _misaligned(config: Config, runs: list[TranslationRun]) -> list[str]:
    data, ledger, problems = DataJobs(config), Ledger(config.data_layout.root), []
    for run in runs:
        try:
            check_alignment(data, run.system, run.task, ledger)
        except DocmtError as error:
            problems.append(str(error))
    return problems


def describe_plan(config: Config, targets: list[str]) -> tuple[str, bool]:
    """The text, and whether every input is there."""
    missing, root = missing_inputs(config), Path(config.data_layout.root)
    runs = runs_for(config, targets) if missing else runs_to_collect(config, targets)
    jobs: dict[str, Run] = {f"pretrained/{run}": config.pretraining_run(run.variant)[0] for run in runs.pretraining}
    trained = filter(None, (model_of(config, run) for run in runs.translation))
    jobs |= {f"models/{run}": config.system(run.system, run.task).run for run in trained}
    tokens = {name: run.schedule.updates * run.schedule.batch_tokens for name, run in jobs.items()}
    if missing or not root.is_dir():  # without its corpus, nothing can be said of a model
        states = {name: "exists" for name in jobs if (root / name).is_dir()}
    else:
        states = _states(config, list(jobs))
    waiting = [name for name in jobs if states.get(name) not in ("current", "exists")]
    missing = missing or _misaligned(config, runs.translation)

    lines = ["Missing inputs:", *(f"  {problem}" for problem in missing)] if missing else ["No input is missing."]
    lines += [f"Warning: {warning}" for warning in check_runs(config, runs)]
    wanted = config.corpus_downloads() if missing else config.wanted_downloads()  # a missing suite cannot be located
    downloads = {d.url for d in wanted if not d.path(config.downloads).exists()}
    if downloads:
        lines += ["", "To download:", *(f"  {url}" for url in sorted(downloads))]
    width = max(len(name) for name in ["run", *jobs])
    lines += ["", f"{'run':<{width}}  {'updates':>9}  {'target tokens':>15}  state"]
    for name, run in jobs.items():
        lines.append(
            f"{name:<{width}}  {run.schedule.updates:>9,}  {tokens[name]:>15,}  {states.get(name, 'to train')}"
        )
    total = sum(tokens[name] for name in waiting)
    lines += ["", f"{len(waiting)} of {len(jobs)} runs to train, on {total:,} target tokens unless they stop early."]
    return "\n".join(lines), not missing
