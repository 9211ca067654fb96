"""The part of a review that summarizes the paper, by the rules of the MuP overview."""

import re

from toolkit.core import ends_sentence, normalize

_ENOUGH = 60  # words
_HEADING = re.compile(r"[\W_]*\w+(?: \w+){0,2}[*_]*(?::|$)")
_LABEL = re.compile(
    r"^[\W\d_]*(?:(?:paper|brief|short) )?(?:summary|overview|synopsis|review)"
    r"(?: of (?:the )?(?:paper|work|contributions?)| and contributions?)?[*_ ]*(?:[:.\]=#-][\W_]*|$)",
    re.I,
)
_PRONOUN = re.compile(
    r"(?<![\w(/.-])(?<![Tt]ype )(?<![Pp]hase )(?<![Ss]tage )I(?![\w)/.-])|\b(?:[Mm]y|me|mine|myself)\b"
)
# The overview's lexicon is not public. A general one would take "loss", "attack" and "reward" for opinions.
_OPINION = re.compile(
    r"\b(?:interesting|nice(?:ly)?|neat|elegant|clever|impressive|excellent|great|exciting|enjoy\w*|appreciate\w*"
    r"|(?:un)?convinc\w+|compelling|solid|(?:well|clearly|poorly|badly)[- ](?:written|motivated|presented|executed"
    r"|organi[sz]ed|explained)|(?:easy|hard|difficult) to (?:read|follow)|unclear|confusing|incremental|trivial|dubious"
    r"|questionable|disappointing|flawed|sloppy|unfortunately|weakness(?:es)?|strengths|pros|cons|novelty|typos?"
    r"|recommend (?:accept|reject)\w*|(?:accept|reject)(?:ed|ance)? (?:this|the) paper|thanks?|rebuttal"
    r"|(?:good|strong|weak) (?:paper|submission|work|idea))\b",
    re.I,
)


def first_paragraph(review: str) -> str:
    """Headings such as "Summary:" are passed over.

    Some reviewers leave no empty lines, and others give each sentence a line. So a line that ends a sentence also ends
    the paragraph if a heading follows, or if there is enough for a summary.
    """
    kept = ""
    for line in review.splitlines():
        text = line.strip() if kept else _LABEL.sub("", line.strip())
        ended = ends_sentence(kept) and (len(kept.split()) >= _ENOUGH or _HEADING.match(text))
        if not re.search(r"\w", text) or ended:
            if kept:
                break
        else:
            kept = normalize(f"{kept} {text}".strip())
    return kept


def objection(summary: str, fewest_words: int) -> str | None:
    if len(summary.split()) < fewest_words:
        return "reviews with too short a summary"
    if _PRONOUN.search(summary):
        return "reviews in the first person"
    return "reviews with an opinion" if _OPINION.search(summary) else None
