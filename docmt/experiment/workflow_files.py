"""Where the workflow's files are, in a checkout or in the wheel, and how its jobs call docmt."""

import hashlib
import shlex
import sys
from contextlib import suppress
from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]


def workflow_root() -> Path:
    """The folder that holds the Snakefile, config.yaml, rules/, envs/, profiles/ and recipes/."""
    packaged = PACKAGE / "workflow"
    return packaged if packaged.is_dir() else PACKAGE.parent


def docmt_command(use_conda: bool) -> str:
    """The start of a shell command that runs docmt, whatever is on the PATH."""
    # -P keeps the user's own files in the working folder from shadowing a library.
    if not use_conda:
        return shlex.join([sys.executable, "-P", "-m", "docmt"])
    return shlex.join(["env", f"PYTHONPATH={_folder_with_only_docmt()}", "python", "-s", "-P", "-m", "docmt"])


def _folder_with_only_docmt() -> Path:
    """A folder with a link to this package, whose real parent would also expose the outer libraries.

    It lies in the working folder, which a cluster's nodes share.
    """
    folder = Path(".snakemake/docmt", hashlib.sha256(bytes(PACKAGE)).hexdigest()[:12]).absolute()
    folder.mkdir(parents=True, exist_ok=True)
    with suppress(FileExistsError):
        (folder / "docmt").symlink_to(PACKAGE, target_is_directory=True)
    return folder
