"""Graphs that are fetched on first use, from pinned commits, and checked against pinned hashes."""

import hashlib
import sys
import tempfile
import threading
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pathlib import Path

from gnnlab.errors import InputError
from gnnlab.graphs.graph import Graph
from gnnlab.machine import DATA, cache_folder
from gnnlab.settings import Settings

HOST = "https://raw.githubusercontent.com"
PLANETOID = "kimiyoung/planetoid/af6abf468a772cc055bec88c52e4d6f51b7c37e3"
GEOM_GCN = "graphdml-uiuc-jlu/geom-gcn/f1fc0d14b3b019c562737240d06ec83b07d16a8f"
_WEBKB = "Craven et al. 1998; splits by Pei et al. 2020."
CREDITS = {
    "cora-public": "McCallum et al. 2000; Sen et al. 2008; split by Yang et al. 2016.",
    "texas": _WEBKB,
    "wisconsin": _WEBKB,
}
_fetching = threading.Lock()


def downloaded_graph(name: str, split: int = 0) -> Graph:
    from gnnlab.graphs.readers.files import read_graph
    from gnnlab.graphs.readers.source import Source

    sources = [Source.from_path(path) for path in fetch(name)]
    for source in sources:
        if hashlib.sha256(source.data).hexdigest() != checksums(name)[source.name]:
            raise InputError(
                f"{source.name} in {folder(name)} is not the published file. "
                "Delete it, and it will be downloaded again."
            )
    graph = read_graph(sources, Settings(split=split))
    names = tuple(f"Class {label}" for label in graph.class_names)
    return replace(graph, credit=CREDITS[name], class_names=names)


def folder(name: str) -> Path:
    return cache_folder() / "downloads" / name


@cache
def checksums(name: str) -> dict[str, str]:
    rows = (line.split() for line in (DATA / "downloads.txt").read_text().splitlines())
    return {Path(path).name: digest for path, digest in rows if path.startswith(f"{name}/")}


def missing_files(name: str) -> list[str]:
    return [file for file in checksums(name) if not (folder(name) / file).is_file()]


def url_of(name: str, file: str) -> str:
    if name == "cora-public":
        return f"{HOST}/{PLANETOID}/data/{file}"
    return f"{HOST}/{GEOM_GCN}/{'splits' if file.endswith('.npz') else f'new_data/{name}'}/{file}"


def fetch(name: str, progress: Callable[[int, int], object] | None = None) -> list[Path]:
    """The graph's files. Missing ones arrive all together, or not at all."""
    with _fetching:
        if missing := missing_files(name):
            _download(name, missing, progress or _print_progress)
    return [folder(name) / file for file in checksums(name)]


def _download(name: str, files: list[str], progress: Callable[[int, int], object]) -> None:
    import pooch
    import requests

    pooch.get_logger().setLevel("ERROR")
    advice = f"Put its files in {folder(name)}; they are at {url_of(name, files[0])} and beside it."
    try:
        cache_folder().mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=cache_folder()) as staging:
            for done, file in enumerate(files, 1):
                fetcher = pooch.HTTPDownloader(timeout=(5, 30))
                pooch.retrieve(
                    url_of(name, file), checksums(name)[file], file, staging, None, fetcher
                )
                progress(done, len(files))
            folder(name).mkdir(parents=True, exist_ok=True)
            for file in files:
                Path(staging, file).replace(folder(name) / file)
    except (requests.exceptions.SSLError, requests.exceptions.ProxyError) as error:
        cause = "the proxy refused it. Check HTTPS_PROXY"
        if isinstance(error, requests.exceptions.SSLError):
            cause = (
                "the server's certificate was not trusted. Set REQUESTS_CA_BUNDLE to your network's"
            )
        raise InputError(f"{name} must be downloaded, but {cause}. Or: {advice}") from error
    except (requests.ConnectionError, requests.Timeout) as error:
        raise InputError(f"{name} must be downloaded, and there is no network. {advice}") from error
    except (requests.RequestException, ValueError) as error:
        cause = "a checksum did not match" if isinstance(error, ValueError) else str(error)
        raise InputError(f"The download of {name} was broken ({cause}). {advice}") from error
    except OSError as error:
        raise InputError(
            f"{name} cannot be saved in {cache_folder()} ({error.strerror}). "
            "Set GNNLAB_CACHE to a folder with room."
        ) from error


def _print_progress(done: int, total: int) -> None:
    if sys.stderr.isatty():
        print(
            f"\rDownloaded {done} of {total} files",
            end="\n" if done == total else "",
            file=sys.stderr,
        )
