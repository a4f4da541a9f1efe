"""What it takes to run jobs on other machines, each of which reads the Snakefile again."""

import json
import uuid
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any

from docmt.files import remove, write_text

SUBMITTED = Path(".snakemake/docmt/submitted")
CONFIG, COMMANDS = "config.json", "commands.json"
QUEUED = "squeue --me --all --noheader --format=%i|%T"

StatusQuery = Callable[[str, Any], Awaitable[tuple[dict[str, str] | None, float | None]]]


class Cluster:
    """A job may start days after its run did, and must not see what has been edited since.

    It would give its result the fingerprint of the new config or corpus, though its inputs came from the old one.
    """

    def __init__(self, snakemake: Any) -> None:
        self._snakemake, self._folder = snakemake, SUBMITTED / uuid.uuid4().hex

    def is_used(self) -> bool:
        return self._snakemake.non_local_exec or self.on_node

    @property
    def on_node(self) -> bool:
        return self._snakemake.remote_exec

    def open(self) -> None:
        """Give the nodes the config and the commands as they are now."""
        import snakemake_executor_plugin_slurm as plugin

        snakemake = self._snakemake
        submitted = [job for job in snakemake.dag.needrun_jobs() if not job.is_local]
        commands = {str(output): job.params.command for job in submitted for output in job.output}
        write_text(self._folder / COMMANDS, json.dumps(commands))
        write_text(self._folder / CONFIG, json.dumps(snakemake.config, default=str))
        snakemake.config_settings.configfiles = [self._folder / CONFIG]
        plugin.query_job_status = noticing_stopped_jobs(plugin.query_job_status)

    def take_command(self, output: str) -> list[str]:
        """On a node, the command that the run chose for this output."""
        # After Ctrl-C the run puts an earlier model back in this place, while the job may still be ending.
        self._snakemake.execution_settings.keep_incomplete = True
        return json.loads(Path(self._snakemake.overwrite_configfiles[0]).with_name(COMMANDS).read_bytes())[output]

    def close(self) -> None:
        remove(self._folder)


def noticing_stopped_jobs(query: StatusQuery) -> StatusQuery:
    """The SLURM plugin waits forever for a job that is `CANCELLED by 1000`, or preempted and not requeued."""

    async def corrected(command: str, logger: Any) -> tuple[dict[str, str] | None, float | None]:
        states, seconds = await query(command, logger)
        if not states:
            return states, seconds
        states = {job: state.partition(" ")[0] for job, state in states.items()}
        preempted = {job for job, state in states.items() if state == "PREEMPTED"}
        # sacct can say the same of a job that waits to run again, which must not be submitted a second time.
        if preempted and (queued := (await query(QUEUED, logger))[0]) is not None:
            states |= {job: queued.get(job, "CANCELLED") for job in preempted}
        return states, seconds

    return corrected
