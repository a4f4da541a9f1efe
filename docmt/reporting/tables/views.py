"""The papers' tables, ours, and the summary, as views of the collected results."""

from collections.abc import Callable
from functools import partial

from docmt.errors import DocmtError
from docmt.reporting.quantities import QUANTITIES
from docmt.reporting.results import Results
from docmt.reporting.tables.catalogue import ABLATIONS, CONTEXT_MEASURES
from docmt.reporting.tables.differences import differences_table
from docmt.reporting.tables.grid import CHANCE, Grid, GridColumn, GridRow
from docmt.reporting.tables.published import published, published_cell
from docmt.reporting.tables.sweeps import best_notes, sweep_table
from docmt.reporting.tables.table import Table, TableCell

MODEL_NAMES = {
    "transformer": "Transformer",
    "doct": "DocT",
    "han": "HAN",
    "san": "SAN",
    "mcn": "MCN",
    "pgc4nmt": "PGC4NMT",
    "concat": "Concatenation",
    "gtransformer": "G-Transformer",
}
NEARLY_ALL = 95  # per cent; a higher ceiling only reflects a few items that contradict each other
GAINS_NOTE = (
    "Gains: nats per reference token with the true context, less the same with each sentence alone, "
    "or with another document's context swapped in."
)
GATE_NOTE = "Gate: the mean weight that a model's gates give the context, from 0 to 1."
GENERATED_NOTES = {
    "generated": "Generated: the same suite, judged by what a system writes after the reference's earlier sentences.",
    "own_context": "Own context: a suite judged by what a system writes after its own earlier sentences. Where one "
    "run was made, the 95% interval over items is in brackets.",
}


class NothingToShow(DocmtError):
    """None of the runs that a table is made from has been collected."""

    def __init__(self, results: Results, name: str) -> None:
        super().__init__(
            f"{results.folder / 'runs.csv'}: has none of the runs that {name} shows. `snakemake {name}` trains them."
        )


def display_name(system: str) -> str:
    model, _, variant = system.partition("+")
    if model not in MODEL_NAMES or variant not in ("", "pgc"):
        return system
    return MODEL_NAMES[model] + (" + PGC" if variant else "")


def coverage(results: Results, name: str) -> tuple[list[str], list[str]]:
    """The table's tasks and systems, less those that have no run at all."""
    wanted = results.systems_of(name)
    run = {task: set(results.systems(task)) for task in results.tasks_of(name)}
    tasks = [task for task in run if run[task].intersection(wanted)]
    if not tasks:
        raise NothingToShow(results, name)
    return tasks, [system for system in wanted if any(system in run[task] for task in tasks)]


def not_run_note(results: Results, name: str, shown: list[str]) -> list[str]:
    absent = [system for system in results.systems_of(name) if system not in shown]
    return [f"Not run: {', '.join(absent)}."] if absent else []


def ceiling_notes(results: Results, task: str) -> list[str]:
    """For each suite, the systems whose accuracy is capped because they cannot read the context that it needs."""
    notes = []
    for suite in results.splits(task, "ceiling"):
        capped: dict[str, list[str]] = {}
        for system in results.systems(task):
            if (best := results.measure(task, system, suite, "ceiling")).seeds and best.mean < NEARLY_ALL:
                capped.setdefault(f"{best.mean:.1f}", []).append(system)
        if limits := "; ".join(f"{best} for {', '.join(systems)}" for best, systems in capped.items()):
            notes.append(
                f"{suite} needs context that some systems cannot read. Their best possible accuracy is {limits}."
            )
    return notes


def undecided_notes(results: Results, task: str) -> list[str]:
    """For each suite, the share of items in which a system's own context may have made another answer right."""
    notes = []
    for suite in results.splits(task, "undecided"):
        shares = {system: results.measure(task, system, suite, "undecided").mean for system in results.systems(task)}
        if listed := ", ".join(f"{system} {share:.1f}%" for system, share in shares.items() if share > 0):
            notes.append(
                f"On {suite}, the reference's answer stood in where a system's own context gave none: {listed}."
            )
    return notes


def _suite_columns(results: Results, task: str) -> list[GridColumn]:
    columns = []
    for suite in results.suites(task):
        is_ranked = suite in results.splits(task, "accuracy")
        headings = {"accuracy": "", "generated": "generated", "own_context": "own context"}
        if not is_ranked:  # so no column before it names the suite
            headings = {metric: f"{suite}, {heading}" for metric, heading in headings.items()}
        columns += [
            GridColumn(metric, suite, heading=heading)
            for metric, heading in headings.items()
            if suite in results.splits(task, metric)
        ]
    return columns


