"""What a target would do, in words, before anything runs."""

from pathlib import Path
from typing import Any

from docmt.errors import DocmtError
from docmt.experiment.adapter import read_jobs
from docmt.experiment.config.checks import check_runs, load_config, missing_inputs
from docmt.experiment.config.schema import Config
from docmt.experiment.freshness.fingerprints import Freshness
from docmt.experiment.freshness.job import Job, in_order
from docmt.experiment.jobs.given_systems import check_alignment
from docmt.experiment.jobs.runs import Runs, model_of, runs_for, runs_to_collect
from docmt.experiment.session import open_results
from docmt.training.settings import Schedule


def _schedules(config: Config, runs: Runs) -> dict[str, Schedule]:
    """Of each model to be trained, by its folder under the results."""
    pretrained = {f"pretrained/{run}": config.pretraining_run(run.variant)[0].schedule for run in runs.pretraining}
    trained = filter(None, (model_of(config, run) for run in runs.translation))
    return pretrained | {f"models/{run}": config.system(run.system, run.task).run.schedule for run in trained}


def _state(job: Job, freshness: Freshness) -> str:
    if freshness.is_current(job):
        return "current, and kept under previous/" if freshness.kept(job) else "current"
    if Path(job.path).is_dir():
        return f"to train again: {'; '.join(freshness.changes(job)) or 'its inputs changed'}"
    return "to train"


def _inspect(content: dict[str, Any], config: Config, targets: list[str]) -> tuple[dict[str, str], list[str]]:
    """The state of each model, and a message for each outside translation that does not fit its test set."""
    jobs, freshness, problems = list(in_order(read_jobs(content, targets))), Freshness(config.data_layout.root), []
    freshness.complete_stamps(jobs)
    for job in jobs:
        if job.rule == "import_translations":
            try:
                check_alignment(config, job, freshness)
            except DocmtError as error:
                problems.append(str(error))
    return {freshness.place(job): _state(job, freshness) for job in jobs if freshness.kind(job) == "model"}, problems


def _runs_table(schedules: dict[str, Schedule], states: dict[str, str]) -> list[str]:
    tokens = {name: schedule.updates * schedule.batch_tokens for name, schedule in schedules.items()}
    width = max(len(name) for name in ["run", *schedules])
    lines = [f"{'run':<{width}}  {'updates':>9}  {'target tokens':>15}  state"]
    for name, schedule in schedules.items():
        lines.append(f"{name:<{width}}  {schedule.updates:>9,}  {tokens[name]:>15,}  {states[name]}")
    waiting = [name for name in schedules if states[name].startswith("to train")]
    total = sum(tokens[name] for name in waiting)
    ending = f"{len(waiting)} of {len(schedules)} runs to train, on {total:,} target tokens unless they stop early."
    return [*lines, "", ending]


def describe_plan(content: dict[str, Any], where: str, targets: list[str]) -> tuple[str, bool]:
    """The plan for a config's content, and whether every input is there."""
    config = load_config(content, where)
    problems, root = missing_inputs(config), Path(config.data_layout.root)
    if not problems and root.is_dir():
        open_results(config)
    runs = runs_for(config, targets) if problems else runs_to_collect(config, targets)
    warnings, schedules = check_runs(config, runs), _schedules(config, runs)
    wanted = config.corpus_downloads() if problems else config.wanted_downloads()  # a missing suite cannot be located
    downloads = {download.url for download in wanted if not download.path(config.downloads).exists()}
    # Without its corpus, it cannot be said whether a model is current.
    states = {name: "exists" if (root / name).is_dir() else "to train" for name in schedules}
    if not problems and (root.is_dir() or config.given_names):
        found, problems = _inspect(content, config, targets)
        states |= found

    lines = ["Missing inputs:", *(f"  {problem}" for problem in problems)] if problems else ["No input is missing."]
    lines += [f"Warning: {warning}" for warning in warnings]
    if downloads:
        lines += ["", "To download:", *(f"  {url}" for url in sorted(downloads))]
    return "\n".join([*lines, "", *_runs_table(schedules, states)]), not problems
