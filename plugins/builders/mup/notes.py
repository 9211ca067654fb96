"""Reviews in what OpenReview's API returns. Version 2 wraps each value of a note's content in {"value": ...}."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from toolkit.core import InputError, cache_key, normalize

from ..._shared.corpora.records import Record, record_id
from .filters import first_paragraph

_SUMMARY_FIELDS = (
    "summary",
    "summary_of_the_paper",
    "summary_and_contributions",
    "paper_summary",
    "summary_of_contributions",
    "paper_topic_and_main_contributions",
)
_REVIEW_FIELDS = ("review", "main_review")
_IS_REVIEW = re.compile(r"/(?:official[_/])?review$", re.I)


@dataclass(frozen=True)
class Review:
    """`key` is the same for a review that was exported twice."""

    forum: str
    key: str
    summary: str


def has_notes(record: Record) -> bool:
    return bool(record.keys() & {"notes", "reviews"}) or ("content" in record and "forum" in record)


def reviews_in(record: Record) -> list[Review]:
    """From a note, a submission with its replies, a page of `notes`, or a paper with a list of `reviews`."""
    if not has_notes(record):
        raise InputError("not a note from OpenReview, nor a paper with `reviews`.")
    return list(_walk(record, record_id(record)))


def _walk(note: Any, forum: str) -> Iterator[Review]:
    if isinstance(note, str):
        yield Review(forum, cache_key(note), first_paragraph(note))
        return
    forum, details = str(note.get("forum") or forum), note.get("details") or {}
    for children in (note.get("notes"), note.get("reviews"), details.get("replies"), details.get("directReplies")):
        for child in [children] if isinstance(children, str) else children or ():
            yield from _walk(child, forum)
    invitations = note.get("invitations") or filter(None, [note.get("invitation")])
    if note.get("ddate") or not any(map(_IS_REVIEW.search, invitations)):
        return  # deleted, or a submission, comment, meta-review or decision
    content: Record = {
        name.lower(): v.get("value") if isinstance(v, dict) else v for name, v in note["content"].items()
    }
    summary, review = (
        next((content[name] for name in names if content.get(name)), "") for names in (_SUMMARY_FIELDS, _REVIEW_FIELDS)
    )
    text = normalize(" ".join(summary.split())) or first_paragraph(review)
    yield Review(forum, str(note.get("id") or cache_key(text)), text)
