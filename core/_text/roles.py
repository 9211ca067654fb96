"""What each section is for, judged from its heading and its place in the outline."""

import re
from collections.abc import Sequence

ROLES = ("abstract", "introduction", "background", "method", "results", "discussion", "conclusion", "appendix", "other")

_NUMBER = re.compile(r"(\d{1,2}(?:\.\d{1,2}){0,4}|[A-H](?:\.\d{1,2}){1,3}|[IVX]{1,4}(?=\.)|[A-H](?=\.))\.?\s+(?=\S)")
_PATTERNS = [
    (role, re.compile(pattern))
    for role, pattern in [
        ("abstract", r"^abstract$"),
        ("references", r"^(references?( and notes| cited)?|bibliography|literature cited|works cited)$"),
        (
            "boilerplate",
            r"^(?:(?:acknowledge?(ments?)?|funding( (information|statement|sources?))?|financial (support|disclosures?)"
            r"|(credit )?(authors?['’]?|author['’]s|authorship) (contributions?|information|details)|grant information"
            r"|(competing( financial)?|conflicts? of|declarations? of( competing| conflicting)?) interests?"
            r"|disclosures?( of funding)?|declarations?|(data|code|software)( and \w+)? availability|consent"
            r"|open access"
            r"|availability of (supporting )?data( and materials?)?|(\w+ )?paper checklist|(reproducibility )?checklist"
            r"|key ?words|(list of )?abbreviations|footnotes|(table of )?contents|list of (figures|tables)"
            r"|open peer review|publisher['’]s note)( statements?| disclosures?)?(?: (?:and|&) |, |$)){1,3}$",
        ),
        ("appendix", r"^([a-h] )?(appendi(x|ces)|supplementa(ry|l)|supporting information)"),
        ("introduction", r"\bintroduction\b|^motivation$|^((our|main|summary of) )*contributions?$"),
        ("conclusion", r"\bconclu(sions?|ding)|^summary( and .*)?$|^(future (work|directions)|outlook|final remarks)"),
        ("background", r"(related|prior|previous) (work|research|stud|literature)|background|preliminar(y|ies)$"),
        ("background", r"literature review|^preliminaries|^state of the art$|^notations?$"),
        ("method", r"^(materials? and methods?|experimental (procedures?|section))"),
        ("results", r"\b(results?|experiments?|experimental|evaluations?|ablations?|findings|empirical|case stud)"),
        ("discussion", r"\b(discussions?|limitations?|broader impacts?)\b"),
        (
            "method",
            r"\b(methods?|methodology|approach|models?|algorithms?|framework|architecture|materials|proposed)\b",
        ),
    ]
]


_BODY = ("introduction", "background", "method", "results")


def _thanks(heading: str) -> bool:
    return "acknowledg" in heading.lower()


def heading_role(heading: str) -> str:
    """The role that a heading names by itself: one of ROLES, "references" or "boilerplate"."""
    number = _NUMBER.match(heading)
    words = heading[number.end() if number else 0 :].lower().strip(" .:")[:200]
    return next((role for role, pattern in _PATTERNS if pattern.search(words)), "other")


def outline_depths(outline: Sequence[tuple[str, int | None]]) -> list[int]:
    """How deep each (heading, level) is. An unnumbered heading among numbered ones is below them all."""
    numbers = [match[1] if (match := _NUMBER.match(heading)) else "" for heading, _ in outline]
    numbered = sum(map(bool, numbers)) >= 2
    roman = any(number in ("II", "III") for number in numbers)
    levels = sorted({level for _, level in outline if level is not None})
    depths = []
    for (heading, level), number in zip(outline, numbers, strict=True):
        role = heading_role(heading)
        if number:
            depths.append(2 if roman and number in "ABCDEFGH" else number.count(".") + 1)
        elif role in ("references", "boilerplate") and (level is None or len(levels) == 1):
            depths.append(1)
        elif level is not None and len(levels) > 1:
            depths.append(levels.index(level) + 1)
        elif not heading or (numbered and role not in ("conclusion", "appendix")):
            depths.append(9)
        else:
            depths.append(1)
    return depths


def _results_follow(outline: Sequence[tuple[str, int | None]], index: int) -> bool:
    """Whether the paper itself goes on after this heading, and so the heading is not of its back matter."""
    names = (re.sub(r"^[\d. ]+", "", heading.lower()) for heading, _ in outline[index + 1 :])
    return any(name in ("results", "discussion", "conclusion", "conclusions") for name in names)


def assign_roles(outline: Sequence[tuple[str, int | None]]) -> list[str]:
    """A role for each (heading, level). A subsection takes its parent's; after the references, all is appendix."""
    roles: list[str] = []
    parents: list[tuple[int, str]] = []
    after_body = checklist = False
    chapter = ""
    introduced = any(heading_role(heading) == "introduction" for heading, _ in outline)
    for (heading, _), depth in zip(outline, outline_depths(outline), strict=True):
        role = heading_role(heading)
        if not introduced and len(roles) < 3 and heading.lower().strip("1. ") == "background":
            role = "introduction"  # as medical journals name it
        if (number := _NUMBER.match(heading)) and number[1][0].isdigit():
            if depth > 1 and "." in number[1] and number[1].split(".")[0] != chapter and chapter:
                parents.clear()  # "4.1" after "3.3": the parser lost the heading "4"
            chapter = number[1].split(".")[0]
        while parents and parents[-1][0] >= depth:
            parents.pop()
        parent = parents[-1][1] if parents else "other"
        if role in ("references", "boilerplate") and 1 < depth < 9 and parent in _BODY and not _thanks(heading):
            role = parent  # such as "Consent" among the methods
        if checklist and role != "appendix" and not re.match(r"[A-H][. ]", heading):
            role = "boilerplate"  # the questions of a checklist are headings of their own
        elif role not in ("references", "boilerplate"):
            checklist = False
            if parent == "abstract" and role == "introduction" and depth == 9:
                parents.clear()
            elif parent != "other" and (not heading or parent not in ("references", "boilerplate") or depth < 9):
                role = parent
            # Some journals print their methods after the references.
            if after_body and role not in ("references", "boilerplate") and heading.lower() != "methods":
                role = "appendix"
        checklist = checklist or (
            role == "boilerplate" and "checklist" in heading.lower() and not _results_follow(outline, len(roles))
        )
        after_body = after_body or (role == "references" and len(roles) > 1)
        if role != "abstract" or depth < 9:
            parents.append((depth, role))
        roles.append(role)
    return roles
