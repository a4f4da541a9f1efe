"""Where the workflow's files are, in a checkout or in the wheel, and how its jobs call docmt."""

import hashlib
import shlex
import sys
from contextlib import suppress
from pathlib import Path

from docmt.errors import DocmtError, suggest

PACKAGE = Path(__file__).resolve().parents[1]
TEMPLATE = PACKAGE / "experiment" / "config" / "template.yaml"


def workflow_root() -> Path:
    """The folder that holds the Snakefile, config.yaml, rules/, envs/, profiles/ and recipes/."""
    packaged = PACKAGE / "workflow"
    return packaged if packaged.is_dir() else PACKAGE.parent


def find_config(name: str) -> Path:
    """The user's file, or else the recipe of that name, such as recipes/europarl.yaml."""
    if Path(name).is_file():
        return Path(name)
    recipes = {f"recipes/{path.name}": path for path in workflow_root().glob("recipes/*.yaml")}
    if recipe := recipes.get(Path(name).as_posix()):
        return recipe
    raise DocmtError(f"{name}: no such config file, nor a recipe of docmt's. {suggest(name, recipes)}")


def find_profile(name: str) -> Path:
    """The user's profile, or else ours, given as `slurm` or `profiles/slurm`.

    Snakemake ignores a profile that it cannot find, and would then train on the login node.
    """
    root = workflow_root()
    for path in (Path(name), Path("profiles", name), root / name, root / "profiles" / name):
        if path.is_file() or any(path.glob("config*.yaml")) or any(path.glob("profile*.yaml")):
            return path
    known = [path.name for path in (root / "profiles").iterdir()]
    raise DocmtError(f"{name}: no such workflow profile. {suggest(Path(name).name, known)}")


def python_command(use_conda: bool) -> str:
    """The start of a shell command whose Python imports this docmt, whatever is on the PATH."""
    # -P keeps the user's own files in the working folder from shadowing a library.
    if not use_conda:
        return shlex.join([sys.executable, "-P"])
    return shlex.join(["env", f"PYTHONPATH={_folder_with_only_docmt()}", "python", "-s", "-P"])


def _folder_with_only_docmt() -> Path:
    """A folder that holds a link to this package and nothing else.

    The package's real parent may be site-packages, whose libraries would hide those of the conda environment. The
    folder lies in the working folder, which a cluster's nodes share.
    """
    folder = Path(".snakemake/docmt", hashlib.sha256(bytes(PACKAGE)).hexdigest()[:12]).absolute()
    folder.mkdir(parents=True, exist_ok=True)
    with suppress(FileExistsError):
        (folder / "docmt").symlink_to(PACKAGE, target_is_directory=True)
    return folder
