"""What an experiment was run with."""

import platform
from contextlib import suppress
from importlib import metadata
from pathlib import Path

import yaml

from docmt import __version__
from docmt.experiment.baselines import all_baselines
from docmt.experiment.config import Config
from docmt.files import write_record, write_text

PACKAGES = (
    "torch",
    "snakemake",
    "numpy",
    "pandas",
    "sacremoses",
    "jieba",
    "opencc",
    "subword-nmt",
    "sacrebleu",
    "snowballstemmer",
    "transformers",
    "tokenizers",
    "sentencepiece",
    "safetensors",
)


def write_experiment_record(config: Config, folder: Path) -> None:
    """The manifest's format version is also that of the CSV files beside it, whose columns are fixed."""
    versions = {"docmt": __version__, "python": platform.python_version()}
    for package in PACKAGES:
        with suppress(metadata.PackageNotFoundError):  # a conda environment has no Snakemake of its own
            versions[package] = metadata.version(package)
    write_text(
        folder / "resolved-config.yaml",
        yaml.safe_dump(config.resolved(), sort_keys=False, allow_unicode=True),
    )
    write_record(folder / "manifest.json", "manifest", {"versions": versions, "baselines": all_baselines(config)})
