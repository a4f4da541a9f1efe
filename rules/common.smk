# The checked config, and the jobs that it implies. Each rule takes its inputs and its command from one of them.

from snakemake.settings.types import DeploymentMethod

from docmt.experiment.jobs.data import any_of
from docmt.experiment.jobs.resources import Requests
from docmt.experiment.jobs.reports import TIDY
from docmt.experiment.workflow import Workflow, checked_config
from docmt.experiment.workflow_files import docmt_command, workflow_root
from docmt.reporting.tables.catalogue import TABLES, table_files
from docmt.settings import NAME_PATTERN

# Snakemake would merge the user's config into the demo's.
if not workflow.overwrite_configfiles:

    configfile: str(workflow_root() / "config.yaml")


experiment = checked_config(config, workflow.configfiles)
jobs = Workflow(experiment, workflow)
data, models, views = jobs.data, jobs.models, jobs.views
requests = Requests(experiment, jobs.cluster.is_used)

DATA = experiment.data_layout
ROOT = DATA.root
RUN = "{task}/{system}/seed{seed}"
USE_CONDA = DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method

# `exec` lets a scheduler's signal reach docmt, which then saves its training state.
shell.prefix(f'docmt() {{{{ exec {docmt_command(USE_CONDA)} "$@"; }}}}; ')


wildcard_constraints:
    task=data.task_pattern,
    language=data.language_pattern,
    corpus=data.corpus_pattern,
    backbone=any_of(data.backbones),
    system=NAME_PATTERN,
    variant=f"{NAME_PATTERN}(?:@{NAME_PATTERN})*",
    side="source|target|wordpiece",
    shard=r"\d+",
    seed=r"\d+",
