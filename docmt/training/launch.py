"""Running one training job as several processes."""

import signal
import subprocess
import sys
from collections.abc import Sequence


def torchrun(arguments: Sequence[str], processes: int) -> int:
    """Run `docmt ARGUMENTS` once per process, and pass on a request to save and stop."""
    launcher = [sys.executable, "-P", "-m", "torch.distributed.run", f"--nproc-per-node={processes}"]
    local = ["--nnodes=1", "--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]
    with subprocess.Popen(
        [*launcher, *local, "--no-python", sys.executable, "-P", "-m", "docmt", *arguments]
    ) as team:
        for number in (signal.SIGTERM, signal.SIGUSR1, signal.SIGINT):
            signal.signal(number, lambda *_: team.terminate())
        return team.wait()
