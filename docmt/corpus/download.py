"""Fetching a URL into a cache, so that a file which is there is whole and has been checked."""

import hashlib
import logging
import re
import time
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from urllib.parse import unquote, urlsplit

from docmt import __version__
from docmt.errors import DocmtError
from docmt.files import atomic_file, read_record, write_record

log = logging.getLogger(__name__)

ATTEMPTS = 4
FIRST_PAUSE_SECONDS = 1.0
TIMEOUT_SECONDS = 60
_DIGEST_LENGTHS = {"md5": 32, "sha1": 40, "sha256": 64, "sha512": 128}
_PASSING_STATUSES = {408, 429, 500, 502, 503, 504}


def is_url(text: str) -> bool:
    return text.lower().startswith(("http://", "https://"))


def check_checksum(checksum: str) -> str:
    algorithm, _, digest = checksum.strip().lower().partition(":")
    if len(digest) != _DIGEST_LENGTHS.get(algorithm) or not re.fullmatch("[0-9a-f]+", digest):
        raise ValueError(f"{checksum!r} is not ALGORITHM:HEX, with one of {', '.join(_DIGEST_LENGTHS)}")
    return f"{algorithm}:{digest}"


@dataclass(frozen=True)
class Download:
    url: str
    checksum: str | None = None
    group: str | None = None  # files of one group share a folder

    def path(self, cache: Path) -> Path:
        """Where the file is kept. Addresses often end alike (test.tgz), so each has its own folder."""
        name = re.sub(r"[^A-Za-z0-9_.+-]", "_", PurePosixPath(unquote(urlsplit(self.url).path)).name)
        folder = hashlib.sha256((self.group or self.url).encode()).hexdigest()[:12]
        return cache / folder / (name[-100:].lstrip(".") or "file")


def fetch(download: Download, output: Path) -> None:
    """Make `output` the checked file. With no checksum given, the first one seen is required from then on."""
    from filelock import FileLock

    if not is_url(download.url):
        raise DocmtError(f"{download.url}: not an http:// or https:// address.")
    if output.is_dir():
        raise DocmtError(f"{output}: is a folder. Give the path of the file to write.")
    if _matches(output, download.checksum):  # before the lock, since a shared cache may be read-only
        return
    output.parent.mkdir(parents=True, exist_ok=True)
    record = output.with_name(f"{output.name}.checksum.json")
    with FileLock(output.with_name(f".{output.name}.lock")):
        seen = read_record(record, "checksum") if record.exists() and not download.checksum else {}
        expected = download.checksum or (seen.get("checksum") if seen.get("url") == download.url else None)
        algorithm = expected.partition(":")[0] if expected else "sha256"
        if _matches(output, expected):
            return
        with atomic_file(output) as partial:
            _transfer_with_retries(download.url, partial, output)
            found = _checksum(partial, algorithm)
            if expected and found != expected:
                origin = "the one given" if download.checksum else f"the first download's, kept in {record}"
                raise DocmtError(
                    f"{download.url}: its checksum is {found}, not {expected} ({origin}). "
                    "Nothing was kept. If the file has rightly changed, give the new checksum."
                )
            write_record(record, "checksum", {"url": download.url, "checksum": found})
        if not expected:
            log.info("%s: no checksum was given; later downloads must match %s", download.url, found)


def _matches(path: Path, checksum: str | None) -> bool:
    return checksum is not None and path.exists() and _checksum(path, checksum.partition(":")[0]) == checksum


def _checksum(path: Path, algorithm: str) -> str:
    with path.open("rb") as stream:
        digest = hashlib.file_digest(stream, lambda: hashlib.new(algorithm, usedforsecurity=False))
    return f"{algorithm}:{digest.hexdigest()}"


def _transfer_with_retries(url: str, partial: Path, output: Path) -> None:
    import requests
    import urllib3

    for attempt in range(1, ATTEMPTS + 1):
        try:
            _transfer(url, partial, output.name)
            return
        except requests.HTTPError as error:
            assert error.response is not None
            cause = f"the server answered {error.response.status_code} {error.response.reason}"
            passing = error.response.status_code in _PASSING_STATUSES
        except (requests.RequestException, urllib3.exceptions.HTTPError) as error:
            cause, passing = f"the transfer failed ({error})", not isinstance(error, ValueError)
        if not passing or attempt == ATTEMPTS:
            raise DocmtError(f"{url}: {cause}. If you can get the file another way, put it at {output}")
        pause = FIRST_PAUSE_SECONDS * 2 ** (attempt - 1)
        log.warning("%s: %s; trying again in %g s", url, cause, pause)
        time.sleep(pause)


def _transfer(url: str, partial: Path, name: str) -> None:
    import requests
    from tqdm import tqdm

    headers = {"User-Agent": f"docmt/{__version__}", "Accept-Encoding": "identity"}
    with requests.get(url, headers=headers, stream=True, timeout=TIMEOUT_SECONDS) as response:
        response.raise_for_status()
        length = response.headers.get("Content-Length", "")
        total = int(length) if length.isdecimal() else None
        bar = tqdm(desc=name, total=total, unit="B", unit_scale=True, mininterval=1)
        with bar, partial.open("wb") as file:
            # Some servers label a .gz as gzip-encoded; published checksums are of the bytes as sent.
            for block in response.raw.stream(1 << 16, decode_content=False):
                if not file.tell() and re.match(rb"\s*<(!doctype html|html)", block, re.IGNORECASE):
                    raise DocmtError(
                        f"{url}: the server sent a web page, perhaps to sign in, and not the file. "
                        "Download it in a browser, and give its path in place of the address."
                    )
                file.write(block)
                bar.update(len(block))
