"""A shortlist of output tokens for CTranslate2. A summary draws on few, and scoring all is half of a decoder's work."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from tokenizers import Tokenizer

_COMMON = 1500  # BART's tokens are numbered from the most frequent
_REPORTING = (
    "authors paper work study propose introduce present demonstrate investigate evaluate outperform achieve address "
    "analyze explore novel method approach framework model algorithm experiment experimental extensive result "
    "effectiveness performance existing state art task dataset benchmark theoretical empirical "
    "specifically additionally"
)
_ENDINGS = ("", "s", "es", "d", "ed", "ing")


class Shortlist:
    """A source allows the common tokens, and the forms of its own."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        self._tokenizer = tokenizer

    def _forms(self, token: str) -> set[str]:
        """In either case, with or without a space before it, and inflected. Without, it may fall into pieces."""
        word = token.removeprefix("Ġ")
        stems = {word.removesuffix(ending) for ending in (*_ENDINGS, "e")} if len(word) > 3 else set()
        words = {word} | {stem + ending for stem in stems for ending in (*_ENDINGS, "e")}
        cased = {each for word in words for each in (word, word.lower(), word[:1].upper() + word[1:])}
        spelt = (space + each for each in cased for space in ("", "Ġ"))
        pieces = {piece.value for piece in self._tokenizer.model.tokenize(word)}
        return pieces | {each for each in spelt if self._tokenizer.token_to_id(each) is not None}

    @cached_property
    def _always(self) -> set[str]:
        common = filter(None, map(self._tokenizer.id_to_token, range(_COMMON)))
        return set(common).union(*map(self._forms, _REPORTING.split()))

    def allows(self, source: Sequence[str], written: Sequence[str]) -> bool:
        others = set(written).difference(source, self._always)
        return not (others and others.difference(*map(self._forms, set(source))))

    def write(self, path: Path) -> None:
        """Each line has a source token and the tokens that it allows. Those of the line without one always are."""
        lines = [("", self._always), *((token, self._forms(token)) for token in sorted(self._tokenizer.get_vocab()))]
        path.write_bytes("".join(f"{token}\t{' '.join(sorted(each))}\n" for token, each in lines if each).encode())
