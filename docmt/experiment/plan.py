"""What a target would do, in words, before anything runs."""

from pathlib import Path

from docmt.experiment.checks import check_runs, missing_inputs
from docmt.experiment.config import Config
from docmt.experiment.runs import runs_for
from docmt.training.settings import Run


def describe_plan(config: Config, targets: list[str]) -> tuple[str, bool]:
    """The text, and whether every input is there."""
    runs, root, missing = runs_for(config, targets), Path(config.data_layout.root), missing_inputs(config)
    jobs: dict[str, Run] = {f"pretrained/{run}": config.pretraining_run(run.variant)[0] for run in runs.pretraining}
    jobs |= {f"models/{run}": config.system(run.system, run.task).run for run in runs.translation}
    tokens = {name: run.schedule.updates * run.schedule.batch_tokens for name, run in jobs.items()}
    waiting = [name for name in jobs if not (root / name).is_dir()]

    lines = ["Missing inputs:", *(f"  {problem}" for problem in missing)] if missing else ["No input is missing."]
    lines += [f"Warning: {warning}" for warning in check_runs(config, runs)]
    downloads = {d.url for d in config.corpus_downloads() if not d.path(config.downloads).exists()}
    if downloads:
        lines += ["", "To download:", *(f"  {url}" for url in sorted(downloads))]
    width = max(len(name) for name in ["run", *jobs])
    lines += ["", f"{'run':<{width}}  {'updates':>9}  {'target tokens':>15}  state"]
    for name, run in jobs.items():
        state = "to train" if name in waiting else "exists"
        lines.append(f"{name:<{width}}  {run.schedule.updates:>9,}  {tokens[name]:>15,}  {state}")
    total = sum(tokens[name] for name in waiting)
    lines += [
        "",
        f"{len(waiting)} of {len(jobs)} runs to train, on {total:,} target tokens unless they stop early.",
    ]
    if len(waiting) < len(jobs):
        lines.append("A run that exists is trained again if its settings or data changed: see `docmt run --dry-run`.")
    return "\n".join(lines), not missing