def _by_model(rows: list[GridRow]) -> list[list[GridRow]]:
    blocks: dict[str, list[GridRow]] = {}
    for row in rows:
        blocks.setdefault(row.system.partition("+")[0], []).append(row)
    return list(blocks.values())


def pgc_table1(results: Results) -> Table:
    tasks, systems = coverage(results, "pgc_table1")
    grid = Grid(results, "pgc_table1", _by_model([GridRow(s, (display_name(s),)) for s in systems]))
    grid.add(GridColumn(metric, task=task) for task in tasks for metric in ("bleu", "meteor"))
    notes = not_run_note(results, "pgc_table1", systems)
    return grid.table("Test scores without and with PGC pre-training", ["Model"], notes)


def pgc_table2(results: Results) -> Table:
    specs = [results.tasks[task] for task in results.tasks_of("pgc_table2")]
    runs = results.pretraining[results.pretraining["language"].isin([spec.get("source") for spec in specs])]
    if runs.empty:
        raise NothingToShow(results, "pgc_table2")
    metrics = ("parameters", "updates", "epochs", "seconds")
    columns = [("", "Language"), ("", "Pre-training"), *(("", QUANTITIES[m].heading) for m in metrics)]
    table = Table("The pre-trained models", columns, [], label_columns=2)
    paper = published("pgc_table2")
    for language, models in runs.groupby("language", sort=False):
        declared = [s["paper"] for s in specs if s.get("source") == language and s.get("paper") in paper.values]
        figures = {metric: paper.figures(next(iter(declared), None), metric) for metric in metrics}
        block = []
        for run in models.to_dict("records"):
            variant = run["system"]
            name = TableCell(variant, remark="diverged" if run["status"] == "diverged" else "")
            block.append([TableCell(language), name, *(TableCell(QUANTITIES[m].show(run[m])) for m in metrics)])
            for metric in metrics:
                line = {"language": language, "system": variant, "status": run["status"], "metric": metric}
                table.records.append({**line, "value": run[metric]})
                if variant in figures[metric]:
                    table.records[-1] |= {"published": figures[metric][variant], "published_in": paper.source}
        if declared:
            quoted = [published_cell(figures[m].get("pgc"), QUANTITIES[m].show) for m in metrics]
            block.append([TableCell(language), TableCell("pgc, published", published=True), *quoted])
            table.notes = paper.notes
        table.blocks.append(block)
    table.notes = results.corpora.generated_note(results.tasks_of("pgc_table2")) + table.notes
    return table


def pgc_table3(results: Results) -> Table:
    tasks, systems = coverage(results, "pgc_table3")
    columns = [GridColumn("accuracy", suite, task) for task in tasks for suite in results.splits(task, "accuracy")]
    runs = results.runs[results.runs["task"].isin(tasks)]
    readers = set(runs.loc[runs["reads_target_context"] == "True", "system"])
    rows = [GridRow(s, (display_name(s), "yes" if s in readers else "no")) for s in systems]
    blocks = [[row for row in rows if (row.system in readers) == reads] for reads in (False, True)]
    if columns:
        blocks.append([GridRow(CHANCE, ("Chance", ""))])
    else:  # every run diverged, or none was probed, so no suite has a column
        columns = [GridColumn("accuracy", "", task, "Accuracy") for task in tasks]
    notes = ["An item counts only if the true candidate wins outright; a tie is wrong."]
    notes += [note for task in tasks for note in ceiling_notes(results, task)]
    notes += not_run_note(results, "pgc_table3", systems)
    grid = Grid(results, "pgc_table3", blocks).add(columns)
    return grid.table("Accuracy on the contrastive suites, per cent", ["Model", "Target context"], notes)


def pgc_table4(results: Results) -> Table:
    tasks, systems = coverage(results, "pgc_table4")
    rows = []
    for system in systems:
        model, _, variant = system.rpartition("+")
        encoder = "pre-trained" if variant == "pgc" else "not pre-trained"
        rows.append(GridRow(system, (display_name(model), encoder), baseline=f"{model}+pgc-sentence"))
    grid = Grid(results, "pgc_table4", _by_model(rows)).add(GridColumn("bleu", task=task) for task in tasks)
    notes = [
        "The sentence encoder is pre-trained in every row.",
        *not_run_note(results, "pgc_table4", systems),
    ]
    title = "Test BLEU with the global context encoder pre-trained or not"
    return grid.table(title, ["Model", "Context encoder"], notes, ablated="the row above")


