"""Papers that the command line names by an arXiv id, a PMCID or a DOI. Nothing else in reading uses the network."""

import http.client
import json
import logging
import os
import re
import time
import urllib.error
import urllib.request
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote, urlencode, urlsplit

from ... import __version__
from .._base.errors import InputError
from .._base.files import atomic_path
from .._models.runtime import DOWNLOADS, Runtime
from .._plugin.registry import Registry

log = logging.getLogger("toolkit")

MAX_BYTES = 100 * 2**20
MAX_SECONDS = 120
PAUSES = {"arxiv": 3.0, "europe-pmc": 0.2, "unpaywall": 1.0}  # seconds between requests; arXiv asks for three

_IDS = {
    "arxiv": r"(?:arxiv: ?|(?:https?://)?(?:\w+\.)?arxiv\.org/(?:abs|pdf|html)/|(?:doi:|https?://doi\.org/)?10\.48550/arxiv\.)?"
    r"((?:\d{4}\.\d{4,5}|[a-z]+(?:-[a-z]+)?(?:\.[a-z]{2})?/\d{7})(?:v\d+)?)/?",
    "pmc": r"(?:https?://[\w.]*(?:ncbi\.nlm\.nih\.gov|europepmc\.org)/[\w/]*)?(PMC\d{4,9})/?",
    "doi": r"(?:doi: ?|(?:https?://)?(?:dx\.)?doi\.org/)?(10\.\d{4,9}/\S{1,200})",
}


def identifier(argument: str) -> tuple[str, str] | None:
    """Its kind and the id. A file of that name goes first, and a name that ends as a file's does is no id."""
    if "arxiv.org/" in argument:
        argument = argument.partition("?")[0].partition("#")[0].removesuffix(".pdf")
    if os.path.lexists(argument) or argument.lower().endswith((".pdf", ".xml")):
        return None
    found = ((kind, re.fullmatch(pattern, unquote(argument), re.I)) for kind, pattern in _IDS.items())
    return next(((kind, match[1]) for kind, match in found if match), None)


class Downloads:
    """Gives the file for an id, from the cache if it is there."""

    def __init__(self, registry: Registry, runtime: Runtime) -> None:
        self._services, self._folder = registry.services, Path(runtime.cache_dir) / DOWNLOADS

    def file(self, kind: str, name: str) -> Path:
        path = self._folder / quote(name.upper() if kind == "pmc" else name.lower(), safe="").replace("%2F", "_")
        for each in (Path(f"{path}.pdf"), Path(f"{path}.xml")):
            if each.is_file():
                return each
        log.info("Downloading %s.", name)
        data = {"arxiv": self._arxiv, "pmc": self._pmc, "doi": self._doi}[kind](name)
        is_pdf = data.startswith(b"%PDF-")
        if not (b"%%EOF" in data[-4096:] if is_pdf else re.search(rb"</article>\s*(?:</[\w-]+>\s*)?\Z", data[-200:])):
            raise InputError("the service sent something that is not a whole paper. Download it in a browser.")
        with atomic_path(path := Path(f"{path}.pdf" if is_pdf else f"{path}.xml")) as partial:
            partial.write_bytes(data)
        return path

    def _arxiv(self, name: str) -> bytes:
        return self._get("arxiv", f"/pdf/{name}", "arXiv has no paper with this id.")

    def _pmc(self, name: str) -> bytes:
        return self._get("europe-pmc", f"/{name.upper()}/fullTextXML", "Europe PMC has no open copy of it.")

    def _doi(self, doi: str) -> bytes:
        query = urlencode({"query": f'DOI:"{doi}"', "format": "json", "resultType": "lite"})
        for row in self._json("europe-pmc", f"/search?{query}").get("resultList", {}).get("result", ()):
            if row.get("isOpenAccess") == "Y" and re.fullmatch(r"PMC\d+", row.get("pmcid", "")):
                return self._pmc(row["pmcid"])
        if not (email := os.environ.get("TOOLKIT_EMAIL")):
            raise InputError(
                "Europe PMC has no open copy of it. To ask Unpaywall too, put your address in TOOLKIT_EMAIL."
            )
        record = self._json("unpaywall", f"/{quote(doi)}?{urlencode({'email': email})}")
        for address in filter(None, (each.get("url_for_pdf") for each in record.get("oa_locations") or ())):
            if urlsplit(address).scheme in ("https", urlsplit(self._services["unpaywall"]).scheme):
                return _fetched(address, "its open copy has moved.")
        raise InputError("there is no open copy of it.")

    def _json(self, service: str, path: str) -> dict[str, Any]:
        try:
            return dict(json.loads(self._get(service, path, "there is no open copy of it, or no such DOI.")))
        except (ValueError, TypeError):
            raise InputError(
                f"{urlsplit(self._services[service]).hostname} sent an answer that cannot be read."
            ) from None

    def _get(self, service: str, path: str, missing: str) -> bytes:
        """One request at a time to a service, with its pause between, also across runs."""
        import filelock

        self._folder.mkdir(parents=True, exist_ok=True)
        last = self._folder / f".{service}"
        with filelock.FileLock(f"{last}.lock"):
            since = time.time() - last.stat().st_mtime if last.exists() else PAUSES[service]
            time.sleep(max(PAUSES[service] - max(since, 0), 0))
            try:
                return _fetched(self._services[service].rstrip("/") + path, missing)
            finally:
                last.touch()


def _fetched(address: str, missing: str) -> bytes:
    host, deadline, data = urlsplit(address).hostname, time.monotonic() + MAX_SECONDS, bytearray()
    request = urllib.request.Request(address, headers={"User-Agent": f"toolkit/{__version__}"})
    try:
        with urllib.request.urlopen(request, timeout=min(30, MAX_SECONDS)) as reply:
            while chunk := reply.read1(2**16):
                data += chunk
                if len(data) > MAX_BYTES or time.monotonic() > deadline:
                    raise InputError(f"the download is over the limit of {MAX_BYTES >> 20} MB or {MAX_SECONDS} s.")
    except urllib.error.HTTPError as error:
        busy = " Try again later." if error.code in (429, 503) else ""
        raise InputError(missing if error.code == 404 else f"{host} answered {error.code}.{busy}") from error
    except (OSError, ValueError, http.client.HTTPException) as error:
        raise InputError(f"{host} could not be reached ({getattr(error, 'reason', error)}).") from error
    return bytes(data)
