"""A shortlist of output tokens for CTranslate2. A summary draws on few, and scoring all is half of a decoder's work."""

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


def write_shortlist(tokenizer: Tokenizer, path: Path) -> None:
    """Each line has a source token and the tokens that it allows. Those of the line without one are always allowed."""
    numbers = tokenizer.get_vocab()

    def forms(token: str) -> list[str]:
        """In either case, with or without a space before it, and inflected."""
        word = token.removeprefix("Ġ")
        stems = {word.removesuffix(ending) for ending in (*_ENDINGS, "e")} if len(word) > 3 else set()
        words = {word} | {stem + ending for stem in stems for ending in (*_ENDINGS, "e")}
        cased = {each for word in words for each in (word, word.lower(), word[:1].upper() + word[1:])}
        return sorted({space + each for each in cased for space in ("", "Ġ")} & numbers.keys())

    always = {token for token, number in numbers.items() if number < _COMMON}
    always.update(form for word in _REPORTING.split() for form in forms(word))
    lines = [("", sorted(always)), *((token, forms(token)) for token in sorted(numbers))]
    path.write_bytes("".join(f"{token}\t{' '.join(allowed)}\n" for token, allowed in lines if allowed).encode())