def ablation(name: str, results: Results) -> Table:
    table, (tasks, systems) = ABLATIONS[name], coverage(results, name)
    grid = Grid(
        results, name, [[GridRow(system, (table.rows[system],), baseline=table.baseline) for system in systems]]
    )
    for task in tasks:
        grid.add(
            [GridColumn("encoder_layers", "", task), GridColumn("bleu", table.split, task, gain_over=table.baseline)]
        )
    notes = [f"Gain is over the baseline, {table.baseline}. {table.note}", *not_run_note(results, name, systems)]
    return grid.table(table.title, ["System"], notes)


def _configured(results: Results, name: str) -> tuple[Grid, list[str]]:
    """A row for each task and configured system, and the note on those that were not run."""
    tasks, systems = coverage(results, name)
    blocks = [[GridRow(s, (task, s), task) for s in systems if s in results.systems(task)] for task in tasks]
    return Grid(results, name, blocks), not_run_note(results, name, systems)


def context(results: Results) -> Table:
    grid, not_run = _configured(results, "context")
    grid.add(GridColumn(metric) for metric in ("sacrebleu", "dbleu", "chrf", *results.added_metrics))
    grid.add(GridColumn(metric) for metric in ("gain_alone", "gain_swapped"))
    grid.add(GridColumn(metric, "") for metric in ("parameters", "target_tokens", "seconds", "sentences_per_second"))
    notes = [GAINS_NOTE, "Training time leaves out pre-training. Sentences/s is the speed of decoding."]
    return grid.table("Use of context on the test set, and its cost", ["Task", "System"], notes + not_run)


def tuning(results: Results) -> Table:
    """Dev scores only, so that settings can be chosen from it."""
    grid, not_run = _configured(results, "tuning")
    grid.add(GridColumn(metric, "dev") for metric in dict.fromkeys(["sacrebleu", *results.listed_metrics]))
    grid.add(GridColumn(metric, "dev") for metric in CONTEXT_MEASURES)
    grid.add(GridColumn(metric, "") for metric in ("dev_loss", "updates", "epochs", "seconds"))
    return grid.table("Development scores", ["Task", "System"], [GAINS_NOTE, GATE_NOTE, *not_run])


def sweeps(results: Results) -> Table:
    if table := sweep_table(results):
        return table
    raise NothingToShow(results, "sweeps")


def differences(results: Results) -> Table:
    tasks, systems = coverage(results, "differences")
    table = differences_table(results, tasks, systems, "Differences between systems")
    table.notes += not_run_note(results, "differences", systems)
    return table


def summary(results: Results, task: str) -> Table:
    """Every system that was run on a task."""
    suites = results.splits(task, "accuracy")
    gains = [metric for metric in ("gain_alone", "gain_swapped") if "test" in results.splits(task, metric)]
    systems = [GridRow(system, (system,), task) for system in results.systems(task)]
    grid = Grid(results, "summary", [systems, [GridRow(CHANCE, ("chance",), task)] if suites else []])
    grid.add(GridColumn(metric) for metric in dict.fromkeys(["bleu", "sacrebleu", *results.listed_metrics, *gains]))
    grid.add(_suite_columns(results, task))
    notes = ["Paper BLEU is multi-bleu on tokenised text; standard BLEU is sacreBLEU on raw text."]
    notes += [GAINS_NOTE] if gains else []
    notes += ["Contrastive suites: accuracy in per cent."] if suites else []
    notes += [note for metric, note in GENERATED_NOTES.items() if results.splits(task, metric)]
    notes += undecided_notes(results, task) + ceiling_notes(results, task) + best_notes(results, task)
    return grid.table(f"{results.name}, {task}: test scores", ["System"], notes)


VIEWS: dict[str, Callable[[Results], Table]] = {
    "pgc_table1": pgc_table1,
    "pgc_table2": pgc_table2,
    "pgc_table3": pgc_table3,
    "pgc_table4": pgc_table4,
    **{name: partial(ablation, name) for name in ABLATIONS},
    "context": context,
    "differences": differences,
    "tuning": tuning,
    "sweeps": sweeps,
}
