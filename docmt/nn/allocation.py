"""Which GPUs this process was given, and why it cannot use them."""

import logging
import os
import warnings

import torch

from docmt.errors import DocmtError

log = logging.getLogger(__name__)


def was_given_gpus() -> bool:
    """By SLURM. An empty CUDA_VISIBLE_DEVICES is the user's way to decline them."""
    declined = os.environ.get("CUDA_VISIBLE_DEVICES") == ""
    return not declined and any(os.environ.get(name) for name in ("SLURM_STEP_GPUS", "SLURM_JOB_GPUS"))


def visible_gpus() -> list[str]:
    """Their numbers, UUIDs or MIG names. Starts no CUDA, which would fix the choice among them."""
    names = [name.strip() for name in os.environ.get("CUDA_VISIBLE_DEVICES", "").split(",") if name.strip()]
    if names and names[0].startswith("MIG-"):  # PyTorch counts these by starting it
        return names
    count = torch.cuda.device_count()
    return names[:count] or [str(index) for index in range(count)]


def require_cuda(reason: str) -> None:
    """Counting GPUs is no proof: those with too old a driver are counted too."""
    try:
        torch.cuda.init()
    except (AssertionError, RuntimeError) as error:
        cause = str(error).partition("\n")[0].rstrip(".")
        raise DocmtError(
            f"{reason}, but PyTorch {torch.__version__} cannot use a GPU here: {cause}. "
            "Install a build that suits this machine's driver, or choose the device `cpu`."
        ) from None


def has_cuda() -> bool:
    """If a GPU is there and of no use, PyTorch's reason becomes a warning of ours, which `docmt run` shows."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        available = torch.cuda.is_available()
    if caught and not available:
        log.warning("Running on the CPU. %s", caught[0].message)
    return available
