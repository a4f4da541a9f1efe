"""The tables and figures, and the runs that each needs. The workflow reads this to build its DAG."""

from collections.abc import Mapping
from typing import Annotated, Any, NamedTuple

from pydantic import AfterValidator, Field, PositiveInt

from docmt.errors import DocmtError, suggest
from docmt.evaluation.metrics.statistics import GENERATED_METRICS
from docmt.settings import Name, Settings

TABLES = (
    "pgc_table1",
    "pgc_table2",
    "pgc_table3",
    "pgc_table4",
    "pgc_figure4",
    "pgc_figure5",
    "bert_table1",
    "bert_table2",
    "bert_table3",
    "context",
    "differences",
    "tuning",
    "sweeps",
    "sweeps_figure",
)
SWEEP_VIEWS = ("sweeps", "sweeps_figure")
PAPER_TASKS = (
    "pgc-zh-en",
    "pgc-en-es",
    "pgc-en-de-ted",
    "pgc-en-de-news",
    "pgc-en-ru",
    "bert-zh-en",
    "bert-fr-en",
    "bert-es-en",
)
PGC_MODELS = ("doct", "han", "san", "mcn", "pgc4nmt")
TARGET_CONTEXT_MODELS = ("han", "mcn", "concat", "gtransformer")
CONTEXT_MEASURES = ("gain_alone", "gain_swapped", "gate_share")  # stored as means, so they cannot be resampled
GAP_VARIANTS = {10: "pgc-gap10", 20: "pgc", 30: "pgc-gap30"}

# System -> row label, in the order of the paper's rows.
BERT_ROWS = {
    "bert_table1": {
        "nobert": "Baseline",
        "bert-doc-switches": "+ BERT, large context, switches",
        "bert-doc-switches-deep": "+ all encoder layers",
        "bert-doc-switches-deep-mlm": "+ masked language model",
    },
    "bert_table2": {
        "nobert": "Baseline",
        "bert": "+ BERT",
        "bert-doc": "+ large context",
        "bert-doc-mask": "+ context mask",
        "bert-doc-mask-seg": "+ segment embeddings",
        "bert-doc-switches": "+ reversed positions",
    },
    "bert_table3": {
        "nobert": "Baseline",
        "nobert-prev": "Baseline, small context",
        "nobert-doc": "Baseline, large context",
        "bert": "BERT",
        "bert-prev": "BERT, small context",
        "bert-doc": "BERT, large context",
        "bert-prev-switches": "BERT, switches, small context",
        "bert-doc-switches": "BERT, switches, large context",
    },
}
# Table -> the split that it shows, and its title.
BERT_CAPTIONS = {
    "bert_table1": ("test", "Test BLEU with BERT and large context"),
    "bert_table2": ("dev", "Development BLEU as each part is added"),
    "bert_table3": ("dev", "Development BLEU by length of context"),
}
BERT_NOTE = "Layers are the encoder's. The switches are context mask, segments and reversed positions."


class Ablation(NamedTuple):
    """A table of BLEU in which each row is a variant of the first."""

    title: str
    split: str
    rows: dict[str, str]  # system -> label
    note: str

    @property
    def baseline(self) -> str:
        return next(iter(self.rows))


ABLATIONS = {name: Ablation(title, split, BERT_ROWS[name], BERT_NOTE) for name, (split, title) in BERT_CAPTIONS.items()}


def _check_table(name: str) -> str:
    if name not in TABLES:
        raise ValueError(f"unknown table {name!r}. {suggest(name, TABLES)}")
    return name


TableName = Annotated[str, AfterValidator(_check_table)]


class TableSettings(Settings):
    """The config's `tables` key."""

    include: list[TableName] = Field(default=list(TABLES))  # what the target `tables` builds
    tasks: dict[TableName, list[Name]] = Field(default_factory=dict)  # narrows a table to some tasks
    models: list[Name] = Field(default=list(PGC_MODELS), min_length=1)  # of Tables 1 and 4 and Figure 4
    systems: list[Name] = Field(default_factory=list)  # trained for the tables, and shown beside the config's systems
    gap_ratio_systems: list[Name] = Field(default=["pgc4nmt", "san"], min_length=1)
    pairs: list[tuple[Name, Name]] = Field(default_factory=list)  # further (baseline, system) pairs to test
    side_by_side: tuple[Name, Name] | None = None  # default: the baseline, and the best other system on dev
    sample_sentences: PositiveInt = 10_000  # the most test and dev sentences that the report holds for a task


