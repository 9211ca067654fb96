"""Offline HTML pages from the templates in `assets/`. Every value is escaped, and only the page's own script runs."""

import base64
import hashlib
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

_ASSETS = Path(__file__).parent / "assets"


def render_page(name: str, **values: Any) -> str:
    """`name`.html with `name`.js and the shared style inlined."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_ASSETS),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    script = (_ASSETS / f"{name}.js").read_text(encoding="utf-8")
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    return environment.get_template(f"{name}.html").render(script=Markup(script), script_hash=digest, **values)
