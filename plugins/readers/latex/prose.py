"""The title, abstract and sections in expanded LaTeX tokens."""

import re
import unicodedata
from collections.abc import Iterable

from toolkit.core import InputError, Paper, RawSection, cite, superscript, tex_symbol

from .bibliography import from_database, listed
from .tokens import PARAGRAPH, Stack

MAX_DEPTH = 50

_LEVELS = {"\\chapter": 1, "\\section": 2, "\\subsection": 3, "\\subsubsection": 4}
_HIDDEN = re.compile(
    r"(?:wrap|sideways|sub|long|SC|teaser)?(?:figure|table|tabular|tabu)[xy]?|algorithm\w*|equation|(?:fl|x)?align(?:at)?"
    r"|eqnarray|gather|multline|displaymath|subequations|IEEE(?:eqnarray|keywords|biography)|thebibliography|keywords?"
    r"|\w*picture|tikzcd|CCSXML|acks?|acknowledge?ments?|titlepage|filecontents|listing|CD|xy"
)
_ARGUMENTS_TO_DROP = {
    **dict.fromkeys(
        "label footnote footnotetext thanks vspace hspace includegraphics bibliography bibliographystyle usepackage "
        "documentclass caption keywords keyword index date email institute affiliation affil address color textcolor "
        "colorbox href pagestyle thispagestyle pagenumbering todo marginpar inst orcidID titlerunning authorrunning "
        "nocite ccsdesc icmlaffiliation icmlkeywords icmltitlerunning hypersetup parbox raisebox scalebox phantom "
        "subjclass pacs markright linespread setstretch addtocontents printAffiliationsAndNotice "
        "IEEEauthorblockA addbibresource bibinfo bibfield natexlab sisetup".split(),
        1,
    ),
    **dict.fromkeys(
        "setlength setcounter addtocounter addtolength markboth rule fontsize resizebox newtheorem".split(), 2
    ),
    **dict.fromkeys(["addcontentsline", "definecolor"], 3),
}
_ENVIRONMENT_ARGUMENTS = ("minipage", "multicols", "spacing", "CJK", "adjustbox", "list")
_ACCENTS = dict(
    zip("'`^\"~=.cvHur", "\u0301\u0300\u0302\u0308\u0303\u0304\u0307\u0327\u030c\u030b\u0306\u030a", strict=True)
)
_WORDS = {
    **{f"\\{mark}": mark for mark in "%&#_{}"},
    **dict.fromkeys(["~", "\\ ", "\\,", "\\;", "\\\\", "\\\n", "\\quad", "\\newline", "\\newblock"], " "),
    **dict.fromkeys([PARAGRAPH, "\\item"], "\n"),
    **{"\\$": "$", "\\ldots": "...", "\\dots": "...", "\\ss": "ß", "\\o": "ø", "\\l": "ł", "\\i": "i", "\\aa": "å"},
    **{"\\LaTeX": "LaTeX", "\\TeX": "TeX", "\\S": "§", "\\eg": "e.g.", "\\ie": "i.e.", "\\etal": "et al."},
    **{"\\and": ";", "\\And": ";", "\\AND": ";", "{": "", "}": ""},
}
_REFERENCES = ("\\ref", "\\eqref", "\\pageref", "\\autoref", "\\cref", "\\Cref")
_KINDS = {"fig": "Figure", "tab": "Table", "sec": "Section", "eq": "Equation", "alg": "Algorithm", "app": "Appendix"}
_FIVE_PARTS = ("Context", "Aims", "Methods", "Results", "Conclusions")
_IN_THE_SENTENCE = ("citet", "newcite", "textcite", "citeauthor", "citealt")
_MATH_END = {"$": "$", "\\(": "\\)", "$$": "$$", "\\[": "\\]"}


