"""The labels of a structured abstract, such as "Methods", and what each part is for."""

import re

_PARTS = {
    "other": r"(?:clinical |systematic review )?(?:tr[ia]{2}ls? )?regist(?:ration|ry|er)s?(?: numbers?| details)?"
    r"|funding|ethics(?: and dissemination)?|level of evidence|availability(?: and implementation)?|contact|other",
    "background": r"background|introduction|context|importance|rationale|motivation|premise(?: of the study)?",
    "aim": r"(?:study |research )?(?:objectives?|aims?|purposes?|goals?|questions?|hypothes[ie]s)(?: of (?:the )?\w+)?",
    "method": r"(?:study |research |experimental )?(?:methods?|methodology|design|materials?|settings?|participants"
    r"|patients|subjects|population|interventions?|exposures?|measurements|approach|procedures?)"
    r"|(?:main |primary )?(?:outcomes?(?: and)? )?measures?(?:\(s\))?|statistical analysis|analysis|data sources",
    "result": r"(?:main |key |principal )?(?:results?|findings)",
    "conclusion": r"(?:main |clinical )?(?:conclusions?|interpretation|discussion|significance|implications|relevance)"
    r"|key message",
}
_ANY = "|".join(_PARTS.values())
_LABEL = re.compile(rf"(?:{_ANY})(?:(?:,? and |, | & | ?[/\\] ?)(?:{_ANY})){{0,3}}", re.I)
_INLINE = re.compile(
    rf"(?:^|(?<=[.!?)] ))[*_]{{0,2}}(?=[A-Z])((?i:{_LABEL.pattern}))(?:[*_]{{0,2}}(?: ?:"
    rf"|\.(?=[*_ ]))[*_]{{0,2}} ?| ?[—–] ?|$)"
)


def is_abstract_label(text: str) -> bool:
    """Whether the text names a part of a structured abstract."""
    return bool(_LABEL.fullmatch(text.strip(" .:*_")))


def label_roles(label: str) -> tuple[str, ...]:
    """What a label says of its sentences: background, aim, method, result, conclusion or other.

    "Methods and results" gives two, and a label that is not known gives none.
    """
    names = re.split(r",? and |, | & | ?[/\\] ?", label.strip(" .:"), flags=re.I)
    found = (role for name in names for role, pattern in _PARTS.items() if re.fullmatch(pattern, name, re.I))
    return tuple(dict.fromkeys(found))


def labelled_parts(paragraph: str) -> list[tuple[str | None, str]]:
    """(label, text) for each stretch of a paragraph. The first has the label None: that of the text before it."""
    first, *rest = _INLINE.split(paragraph)
    return [(None, first), *zip(rest[::2], rest[1::2], strict=True)]
