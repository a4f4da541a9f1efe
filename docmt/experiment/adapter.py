"""Everything that docmt needs of Snakemake beyond its documented interface. No other module imports Snakemake.

tests/workflow/test_adapter.py and test_reruns.py exercise it against the installed version.
"""

import json
import logging
import tempfile
from collections import Counter
from collections.abc import Awaitable, Callable, Collection, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from docmt.errors import DocmtError, plain_errors
from docmt.experiment.freshness.job import Job, in_order
from docmt.experiment.workflow_files import workflow_root
from docmt.files import write_text

QUEUED = "squeue --me --all --noheader --format=%i|%T"
WRITE_TEST_BYTES = 4096

Chooser = Callable[[list[Job]], Collection[Job]]  # from the jobs of the targets to the jobs that must run
StatusQuery = Callable[[str, Any], Awaitable[tuple[dict[str, str] | None, float | None]]]


class Snakemake:
    """Wraps the Snakefile's `workflow` object. The methods that are not properties work once the rules are read."""

    def __init__(self, workflow: Any) -> None:
        self._workflow = workflow

    @property
    def has_user_config(self) -> bool:
        return bool(self._workflow.overwrite_configfiles)

    @property
    def config_files(self) -> list[Path]:
        return [Path(file) for file in self._workflow.configfiles]

    @property
    def uses_conda(self) -> bool:
        return any(method.name == "CONDA" for method in self._workflow.deployment_settings.deployment_method)

    @property
    def on_node(self) -> bool:
        """Whether this process is a cluster's job, which reads the Snakefile again to run one rule."""
        return self._workflow.remote_exec

    def uses_cluster(self) -> bool:
        return self._workflow.non_local_exec or self.on_node

    def targets(self) -> list[str]:
        return list(self._workflow.dag_settings.targets)

    def only_touches(self) -> bool:
        return self._workflow.touch

    def runs_jobs(self) -> bool:
        """False for --dry-run, --touch, --dag and the like."""
        return self._workflow.executor_plugin is not None and not (self._workflow.dryrun or self.only_touches())

    def clear_locks(self) -> None:
        """What --unlock does."""
        self._workflow.persistence.cleanup_locks()
        Path(self._workflow.persistence.path, "locks").mkdir(exist_ok=True)

    def choose_jobs_with(self, choose: Chooser, before: Callable[[], object] = bool) -> None:
        """Let `choose` decide which jobs run, in place of Snakemake's dates and records. `before` runs first.

        Snakemake's own triggers cannot do this: they lose their records when a folder is copied, and they run a
        finished job again whenever one of its inputs is made again.
        """
        from snakemake.exceptions import InputFunctionException

        workflow = self._workflow

        async def decide() -> None:
            _run_only(workflow.dag, choose)
            workflow.iocache.deactivate()  # it remembers which files exist, and `choose` may have moved a model

        def build_dag() -> None:
            with plain_errors():
                if workflow.is_main_process:
                    before()
                    if self.runs_jobs():  # without `onstart`, a finished model would be deleted
                        workflow.execution_settings.no_hooks = False
                    workflow.dag_settings.rerun_triggers = frozenset()
                    # This check comes between building the graph and asking what to run. Our stamps replace it.
                    workflow.dag.check_incomplete = decide
                elif self.on_node:
                    # After Ctrl-C the run puts the earlier model back, and a job that is still ending must leave it.
                    workflow.execution_settings.keep_incomplete = True
                try:
                    type(workflow)._build_dag(workflow)
                except InputFunctionException as error:
                    if isinstance(error.__context__, DocmtError | OSError):
                        raise error.__context__ from None
                    raise

        workflow._build_dag = build_dag

    def prepare_cluster(self, config_file: Path) -> None:
        """Give the nodes a copy of the config, because the user may edit theirs while jobs wait in the queue."""
        import snakemake_executor_plugin_slurm as plugin

        write_text(config_file, json.dumps(self._workflow.config, default=str))
        self._workflow.config_settings.configfiles = [config_file]
        plugin.query_job_status = noticing_ended_jobs(plugin.query_job_status)


