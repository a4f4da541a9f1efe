"""Downloading into a cache. A file appears there only when it is complete and its checksum matches."""

import hashlib
import logging
import re
import time
from collections.abc import Mapping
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
_EMPTY_CHECKSUM = f"sha256:{hashlib.sha256().hexdigest()}"  # a cache may have it from a failed download
_TRANSIENT_STATUSES = {202, 408, 429, 500, 502, 503, 504}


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


class _PartialDownload:
    """An unfinished download on disk: the bytes so far, and the HTTP validator of their version of the file."""

    def __init__(self, url: str, output: Path) -> None:
        self.url = url
        self.file = output.with_name(f".{output.name}.part")
        self.record = output.with_name(f".{output.name}.part.json")

    def validator(self) -> str | None:
        try:
            record = read_record(self.record, "download")
        except DocmtError:
            return None
        return record.get("validator") if record.get("url") == self.url else None

    def resumable_bytes(self) -> int:
        return self.file.stat().st_size if self.validator() and self.file.exists() else 0

    def restart(self, validator: str | None) -> None:
        self.discard()
        if validator:
            write_record(self.record, "download", {"url": self.url, "validator": validator})

    def discard(self) -> None:
        self.file.unlink(missing_ok=True)
        self.record.unlink(missing_ok=True)


def fetch(download: Download, output: Path) -> None:
    """Download to `output` unless it is there. Without a checksum, later downloads must match the first."""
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
        is_pinned = seen.get("url") == download.url and seen.get("checksum") != _EMPTY_CHECKSUM
        expected = download.checksum or (seen.get("checksum") if is_pinned else None)
        algorithm = expected.partition(":")[0] if expected else "sha256"
        if _matches(output, expected):
            return
        part = _PartialDownload(download.url, output)
        try:
            _transfer_with_retries(part, output)
        except BaseException:
            if not part.validator():
                part.discard()
            raise
        with atomic_file(output) as partial:
            part.file.replace(partial)
            part.discard()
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


def _transfer_with_retries(part: _PartialDownload, output: Path) -> None:
    import requests
    import urllib3

    failures, furthest = 0, part.resumable_bytes()
    while True:
        try:
            if _transfer(part, output.name):
                return
            cause, transient = "the server did not send the rest of the file", True
        except requests.HTTPError as error:
            assert error.response is not None
            cause = f"the server answered {error.response.status_code} {error.response.reason}"
            transient = error.response.status_code in _TRANSIENT_STATUSES
        except (requests.RequestException, urllib3.exceptions.HTTPError) as error:
            cause, transient = f"the transfer failed ({error})", not isinstance(error, ValueError)
        kept = part.resumable_bytes()
        failures = 1 if kept > furthest else failures + 1  # progress resets the count
        furthest = max(furthest, kept)
        if not transient or failures == ATTEMPTS:
            resume = f"The first {kept:,} bytes are kept, and the next try goes on from there. " if kept else ""
            raise DocmtError(f"{part.url}: {cause}. {resume}If you can get the file another way, put it at {output}")
        pause = FIRST_PAUSE_SECONDS * 2 ** (failures - 1)
        log.warning("%s: %s; trying again in %g s", part.url, cause, pause)
        time.sleep(pause)


def _validator(headers: Mapping[str, str]) -> str | None:
    """The ETag or date to send as If-Range. HTTP allows neither a weak ETag nor a date when there is an ETag."""
    tag = headers.get("ETag")
    return headers.get("Last-Modified") if not tag else None if tag.startswith("W/") else tag


def _transfer(part: _PartialDownload, name: str) -> bool:
    """Download the bytes that `part` lacks, and return whether it is now complete."""
    import requests
    from tqdm import tqdm

    headers = {"User-Agent": f"docmt/{__version__}", "Accept-Encoding": "identity"}
    if start := part.resumable_bytes():
        headers |= {"Range": f"bytes={start}-", "If-Range": str(part.validator())}
    with requests.get(part.url, headers=headers, stream=True, timeout=TIMEOUT_SECONDS) as response:
        if response.status_code == 206 or (start and response.status_code == 416):
            span = re.fullmatch(rf"bytes {start}-\d+/(\d+)", response.headers.get("Content-Range", ""))
            # Not every server heeds If-Range.
            if not span or _validator(response.headers) not in (None, part.validator()):
                part.discard()
                return False
            total: int | None = int(span[1])
        else:  # the whole file: it is new or has changed, or the server knows no ranges
            if response.status_code not in (200, 203):  # 202 and 204 are successes that hold no file
                raise requests.HTTPError(response=response)
            part.restart(_validator(response.headers))
            length = response.headers.get("Content-Length", "")
            start, total = 0, int(length) if length.isdecimal() else None
        bar = tqdm(desc=name, initial=start, total=total, unit="B", unit_scale=True, mininterval=1)
        with bar, part.file.open("ab") as file:
            # Some servers label a .gz as gzip-encoded; published checksums are of the bytes as sent.
            for block in response.raw.stream(1 << 16, decode_content=False):
                if not file.tell() and re.match(rb"\s*<(!doctype html|html)", block, re.IGNORECASE):
                    part.discard()
                    raise DocmtError(
                        f"{part.url}: the server sent a web page, perhaps to sign in, and not the file. "
                        "Download it in a browser, and give its path in place of the address."
                    )
                file.write(block)
                bar.update(len(block))
            if not file.tell() and not total:
                part.discard()
                raise DocmtError(f"{part.url}: the server sent an empty file. Nothing was kept.")
            return total in (None, file.tell())
