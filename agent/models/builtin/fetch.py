"""The child process that downloads a model from the Hugging Face hub and converts it.

Every file is written under a temporary name and renamed when it is whole, so an interruption
never leaves something that looks finished.
"""

import hashlib
import os
import re
import shutil
from pathlib import Path

import httpx2
from huggingface_hub import get_hf_file_metadata, get_session, hf_hub_url, try_to_load_from_cache
from huggingface_hub.errors import HfHubHTTPError, OfflineModeIsEnabled

from agent.events import Json
from agent.models.base import ModelError
from agent.models.builtin.catalog import CATALOG, Entry, Unusable, size
from agent.models.builtin.child import Report, run_as_child

ANSWER_SECONDS = 8
STALL_SECONDS = 60
_INSTEAD = "or choose another model in the settings"


def fetch(job: Json, report: Report) -> None:
    entry, work = CATALOG[job["name"]], Path(job["work"])
    made = work / "made.gguf"
    try:
        made.unlink(missing_ok=True)
        source = _in_hub_cache(entry) or _download(entry, work, report)
        if entry.converted_bytes:
            from agent.models.builtin.convert import convert

            _need_room(entry, work, entry.converted_bytes)
            for fraction in convert(source, made):
                report({"text": f"Converting {entry.name}", "fraction": fraction})
        elif source == work:
            (work / entry.files[0]).replace(made)
        else:
            shutil.copyfile(source / entry.files[0], made)
        with made.open("rb+") as file:
            os.fsync(file.fileno())
        made.replace(job["target"])
    except ModelError as error:
        report({"unusable" if isinstance(error, Unusable) else "error": str(error)})
    except OSError as error:
        made.unlink(missing_ok=True)
        report(
            {
                "error": f"{entry.name} could not be saved in {work.parent} "
                f"({error.strerror or 'the disk is full'}). Make room there and try again, "
                "or set WORKINGS_HOME to another folder."
            }
        )


def _in_hub_cache(entry: Entry) -> Path | None:
    """Another program may have downloaded the same files already."""
    paths = [try_to_load_from_cache(entry.repo, name) for name in entry.files]
    return Path(str(paths[0])).parent if all(isinstance(path, str) for path in paths) else None


def _need_room(entry: Entry, work: Path, needed: int) -> None:
    if (free := shutil.disk_usage(work).free) < needed:
        raise ModelError(
            f"{entry.name} needs {size(needed)} more in {work.parent}, and {size(free)} is free. "
            "Make room there and try again, or set WORKINGS_HOME to another folder."
        )


def _download(entry: Entry, work: Path, report: Report) -> Path:
    """The hub's own downloader starts again from nothing after an interruption. This resumes."""
    wanted = {name: _look_up(entry, name) for name in entry.files if not (work / name).exists()}
    # A part is named after its version, so that two versions are never joined.
    parts = {name: work / f"{name}.{version}" for name, (version, _) in wanted.items()}
    for part in parts.values():
        part.touch()
    total = sum(length for _, length in wanted.values())
    done = sum(part.stat().st_size for part in parts.values())
    _need_room(entry, work, total - done + entry.converted_bytes)

    interrupted = ModelError(
        f"The download of {entry.name} was interrupted. Check your internet connection and "
        "try again; it will carry on where it stopped."
    )
    for name, part in parts.items():
        version, length = wanted[name]
        if (have := part.stat().st_size) < length:
            headers = {"Accept-Encoding": "identity"} | (
                {"Range": f"bytes={have}-"} if have else {}
            )
            url = hf_hub_url(entry.repo, name)
            try:
                with (
                    get_session().stream("GET", url, headers=headers, timeout=STALL_SECONDS) as got,
                    part.open("ab") as file,
                ):
                    got.raise_for_status()
                    if got.status_code != 206:  # it sends the whole file after all
                        file.truncate(0)
                        done -= have
                    for chunk in got.iter_bytes(1 << 18):
                        done += file.write(chunk)
                        text = f"Downloading {entry.name}: {size(done)} of {size(total)}"
                        report({"text": text, "fraction": min(done / total, 1)})
            except httpx2.HTTPError:
                raise interrupted from None
        if part.stat().st_size < length:
            raise interrupted
        report({"text": f"Checking the download of {entry.name}"})
        if not _intact(part, version, length):
            part.unlink()
            raise ModelError(f"The download of {entry.name} arrived damaged. Try again.")
        part.replace(work / name)
    return work


def _look_up(entry: Entry, name: str) -> tuple[str, int]:
    """A file's version and length. No token is sent: the models are public."""
    url = hf_hub_url(entry.repo, name)
    try:
        found = get_hf_file_metadata(url, token=False, timeout=ANSWER_SECONDS)
    except HfHubHTTPError as error:
        status = error.response.status_code
        if status in (401, 403, 404, 410, 451):
            raise Unusable(
                f"The model hub refused {entry.name} (HTTP {status}). Try later, {_INSTEAD}."
            ) from None
        raise ModelError(f"The model hub is busy (HTTP {status}). Try later, {_INSTEAD}.") from None
    except (httpx2.HTTPError, OfflineModeIsEnabled):
        found = None
    if not (found and found.etag and found.size):  # a Wi-Fi sign-in page has no version either
        raise Unusable(
            f"The model hub could not be reached to download {entry.name}. "
            f"Check your internet connection, {_INSTEAD}."
        )
    return re.sub(r"\W", "", found.etag)[:64], found.size


def _intact(part: Path, version: str, length: int) -> bool:
    """The version of a large file is its SHA-256."""
    if part.stat().st_size != length:
        return False
    with part.open("rb") as file:
        return len(version) != 64 or hashlib.file_digest(file, "sha256").hexdigest() == version


if __name__ == "__main__":
    run_as_child(fetch)
