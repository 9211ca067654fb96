"""Which sentence cites which reference."""

import bisect
import difflib
import re
from collections.abc import Callable, Sequence
from itertools import accumulate

from .citations import MOST_REFERENCES, NUMERIC, is_author_year, is_marker
from .markers import ANCHOR, MARKER, cite, ids_of

_WORD = re.compile(r"[^\W\d_]{2,}")
_NAME = r"[A-ZÀ-ÞĀ-ž][\w'’-]{1,30}"
_AUTHOR_YEARS = re.compile(
    rf"(?<![\w'’-])({_NAME})(?:,? et\.? al\.?|(?:, {_NAME}){{0,4}},? (?:and|&) (?:[a-z]{{2,3}} ){{0,2}}{_NAME})?"
    r"(?:['’]s)? ?,? ?[(\[]? ?((?:19|20)\d\d[a-z]?\b(?: ?[,;] ?(?:19|20)\d\d[a-z]?\b){0,6})"
)
_KEYS = re.compile(r"\[([^\[\]]{3,200})\]")
_RANGE_OF_MARKERS = re.compile(rf"{ANCHOR.pattern}\]?\s?[–−—-]{{1,2}}\s?\[?(?={MARKER}{ANCHOR.pattern})")
_LONGEST_RANGE = 60


def fill_ranges(text: str, ids: Sequence[str]) -> str:
    """Where markers 3 and 6 have a dash between them, the first also cites the references 4 and 5."""

    def filled(match: re.Match[str]) -> str:
        first, last = match[1], match[2]
        between = ids[ids.index(first) + 1 : ids.index(last)] if first in ids and last in ids else []
        return cite(between[:_LONGEST_RANGE], "") + match[0]

    return _RANGE_OF_MARKERS.sub(filled, text) if MARKER in text else text


def citation_finder(entries: Sequence[tuple[str, str]]) -> Callable[[str], str]:
    """A function that marks, in text without marks, the citations of these (id, text) of references."""
    ids = {each for each, _ in entries}
    by_year: dict[str, list[tuple[str, str]]] = {}
    for entry in entries:
        for year in set(re.findall(r"(?<!\d)(?:19|20)\d\d[a-z]?\b", entry[1])):
            by_year.setdefault(year, []).append(entry)

    def numbered(match: re.Match[str]) -> str:
        if not is_marker(match, MOST_REFERENCES):
            return match[0]
        numbers: list[int] = []
        printed = re.sub(r"[A-Za-z][^\]]*|[\[\] ]+(?=[–—-])|(?<=[–—-])[\[\] ]+", "", match[0])
        for first, last in re.findall(r"(\d+)(?:[–—-]+(\d+))?", printed):
            numbers += range(int(first), int(last or first) + 1)[:_LONGEST_RANGE]
        return cite(map(str, numbers), match[0])

    def keyed(match: re.Match[str]) -> str:
        keys = [key for each in re.split("[,;]", match[1]) if (key := "".join(each.split())) in ids]
        return cite(keys, match[0]) if keys and not keys[0].isdecimal() else match[0]

    def named(match: re.Match[str]) -> str:
        found = []
        surname = re.compile(rf"(?<![\w-]){re.escape(match[1])}\b", re.I)
        for year in re.findall(r"\d{4}[a-z]?", match[2]):
            rivals = by_year.get(year) or by_year.get(year[:4], [])
            places = [(name.start(), each) for each, text in rivals if (name := surname.search(text[:40]))]
            found += [each for _, each in sorted(places)[:1]]
        return cite(found, match[0]) if found or is_author_year(f"({match[0]})") else match[0]

    return lambda text: _AUTHOR_YEARS.sub(named, _KEYS.sub(keyed, NUMERIC.sub(numbered, text)))


def cited_by_sentence(raw: str, sentences: Sequence[str]) -> list[tuple[str, ...]]:
    """The ids that each sentence cites, found by lining up the words of the raw paragraph with the sentences' own.

    A citation of no known reference has the id "".
    """
    cited: list[dict[str, None]] = [{} for _ in sentences]
    words: list[str] = []
    mentions = []
    done = 0
    for anchor in ANCHOR.finditer(raw):
        words += _WORD.findall(raw[done : anchor.start()])
        done = anchor.end()
        before, after = raw[max(anchor.start() - 12, 0) : anchor.start()], raw[done : done + 2]
        opens = re.search(r"(?<!\bal)[.!?] (?:\W*|\[[\d, –-]*\])$", before) and re.match(" [a-z]", after)
        mentions.append((len(words) + bool(opens), ids_of(anchor)))
    if mentions and sentences:
        words += _WORD.findall(raw[done:])
        kept = [_WORD.findall(sentence) for sentence in sentences]
        ends = list(accumulate(map(len, kept)))
        blocks = difflib.SequenceMatcher(None, words, [w for each in kept for w in each]).get_matching_blocks()[:-1]
        for count, ids in mentions:
            block = next((each for each in reversed(blocks) if each.a < count), None)
            last_word = block.b + min(count - block.a, block.size) - 1 if block else 0
            cited[min(bisect.bisect(ends, last_word), len(sentences) - 1)].update(dict.fromkeys(ids))
    return [tuple(each) for each in cited]
