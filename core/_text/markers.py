"""How a reader says that a citation stands in its text.

The marks are Unicode noncharacters, and cleaning drops them.
"""

import re
from collections.abc import Iterable

MARKER = "\ufdd2"  # stands for a printed marker, such as [3], that is certainly one
ANCHOR = re.compile("\ufdd0([^\ufdd0\ufdd1]{0,4000})\ufdd1")
_BETWEEN_IDS = "\ufdd3"


def cite(ids: Iterable[str], printed: str | None = None) -> str:
    """Raw text for a citation of the references with these ids.

    Without `printed` it is a marker, such as [3], which is taken out of its sentence. Words such as "Li et al. (2020)"
    go in `printed`, and stay if the sentence needs them.
    """
    anchor = "\ufdd0" + _BETWEEN_IDS.join("".join(each.split()) for each in ids)[:4000] + "\ufdd1"
    return (MARKER if printed is None else printed) + anchor


def ids_of(anchor: re.Match[str]) -> list[str]:
    return anchor[1].split(_BETWEEN_IDS)


def without_anchors(text: str) -> str:
    return ANCHOR.sub("", text) if "\ufdd0" in text else text
