"""The first author and the title in the text of a reference, in whatever style it is set."""

import re

_PARTICLE = r"(?:(?:[vV][ao]n|[dD][aeiu]|[dD]e[rnl]|[dD]os|[lL][ae]) ){0,2}"
_SURNAME = rf"{_PARTICLE}[^\W\d_a-z][^\W\d_]*[^\W\d_A-Z](?:['’-][^\W\d_]+)*"
_INITIALS = r"(?:[A-ZÀ-Þ](?:\.|\b|(?=[A-Z]))[ -]?){1,4}"
_ONE = (
    rf"(?:{_SURNAME}(?: {_SURNAME})?,? {_INITIALS}(?: ?Jr\.?)?(?![^\W\d_])"
    rf"|{_INITIALS} ?{_SURNAME}(?: {_SURNAME}(?=[,.]))?)"
)
_ABBREVIATED = re.compile(
    rf"{_ONE}(?:[,; ]{{0,3}}(?:and |& |… "
    rf"|\. \. \. )?{_ONE}){{0,200}}?(?:[,; ]*et\.? al\.?)?(?:[.,:;]? ?\(?\d{{4}}[a-z]?\)?[.,:]? |[.:] "
    r"|(?<=\.) (?=[A-Z][a-z]+ [a-z])|, (?=[“\"‘]))"
)
_STOP = re.compile(
    r"(?<!\b[A-Z])(?<!\bvs)(?<!\bsp)(?<!\bspp)(?<!\bvar)(?<!\bLinn)[.?] (?=[A-Z\d(]|arXiv|bioRxiv|eLife)"
)


def entry_parts(text: str) -> tuple[str, str]:
    """(authors, title), as in ("Roy et al.", "A history of tides"). Either may be empty."""
    text = text[:2000]
    if found := _ABBREVIATED.match(text):
        names, rest = found[0], text[found.end() :]
    else:
        names, rest = [*_STOP.split(text, 1), ""][:2]
    rest = re.sub(r"^\(?\d{4}[a-z]?\)?[.,:]? ", "", rest)
    quoted = re.search(r"[“\"](.{15,300}?)[,.]?[”\"]", text)
    title = quoted[1] if quoted else _STOP.split(rest, 1)[0]
    return _short_names(re.sub(r"\(?\d{4}.*", "", names)), title.strip(" .,") if len(title.split()) > 2 else ""


def _short_names(names: str) -> str:
    people = [re.findall(rf"(?<![\w'’-]){_SURNAME}", each) for each in re.split(r"[,;&]|\band\b", names)]
    surnames = [words[-1] for words in people if words]
    if len(surnames) == 1 and len(names.split()) > 3 and "et al" not in names:
        return names.strip(" .,(")[:60]  # an organization
    if len(surnames) > 2 or (surnames and "et al" in names):
        return f"{surnames[0]} et al."
    return " and ".join(surnames)
