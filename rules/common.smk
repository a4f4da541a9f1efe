# What every rule shares: the checked config, the functions that look things up in it, and the paths.
#
# A job runs when its fingerprint changes. That is a hash of the rule's `params.settings`, of the content of the
# user's files among its inputs, and of the fingerprints of its other inputs, in their order. Reordering the inputs
# of a rule, or adding to its settings, would therefore make every stored result stale. See docmt/experiment/freshness.
#
# Jobs that find bad input have priority 3, what a training waits for has 2, and training has 1. Scoring comes last,
# so that no long training is left to run alone at the end.

from docmt.experiment.adapter import Snakemake
from docmt.experiment.jobs.common import any_of, input_options
from docmt.experiment.jobs.data import DataJobs
from docmt.experiment.jobs.evaluation import EvaluationJobs
from docmt.experiment.jobs.reports import ReportJobs
from docmt.experiment.jobs.resources import Requests
from docmt.experiment.jobs.synthesis import SynthesisJobs
from docmt.experiment.jobs.training import TrainingJobs
from docmt.experiment.session import Session, checked_config
from docmt.experiment.workflow_files import workflow_root
from docmt.reporting.tables.catalogue import TABLES, table_files
from docmt.settings import NAME_PATTERN

adapter = Snakemake(workflow)

# Snakemake would merge the user's config into the demo's.
if not adapter.has_user_config:

    configfile: str(workflow_root() / "config.yaml")


experiment = checked_config(config, adapter.config_files)
session = Session(experiment, adapter)

data = DataJobs(experiment)
synthesis = SynthesisJobs(experiment)
training = TrainingJobs(experiment)
evaluation = EvaluationJobs(experiment)
reports = ReportJobs(experiment, adapter.targets)
requests = Requests(experiment, adapter.uses_cluster)


pathvars:
    results=experiment.data_layout.root,
    logs="<results>/logs",


# Fingerprints decide what runs, so the dates of files must not.
inputflags:
    ancient,


# In a rule's command, `docmt` is this installation, and it leaves the fingerprint with the job's output.
shell.prefix(session.shell_prefix())


wildcard_constraints:
    task=any_of(experiment.tasks),
    language=any_of(data.languages),
    corpus=any_of(data.corpora),
    part=any_of(data.parts),
    synthetic=any_of(experiment.synthetic),
    backbone=any_of(data.backbones),
    system=NAME_PATTERN,
    variant=f"{NAME_PATTERN}(?:@{NAME_PATTERN})*",
    side="source|target",
    shard=r"\d+",
    seed=r"0|[1-9]\d*",