class _Document:
    def __init__(self, tokens: list[str], databases: Iterable[str]) -> None:
        self.fields: dict[str, str] = {}
        self.authors: list[str] = []
        self.sections: list[tuple[str, int | None, list[str]]] = [("", None, [])]
        self._numbers = _label_numbers(tokens)
        self._in_body = "\\begin{document}" not in tokens
        self._names: dict[str, str] = {}  # of the authors of each reference
        entries = list(listed(tokens, lambda part: self._text(part, 0)))
        if not entries:
            cited = {
                key
                for at, token in enumerate(tokens)
                if _cites(token)
                for key in _keys(Stack(tokens[at + 1 : at + 400]))
            }
            entries = [entry for text in databases for entry in from_database(text, cited)]
        self.references = list({reference.id: reference for reference, _ in entries}.values())
        self._names = {reference.id: names for reference, names in entries}
        stack = Stack(tokens)
        while stack:
            self._structure(stack.pop(), stack)

    def _structure(self, token: str, stack: Stack) -> None:
        if token in ("\\title", "\\icmltitle", "\\Title", "\\abstract", "\\Abstract") and stack.peek() in ("{", "["):
            stack.optional()
            parts = [self._text(stack.argument(), 0)]
            while token == "\\abstract" and len(parts) < 5 and stack.peek() == "{":  # Astronomy & Astrophysics
                parts.append(self._text(stack.argument(), 0))
            if len(parts) == 5:
                parts = [
                    f"{label}: {part.strip()}" for label, part in zip(_FIVE_PARTS, parts, strict=True) if part.strip()
                ]
            self.fields.setdefault(token.lower()[1:].removeprefix("icml"), " ".join(parts))
        elif token in ("\\author", "\\icmlauthor"):
            stack.optional()
            self._add_authors(stack.argument())
            stack.argument() if token == "\\icmlauthor" else None
        elif token == "\\begin{abstract}":
            self.fields.setdefault("abstract", self._text(stack.until("\\end{abstract}", *_LEVELS), 0))
        elif token == "\\begin{document}":
            self._in_body = True
        elif not self._in_body:
            return
        elif token in _LEVELS:
            stack.take("*"), stack.optional()
            self.sections.append((" ".join(self._text(stack.argument(), 0).split()), _LEVELS[token], []))
        elif token in ("\\appendix", "\\begin{appendices}", "\\begin{appendix}"):
            self.sections.append(("References", None, []))  # what follows them is appendix
        else:
            self.sections[-1][2].append(self._inline(token, stack, 0))

    def _add_authors(self, tokens: list[str]) -> None:
        """Each author's, or group's, first line holds the names; addresses follow."""
        stack = Stack(tokens)
        while stack:
            names = self._text(Stack(stack.until("\\and", "\\And", "\\AND")).until("\\\\"), 0)
            parts = re.split(r",|;|\band\b|\s{3,}", re.sub(r"\\\(.{0,80}?\\\)|\d", ",", names))
            self.authors += [" ".join(part.split()) for part in parts if len(part.strip()) > 3 and "@" not in part]

    def _text(self, tokens: list[str], depth: int) -> str:
        if depth > MAX_DEPTH:
            raise InputError(f"the LaTeX is nested more than {MAX_DEPTH} deep.")
        stack, pieces = Stack(tokens), []
        while stack:
            pieces.append(self._inline(stack.pop(), stack, depth + 1))
        return _typography("".join(pieces))

    def _inline(self, token: str, stack: Stack, depth: int) -> str:
        name = token[1:]
        if token in _WORDS:
            stack.optional() if token in ("\\\\", "\\item") else None
            return _WORDS[token]
        if token in _MATH_END or token == "\\ensuremath":
            formula = stack.until(_MATH_END[token], PARAGRAPH) if token in _MATH_END else stack.argument()
            if token in ("$$", "\\["):
                return _after_display(formula)
            return f"\\({_joined(formula)}\\)" if formula else ""
        if token[0] != "\\":
            return token
        if name.startswith(("begin{", "end{")):
            return self._environment(token, stack)
        if name in _ACCENTS:
            return unicodedata.normalize("NFC", self._text(stack.argument(), depth)[:1] + _ACCENTS[name])
        if _cites(token):
            keys = _keys(stack)
            if name.lower() not in _IN_THE_SENTENCE:
                return f" {cite(keys)}"
            names = [self._names.get(key) for key in keys]
            return f" {cite(keys, ' and '.join(filter(None, names)) if all(names) else 'prior work')}"
        if token in _REFERENCES:
            stack.take("*")
            label = stack.name().partition(",")[0]
            kind = (
                _KINDS.get(label[:3].lower(), _KINDS.get(label[:2], ""))
                if "ref" in name[1:] and name[0] in "acC"
                else ""
            )
            number = self._numbers.get(label, "?")
            return f"({number})" if name == "eqref" else f"{kind} {number}".strip()
        if name in ("paragraph", "subparagraph"):
            stack.take("*"), stack.argument()
            return "\n"
        if name in _ARGUMENTS_TO_DROP:
            stack.take("*"), stack.optional()
            for _ in range(_ARGUMENTS_TO_DROP[name]):
                stack.argument()
        elif name == "textsuperscript":
            return superscript(self._text(stack.argument(), depth))
        elif name == "texorpdfstring":
            stack.argument()
        elif name in ("vskip", "hskip", "kern"):
            while re.fullmatch(r"[-.\d]+(?:pt|in|cm|mm|em|ex)?|in|cm|pt", stack.peek()):
                stack.take(stack.peek())
        elif name.isalpha():
            if name in ("textmu", "upmu"):  # a unit's prefix, whose space only ends the command
                stack.skip_spaces()
            return tex_symbol(name) or ""  # any other command goes, and what is in its braces stays
        return ""

    def _environment(self, token: str, stack: Stack) -> str:
        name = token.partition("{")[2].rstrip("*}")
        if token.startswith("\\begin"):
            if _HIDDEN.fullmatch(name):
                hidden, end = [], token.replace("\\begin", "\\end")
                while stack and stack.peek() not in _LEVELS and (each := stack.pop()) != end:
                    hidden.append(each)
                return _after_display(hidden) if re.search("eq|align|gather|mult|math", name) else " "
            stack.optional()
            while name in _ENVIRONMENT_ARGUMENTS and stack.peek() == "{":
                stack.argument()
        return "\n"


