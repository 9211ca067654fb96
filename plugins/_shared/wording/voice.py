"""The authors' voice: where they turn to their own work, and how a reviewer would report it."""

import re

OWN_WORK = re.compile(r"\b(?:we|this (?:paper|work|study|article))\b", re.I)

_PRONOUNS = {"we": "the authors", "our": "their", "ours": "theirs", "us": "them", "ourselves": "themselves"}


def is_personal(sentence: str) -> bool:
    return bool(OWN_WORK.search(sentence) or re.search(r"\b(?:[Oo]urs?|[Tt]he authors|[Tt]he proposed)\b", sentence))


def is_reported(text: str) -> bool:
    """Whether it speaks of the authors as a reviewer would."""
    return "the authors" in text.lower()


def third_person(sentence: str) -> str:
    """Only the first "we" of a sentence becomes "the authors"; later ones become "they"."""
    pronouns = dict(_PRONOUNS)

    def swap(match: re.Match[str]) -> str:
        word = pronouns[match[0].lower()]
        if match[0].lower() == "we":
            pronouns["we"] = "they"
        return word.capitalize() if match[0][0].isupper() else word

    return re.sub(r"(?<![\w-])(?:[Ww]e|[Oo]urs?|us|ourselves)(?![\w'’-])", swap, sentence)