def is_figure(name: str) -> bool:
    return "figure" in name


def _is_bert_row(system: str) -> bool:
    return system.partition("+")[0].partition("-")[0] in ("bert", "nobert")


def baseline_of(system: str) -> str:
    """The baseline that a system's name implies, for results whose manifest lists none."""
    if "+" in system:
        return system.rpartition("+")[0]
    return "nobert" if _is_bert_row(system) and system != "nobert" else "transformer"


def paper_baselines(system: str) -> list[str]:
    """What the papers' ablations test a system against, whatever its own baseline is."""
    if system.endswith("+pgc"):  # Table 4 and Figure 4
        return [f"{system}-sentence", f"{system}-dae"]
    return [table.baseline for table in ABLATIONS.values() if system in table.rows]


def is_tested(system: str, split: str, metric: str) -> bool:
    """Whether this score gets a significance test. Li et al. report their ablations on dev."""
    if split == "dev":
        return metric == "bleu" and _is_bert_row(system)
    return metric in ("accuracy", *GENERATED_METRICS) or (split == "test" and metric not in CONTEXT_MEASURES)


def table_files(name: str) -> list[str]:
    """The files that `docmt table` writes under tables/."""
    suffixes = ("pdf", "png", "csv") if is_figure(name) else ("md", "csv", "tex")
    return [f"{name}.{suffix}" for suffix in suffixes]


def systems_for(name: str, settings: TableSettings, configured: list[str]) -> list[str]:
    """The systems that a table shows, in its order."""

    def variants(models: list[str], *suffixes: str) -> list[str]:
        return [model + suffix for model in dict.fromkeys(models) for suffix in suffixes]

    if name in BERT_ROWS:
        return list(BERT_ROWS[name])
    if name in SWEEP_VIEWS:
        return configured
    configured = list(dict.fromkeys([*configured, *settings.systems]))
    target_context = [system for system in configured if system.partition("+")[0] in TARGET_CONTEXT_MODELS]
    return {
        "pgc_table1": ["transformer", *variants(settings.models, "", "+pgc")],
        "pgc_table2": [],
        "pgc_table3": ["transformer", "pgc4nmt", "pgc4nmt+pgc", *target_context],
        "pgc_table4": variants(settings.models, "+pgc-sentence", "+pgc"),
        "pgc_figure4": variants(settings.models, "+pgc-dae", "+pgc"),
        "pgc_figure5": variants(settings.gap_ratio_systems, *(f"+{v}" for v in GAP_VARIANTS.values())),
        **{view: list(configured) for view in ("context", "differences", "tuning")},
    }[name]


def pretraining_for(name: str) -> list[str]:
    """The pre-trained variants that a table shows in their own right, for each task's source language."""
    return ["pgc"] if name == "pgc_table2" else []


def needs(name: str) -> list[str]:
    """The keys that a task must set for this table."""
    if name in ("context", "differences"):
        return []
    return ["bert"] if name in BERT_ROWS else ["train", "suites"] if name == "pgc_table3" else ["train"]


def _lacking(name: str, task: Any) -> list[str]:
    settings = {"train": True, **dict(task)}
    return [key for key in needs(name) if not settings.get(key)]


def tasks_for(name: str, settings: TableSettings, tasks: Mapping[str, Any]) -> list[str]:
    """The tasks that a table covers, perhaps none. A task is its settings, as an object or a mapping."""
    able = [task for task, spec in tasks.items() if not _lacking(name, spec)]
    for task in settings.tasks.get(name, []):
        if task not in tasks:
            raise DocmtError(f"tables.tasks.{name}: unknown task {task!r}. {suggest(task, tasks)}")
        if task not in able:
            raise DocmtError(
                f"tables.tasks.{name}: this table needs tasks.{task}.{_lacking(name, tasks[task])[0]} to be set."
            )
    return list(dict.fromkeys(settings.tasks.get(name, able)))


def tables_for(settings: TableSettings, tasks: Mapping[str, Any]) -> list[str]:
    """The tables that the target `tables` builds: those included that cover some task."""
    return [name for name in TABLES if tasks_for(name, settings, tasks) and name in settings.include]