def _run_only(dag: Any, choose: Chooser) -> None:
    """Make Snakemake run the chosen jobs, with the downloads that they need, and no others."""
    originals: dict[Job, Any] = {}

    @cache
    def is_forced(job: Any) -> bool:
        own = job.rule in dag.forcerules or not dag.forcefiles.isdisjoint(job.output)
        return own or any(map(is_forced, dag.dependencies[job]))

    @cache
    def convert(job: Any) -> Job | None:
        if job.params.get("settings") is None:
            return None
        makers = {str(file): maker for maker, files in dag.dependencies[job].items() for file in files}
        code, skipped = ([str(file) for file in job.input.get(name, [])] for name in ("code", "unfingerprinted"))
        inputs = _without([str(file) for file in job.input], [*code, *skipped])
        needs = (convert(makers[file]) for file in inputs if file in makers)
        converted = Job(
            rule=job.rule.name,
            wildcards=dict(job.wildcards.items()),
            outputs=[str(file) for file in job.output],
            log=str(job.log[0]),
            settings=job.params.settings,
            layout=job.params.get("layout", {}),
            needs=list(dict.fromkeys(filter(None, needs))),
            files=[Path(file) for file in inputs if file not in makers],
            code=[Path(file) for file in code],
            forced=is_forced(job),
        )
        originals[converted] = job
        return converted

    def wanted_by(job: Any) -> list[Job]:
        """A target such as `all` has no output of its own, and stands for its inputs."""
        converted = convert(job)
        return [converted] if converted else [found for need in dag.dependencies[job] for found in wanted_by(need)]

    targets = [job for target in dag.targetjobs for job in wanted_by(target)]
    chosen = set(choose(targets))
    for job in in_order(targets):
        original = originals[job]
        if job in chosen:
            dag.forcefiles.update(original.output)
        # A job that runs makes its dependents run, unless all the files between them are ancient. As inputs they all
        # are, and as outputs none is. So a chosen job is linked by the outputs, and any other by no file at all.
        for need, files in dag.dependencies[original].items():
            dag.depending[need][original] = {file for file in need.output if file in files and job in chosen}


def _without(files: list[str], unwanted: list[str]) -> list[str]:
    """Removes the last occurrences only, because a metric's source file is both an ordinary input and code."""
    counts, kept = Counter(unwanted), []
    for file in reversed(files):
        counts[file] -= 1
        if counts[file] < 0:
            kept.append(file)
    return kept[::-1]


def _check_writable() -> None:
    """Snakemake writes to .snakemake/ before it reads our rules, and gives a long traceback if it cannot."""
    try:
        Path(".snakemake").mkdir(exist_ok=True)
        with tempfile.TemporaryFile(dir=".snakemake") as file:
            file.write(bytes(WRITE_TEST_BYTES))
    except OSError as error:
        raise DocmtError(f"{Path.cwd()}: {error.strerror}") from None


def read_jobs(config: Mapping[str, Any], targets: Sequence[str]) -> list[Job]:
    """The jobs of these targets under this config, as the Snakefile describes them. Nothing runs."""
    from snakemake.api import SnakemakeApi
    from snakemake.settings.enums import Quietness
    from snakemake.settings.types import ConfigSettings, DAGSettings, OutputSettings, ResourceSettings

    jobs: list[Job] = []

    def collect(found: list[Job]) -> list[Job]:
        jobs.extend(found)
        return []

    _check_writable()
    logging.getLogger("snakemake").propagate = False
    with tempfile.TemporaryDirectory() as folder, SnakemakeApi(OutputSettings(quiet={Quietness.ALL})) as api:
        write_text(file := Path(folder, "config.json"), json.dumps(config, default=str))
        settings = ResourceSettings(cores=1), ConfigSettings(configfiles=[file])
        workflow = api.workflow(*settings, snakefile=workflow_root() / "Snakefile")
        dag = workflow.dag(DAGSettings(targets=frozenset(targets)))
        Snakemake(workflow._workflow).choose_jobs_with(collect)
        dag.execute_workflow(executor="dryrun")
    return jobs


def run_command_line(arguments: list[str], terminal_filter: logging.Filter | None) -> int:
    """Run `snakemake ARGUMENTS` in this process. The filter sees the messages for the terminal, not the log file's."""
    from snakemake.cli import get_argument_parser, main

    def attach(record: logging.LogRecord) -> bool:
        """Snakemake creates its handlers only once it runs."""
        for handler in logging.getLogger(record.name).handlers:
            if terminal_filter and handler.name == "DefaultStreamHandler" and terminal_filter not in handler.filters:
                handler.filters.insert(0, terminal_filter)
        return True

    options = get_argument_parser().parse_args(arguments)
    if not options.directory:
        _check_writable()
    logging.raiseExceptions = False  # on a full disk, each message to the log file would print a traceback
    if not (options.dryrun or options.printshellcmds or options.verbose):  # these ask for Snakemake's own messages
        logging.getLogger("snakemake.logging").addFilter(attach)
    logging.getLogger("snakemake").propagate = False  # docmt's handler would print each message again
    try:
        main(arguments)
    except SystemExit as stop:
        return int(bool(stop.code))
    return 0


def noticing_ended_jobs(query: StatusQuery) -> StatusQuery:
    """Corrects the states for which the SLURM plugin would wait for ever.

    It does not know `CANCELLED by 1000`. And after a preemption or a node's failure it trusts SLURM to requeue the
    job, which a site may forbid.
    """

    async def corrected(command: str, logger: Any) -> tuple[dict[str, str] | None, float | None]:
        states, seconds = await query(command, logger)
        if not states:
            return states, seconds
        states = {job: state.partition(" ")[0] for job, state in states.items()}
        ended = {"PREEMPTED": "CANCELLED", "NODE_FAIL": "FAILED"}
        doubtful = {job: ended[state] for job, state in states.items() if state in ended}
        # sacct says the same of a job that waits to run again, which must not be submitted a second time.
        if doubtful and (queued := (await query(QUEUED, logger))[0]) is not None:
            states |= {job: queued.get(job, state) for job, state in doubtful.items()}
        return states, seconds

    return corrected
