"""Packages whose commands stand for words: glossaries and acronyms, and tracked changes."""

import re

from .tokens import Stack

_USE = re.compile(r"\\(gls|acr|ac)(entry)?(short|long|full|first|text|name|[slf])?(pl|plural|p)?", re.I)
_REMOVED = ("\\deleted", "\\DIFdel", "\\DIFdelFL", "\\remove", "\\sout", "\\st", "\\xout", "\\explain", "\\comment")
_ADDED = ("\\added", "\\DIFadd", "\\DIFaddFL", "\\add", "\\highlight")


class Glossary:
    """An acronym is spelt out where it is first used, as the packages do."""

    def __init__(self) -> None:
        self._entries: dict[str, tuple[list[str], list[str]]] = {}  # the short form, and the long one if any
        self._used: set[str] = set()

    def words(self, command: str, stack: Stack) -> list[str] | None:
        """What the command prints, or None if it is not one of these packages'."""
        if command in ("\\newacronym", "\\newabbreviation"):
            stack.optional()
            key = stack.name()
            self._entries[key] = stack.argument(), stack.argument()
        elif command in ("\\acro", "\\acrodef", "\\newacro"):
            key = stack.name()
            self._entries[key] = stack.optional() or [key], stack.argument()
        elif command in ("\\newglossaryentry", "\\DeclareAcronym"):
            key, fields = stack.name(), _fields(stack.argument())
            self._entries[key] = (
                fields.get("text") or fields.get("name") or fields.get("short", []),
                fields.get("long", []),
            )
        elif self._entries and (use := _USE.fullmatch(command)) and stack.peek() in ("{", "[", "*"):
            stack.take("*"), stack.optional()
            words = self._form(stack.name(), (use[3] or "")[:1], plural=bool(use[4]))
            return [words[0][0].upper() + words[0][1:], *words[1:]] if command[1].isupper() else words
        else:
            return None
        return []

    def _form(self, key: str, form: str, *, plural: bool) -> list[str]:
        short, long = ([*each, "s"] if plural and each else each for each in self._entries.get(key, ([], [])))
        short = short or [key or "?"]
        if not form and key not in self._used:
            self._used.add(key)
            form = "f"
        return short if not long or form not in ("l", "f") else long if form == "l" else [*long, " ", "(", *short, ")"]


def _fields(tokens: list[str]) -> dict[str, list[str]]:
    stack, fields = Stack(tokens), {}
    while stack:
        name = "".join(stack.until("=")).strip()
        stack.skip_spaces()
        fields[name] = [token for token in stack.until(",") if token not in ("{", "}")]
    return fields


def accepted(command: str, stack: Stack, *, old_first: bool) -> list[str] | None:
    """The text of a tracked change once it is accepted. AASTeX's `\\replaced` has the `old_first`."""
    if command not in (*_REMOVED, *_ADDED, "\\replaced", "\\change") or stack.peek() not in ("{", "["):
        return None
    stack.optional()
    first = stack.argument()
    if command in _REMOVED or command in _ADDED:
        return first if command in _ADDED else []
    second = stack.argument() if stack.peek() == "{" else first
    return second if old_first or command == "\\change" else first
