# The checked config, and the inputs and parameters of the rules that run models.

import json
import os
import sys
import time
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from snakemake.settings.types import DeploymentMethod

from docmt.errors import DocmtError
from docmt.experiment.checks import check_runs, load_config, missing_inputs
from docmt.experiment.runs import TARGETS, runs_for, runs_to_collect, tables_of
from docmt.experiment.workflow_files import docmt_command, workflow_root
from docmt.models import MODELS
from docmt.reporting.catalogue import TABLES, table_files, tasks_for
from docmt.settings import NAME_PATTERN, read_yaml

# Snakemake would merge the user's config into the demo's.
if not workflow.overwrite_configfiles:

    configfile: str(workflow_root() / "config.yaml")


def requested_targets():
    """A file of a table stands for that table, and any other file for the default target."""
    given = workflow.dag_settings.targets if workflow.dag_settings else []
    names = ["tables" if Path(t).name == "report.html" else Path(t).stem for t in given]
    return [name if name in TARGETS else "all" for name in names] or ["all"]


@contextmanager
def plain_errors():
    """Snakemake would bury the message under a traceback of its own."""
    try:
        yield
    except DocmtError as error:
        print(f"docmt: error: {error}", file=sys.stderr)
        sys.exit(1)


def checked_experiment():
    with plain_errors():
        for path in workflow.configfiles:
            read_yaml(Path(path))  # Snakemake lets a repeated key pass
        where = os.path.relpath(workflow.configfiles[-1])
        loaded = load_config(config, where)
        if problems := missing_inputs(loaded):
            hint = f"Relative paths start at data_root, now {loaded.data_root}"
            raise DocmtError("\n".join([*problems, hint]))
        return loaded


@cache
def collected_runs():
    """For input functions only: while Snakemake reads the rules, it does not yet know the targets."""
    with plain_errors():
        runs = runs_to_collect(experiment, requested_targets())
        for warning in check_runs(experiment, runs):
            print(f"docmt: warning: {warning}", file=sys.stderr)
        return runs


experiment = checked_experiment()
STARTED = time.time()
ROOT = experiment.data_layout.root
RUN = "{task}/{system}/seed{seed}"
USE_CONDA = DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method
SUITES = {task: experiment.suites(task) for task in experiment.tasks}
DOWNLOADS = [s.download for suites in SUITES.values() for s in suites if s.download]

# `exec` lets a scheduler's signal reach docmt, which then saves its training state.
shell.prefix(f'docmt() {{{{ exec {docmt_command(USE_CONDA)} "$@"; }}}}; ')


wildcard_constraints:
    task=NAME_PATTERN,
    system=NAME_PATTERN,
    variant=NAME_PATTERN,
    language="[a-z]+",
    seed=r"\d+",


def files_of(target):
    """Model folders are listed too, since Snakemake does not remake a missing file that nothing asks for."""
    if target in TABLES and not tasks_for(target, experiment.tables, experiment.tasks):
        return (
            collected_folders  # which refuses this target, but only if it is asked for
        )
    runs = runs_for(experiment, [target])
    tables = [f for name in tables_of(experiment, [target]) for f in table_files(name)]
    return [
        *runs.folders(ROOT),
        *(f"{ROOT}/samples/{run}.txt" for run in runs.pretraining),
        *(f"{ROOT}/tables/{file}" for file in tables),
        *([f"{ROOT}/report.html"] if target == "tables" else []),
        f"{ROOT}/summary.md",
    ]


def print_summary():
    log = Path(DATA.log("summary"))
    if workflow.is_main_process and log.exists() and log.stat().st_mtime > STARTED:
        print(f"\n{log.read_text(encoding='utf-8')}")


def gpu_count(count):
    """On a cluster, `device: auto` means GPUs."""
    on_cluster = experiment.device == "auto" and workflow.non_local_exec
    return count if experiment.device == "cuda" or on_cluster else 0


