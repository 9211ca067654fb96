"""Call a plugin, and check what it returns."""

from collections.abc import Iterable, Sequence
from typing import Any

from .._base.errors import Failure, InputError, PluginError, ToolkitError, describe
from .._data.extract import Extract
from .._data.paper import Paper
from .._data.summary import Candidate, Draft
from .._plugin.interfaces import Request
from .._plugin.plugin import Plugin


def load_plugin(plugin: Plugin) -> None:
    try:
        plugin.load()
    except ToolkitError:
        raise
    except Exception as error:
        raise PluginError(f"the plugin '{plugin.name}' failed to load: {describe(error)}") from error


def call(plugin: Plugin, method: str, items: Sequence[Any], request: Request, expected: type) -> list[Any]:
    """One result of the `expected` type, or a `Failure`, for each item. Items that have failed are passed over."""
    sound = [item for item in items if not isinstance(item, Failure)]
    try:
        results = getattr(plugin, method)(sound, request) if sound else []
        results = list(results) if isinstance(results, Iterable) else []
    except ToolkitError:
        raise
    except Exception as error:
        raise InputError(f"the plugin '{plugin.name}' failed: {describe(error)}") from error
    if len(results) != len(sound) or not all(isinstance(result, expected | Failure) for result in results):
        raise PluginError(f"the plugin '{plugin.name}' must return one {expected.__name__} for each item of a batch.")
    for result in results:
        for view in request.views:
            if isinstance(result, Extract) and view not in result.scores:
                raise PluginError(f"the plugin '{plugin.name}' gave no scores for the view '{view}'.")
            if isinstance(result, Draft):
                found = result.candidates.get(view)
                if not (isinstance(found, Sequence) and found and all(isinstance(c, Candidate) for c in found)):
                    raise PluginError(f"the plugin '{plugin.name}' gave no list of Candidates for the view '{view}'.")
    fresh = iter(results)
    return [item if isinstance(item, Failure) else next(fresh) for item in items]


def failure(paper: Paper, message: str) -> Failure:
    return Failure(source=paper.source or paper.paper_id, paper_id=paper.paper_id, message=message)