def _joined(formula: list[str]) -> str:
    """A macro's expansion can put a letter right after a command."""
    pairs = zip(formula, [*formula[1:], ""], strict=True)
    return "".join(f"{a} " if re.fullmatch(r"\\\w+", a) and b[:1].isalpha() else a for a, b in pairs if a != "$")


def _cites(token: str) -> bool:
    return token.startswith("\\") and "cite" in token.lower() and not re.search(r"nocite|style|\{|@", token)


def _keys(stack: Stack) -> list[str]:
    stack.take("*"), stack.optional(), stack.optional()
    return [key.strip() for key in stack.name().split(",")]


def _after_display(formula: list[str]) -> str:
    """A formula that ends a sentence leaves it unfinished, and must not join it to the next."""
    return "\n" if "." in formula[-12:] else " "


def _typography(text: str) -> str:
    text = text.replace("---", "—").replace("--", "–").replace("``", "“").replace("''", "”").replace("`", "‘")
    return re.sub(r"(^|\n|(?<!al)[.!?] ) *prior work", r"\1Prior work", text)


def _label_numbers(tokens: list[str]) -> dict[str, str]:
    """The number that each label would print, under plain numbering through the paper."""
    counts: dict[str, int] = {}
    numbers, section, current = {}, [0] * 4, "?"
    for index, token in enumerate(tokens):
        if token in _LEVELS and tokens[index + 1 : index + 2] != ["*"]:
            level = _LEVELS[token]
            section[level - 1 :] = [section[level - 1] + 1] + [0] * (4 - level)
            current = ".".join(str(number) for number in section[:level] if number)
        elif token.startswith("\\begin{") and re.search(
            "fig|table|eq|align|algorithm\\b|theorem|thm|lem|prop|def|cor", token
        ):
            kind = re.sub(r"wrap|\*", "", token).replace("align", "equation")
            if "sub" not in kind:
                counts[kind] = counts.get(kind, 0) + 1
                current = str(counts[kind])
        elif token == "\\label":
            numbers[Stack(tokens[index + 1 : index + 40]).name()] = current
    return numbers


def latex_paper(tokens: list[str], databases: Iterable[str] = ()) -> Paper:
    """`databases` are the texts of .bib files. They are read only if the tokens list no references."""
    document = _Document(tokens, databases)
    sections = [RawSection(heading, _typography("".join(parts)), level) for heading, level, parts in document.sections]
    # With an abstract, what stands before the first heading is a title page, unless it is long.
    if len(sections) > 1 and len(sections[0].text) < 1500 and "abstract" in document.fields:
        del sections[0]
    return Paper.build(
        title=document.fields.get("title", ""),
        abstract=document.fields.get("abstract", ""),
        sections=sections,
        authors=document.authors,
        references=document.references,
    )
