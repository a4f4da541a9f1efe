"""Running one training job as several processes."""

import signal
import subprocess
import sys
from collections.abc import Sequence


def torchrun(arguments: Sequence[str], processes: int) -> int:
    """Run `docmt ARGUMENTS` once per process, and pass on a request to save and stop."""
    launcher = [sys.executable, "-P", "-m", __name__, f"--nproc-per-node={processes}"]
    local = ["--nnodes=1", "--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]
    with subprocess.Popen(
        [*launcher, *local, "--no-python", sys.executable, "-P", "-m", "docmt", *arguments]
    ) as workers:
        for number in (signal.SIGTERM, signal.SIGUSR1, signal.SIGINT):
            signal.signal(number, lambda *_: workers.terminate())
        return workers.wait()


def _launch() -> int:
    """torchrun without its traceback: a worker that fails has already said why."""
    from torch.distributed.elastic.multiprocessing.api import SignalException
    from torch.distributed.elastic.multiprocessing.errors import ChildFailedError
    from torch.distributed.run import parse_args, run

    try:
        run(parse_args(sys.argv[1:]))
    except (ChildFailedError, SignalException):
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(_launch())
