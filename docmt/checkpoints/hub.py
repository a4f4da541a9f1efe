"""Finding a checkpoint: a folder, or a model on the Hugging Face hub, which is fetched into the hub's cache once."""

import logging
from collections.abc import Callable
from fnmatch import fnmatch
from pathlib import Path

from docmt.checkpoints.files import CONFIG, SMALL_FILES, VOCABULARY_FILES, WEIGHT_FILES, weight_files
from docmt.checkpoints.names import names_a_path, split_revision
from docmt.errors import DocmtError

log = logging.getLogger(__name__)


def cached(name: str) -> Path | None:
    """The folder of a model that has been downloaded in full."""
    from huggingface_hub import try_to_load_from_cache

    repository, revision = split_revision(name)
    if not isinstance(config := try_to_load_from_cache(repository, CONFIG, revision=revision), str):
        return None
    folder = Path(config).parent
    weights, has_vocabulary = weight_files(folder), any((folder / file).exists() for file in VOCABULARY_FILES)
    return folder if has_vocabulary and weights and all(file.exists() for file in weights) else None


def _download(name: str, check: Callable[[Path], object]) -> Path:
    """Download the files that docmt reads. The weights come last, so a folder that has them is complete."""
    from huggingface_hub import hf_hub_download, model_info

    repository, revision = split_revision(name)
    info = model_info(repository, revision=revision)
    files = [sibling.rfilename for sibling in info.siblings or []]
    if CONFIG not in files:
        raise DocmtError(f"{name}: has no {CONFIG}, so it is no checkpoint of `transformers`.")
    folder = Path(hf_hub_download(repository, CONFIG, revision=revision)).parent
    check(folder)
    licence = getattr(info.card_data, "license", None) or "not stated"
    log.warning("Fetching %s. Its licence is %s: see https://huggingface.co/%s", name, licence, repository)
    kinds = ([file for file in files if fnmatch(file, kind.replace(".", "*.") + "*")] for kind in WEIGHT_FILES)
    weights = next(filter(None, kinds), [])
    whole = [file for file in weights if file in WEIGHT_FILES]
    for file in [*(file for file in files if file in SMALL_FILES), *(whole or weights)]:
        hf_hub_download(repository, file, revision=revision)
    return folder


def locate(name: str, check: Callable[[Path], object]) -> Path:
    """The checkpoint's folder. `check` is called when only the config is there, to refuse it before a long download."""
    if (folder := Path(name).expanduser()).is_dir():
        return folder
    return _from_hub(name, lambda: cached(name) or _download(name, check))


def locate_file(name: str, file: str) -> Path:
    """One file of a folder or of a model on the hub."""
    if (folder := Path(name).expanduser()).is_dir():
        if not (folder / file).is_file():
            raise DocmtError(f"{folder / file}: not found.")
        return folder / file

    def fetch() -> Path:
        from huggingface_hub import hf_hub_download, try_to_load_from_cache

        repository, revision = split_revision(name)
        cached = try_to_load_from_cache(repository, file, revision=revision)
        return Path(cached if isinstance(cached, str) else hf_hub_download(repository, file, revision=revision))

    return _from_hub(name, fetch)


def _from_hub(name: str, fetch: Callable[[], Path]) -> Path:
    if names_a_path(name):
        raise DocmtError(f"{name}: no such folder.")
    from huggingface_hub import errors

    repository, revision = split_revision(name)
    try:
        return fetch()
    except errors.GatedRepoError:
        raise DocmtError(
            f"{name}: this model is gated. Accept its terms at https://huggingface.co/{repository}, "
            "and then sign in with `hf auth login` or set HF_TOKEN."
        ) from None
    except errors.RevisionNotFoundError:
        raise DocmtError(f"{name}: {repository} has no branch, tag or commit {revision!r}.") from None
    except (errors.HFValidationError, errors.RepositoryNotFoundError):
        raise DocmtError(f"{name}: neither a folder nor a model on the Hugging Face hub that you may read.") from None
    except DocmtError:
        raise
    except Exception as error:  # the hub's HTTP library differs between its versions
        cause = str(error).strip().partition("\n")[0]
        raise DocmtError(
            f"{name}: not a folder, and it could not be fetched from the Hugging Face hub ({cause}). Check the name. "
            "Without a network, download the model elsewhere and give the path of its folder."
        ) from None
