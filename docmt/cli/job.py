"""`python -m docmt.cli.job SESSION COMMAND...`: what `docmt COMMAND...` means inside a rule.

It runs the command, and then stamps the output. A job does that itself, so that a long training still counts as
finished if Snakemake was killed in the meantime.
"""

import json
import os
import sys
from pathlib import Path

from docmt.cli.main import main
from docmt.errors import plain_errors
from docmt.experiment import locks
from docmt.experiment.freshness.stamps import write_stamp


def _is_our_log(path: str) -> bool:
    """Every rule sends its standard error to a log of its own, which thus tells a job which one it is."""
    return Path(path).exists() and os.path.samestat(Path(path).stat(), os.fstat(sys.stderr.fileno()))


@plain_errors()
def run_job(session_folder: str, *command: str) -> int:
    session = json.loads(Path(session_folder, "jobs.json").read_bytes())
    job = next((job for log, job in session["jobs"].items() if _is_our_log(log)), None)  # a download has no stamp
    for name in (locks.ANY_EXPERIMENT, Path(session["root"]).name):
        locks.join(name)
    status = main(command)
    if job and not status:
        write_stamp(session["root"], job["output"], job["stamp"])
    return status


if __name__ == "__main__":
    sys.exit(run_job(*sys.argv[1:]))