def training_gpus(wildcards):
    return gpu_count(experiment.gpus)


def one_gpu(wildcards):
    return gpu_count(1)


def pretraining_arguments(wildcards):
    run, seed = experiment.pretraining_run(wildcards.variant)
    return [f"--settings={json.dumps(run.essentials())}", f"--seed={seed}"]


def schedule_of(wildcards):
    if "variant" in wildcards.keys():
        return experiment.pretraining_run(wildcards.variant)[0].schedule
    return experiment.system(wildcards.system).run.schedule


def passes(wildcards):
    return schedule_of(wildcards).accumulate


def save_minutes(wildcards):
    return str(schedule_of(wildcards).save_minutes)


def resume_folder(wildcards, output):
    return f"{ROOT}/resume/{Path(output[0]).relative_to(ROOT)}"


def results_folder(wildcards):
    return ROOT


def training_inputs(wildcards):
    task, system = wildcards.task, experiment.system(wildcards.system)
    language = experiment.tasks[task].source
    inputs = {"target_text": DATA.target_text_model(task)}
    if system.run.model == "bert":
        side, inputs["bert"] = "wordpiece", DATA.bert(task)
        inputs["source_text"] = DATA.wordpiece_text_model(task)
    else:
        side, inputs["source_text"] = "source", DATA.source_text_model(language)
    if system.pretraining:
        inputs["pretrained"] = f"{ROOT}/pretrained/{language}/{system.pretraining}"
    if system.start_from:
        run = RUN.format(task=task, system=system.start_from, seed=wildcards.seed)
        inputs["start_from"] = f"{ROOT}/models/{run}"
    ids = [DATA.ids(task, x, y) for x in ("train", "dev") for y in (side, "target")]
    return {**inputs, "ids": ids}


def training_arguments(wildcards):
    inputs = training_inputs(wildcards) | {"ids": f"{ROOT}/ids/{wildcards.task}"}
    settings = json.dumps(experiment.system(wildcards.system).run.essentials())
    flags = [f"--{name.replace('_', '-')}={path}" for name, path in inputs.items()]
    return [*flags, f"--settings={settings}", f"--seed={wildcards.seed}"]


def split_pairs(wildcards):
    return [f"{Path(path).stem}={path}" for path in split_documents(wildcards)]


def pretokenized(wildcards):
    splits = experiment.pretokenized_splits(wildcards.task)
    return ["--pretokenized", *splits] if splits else []


def model_and_splits(wildcards):
    model = experiment.system(wildcards.system).run.model
    trusted = [] if model in MODELS else [f"--model-class={model}"]
    return ["--documents", *split_pairs(wildcards), *pretokenized(wildcards), *trusted]


def decoding_arguments(wildcards):
    settings = experiment.decoding.model_dump_json(exclude_defaults=True)
    return [*model_and_splits(wildcards), f"--settings={settings}"]


def suite_files(wildcards):
    return [str(file) for suite in SUITES[wildcards.task] for file in suite.files]


def probing_arguments(wildcards):
    suites = [f"{suite.name}={suite.path}" for suite in SUITES[wildcards.task]]
    sample = f"--gain-sentences={experiment.gain_sentences}"
    return [*model_and_splits(wildcards), sample, "--suites", *suites]


def scoring_arguments(wildcards):
    settings = experiment.scoring.model_dump_json(
        exclude={"resamples"}, exclude_defaults=True
    )
    splits = ["--references", *split_pairs(wildcards), *pretokenized(wildcards)]
    return [*splits, f"--settings={settings}"]


def resolved_config(wildcards):
    return json.dumps(experiment.resolved())


def collected_folders(wildcards):
    return collected_runs().folders(ROOT)


def collecting_arguments(wildcards):
    runs = ["--runs", *map(str, collected_runs().translation)]
    pretrained = ["--pretrained", *map(str, collected_runs().pretraining)]
    return [*runs, *pretrained, f"--resamples={experiment.scoring.resamples}"]
