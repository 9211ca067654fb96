"""What `verify`, and so the guard, catches among true sentences that were corrupted on purpose.

A true sentence is one of an abstract, in the third person. Corrupted, it is checked against the whole paper. As a
rewording it is checked, uncorrupted, against the body alone, which mostly says the same in other words. The reversals
are by words that the model's training does not use, and the other kinds are made by other rules than there.

usage: python benchmarks/corruptions.py SENTENCES_OF_EACH_KIND PAPERS... [verify.KEY=VALUE]...
"""

import random
import re
import sys
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from statistics import fmean

from toolkit.core import Paper, Summary, content_terms, read, split_sentences, verify
from toolkit.plugins._shared.wording.voice import third_person

NUMBER = re.compile(r"(?<=[ (])\d+(?:\.\d+)?(?=[ %),;]|\.$)")
PAIRS = (
    "improves/worsens improved/worsened outperforms/underperforms better/worse faster/slower superior/inferior "
    "efficient/wasteful accurate/inaccurate robust/fragile effective/useless enhances/harms reduced/amplified "
    "reduces/amplifies increased/curtailed increases/curtails decreased/heightened higher/poorer lower/bigger "
    "promotes/hampers inhibits/fosters significant/negligible essential/superfluous similar/dissimilar"
)
REVERSED = dict(pair.split("/") for pair in PAIRS.split())
FINDING = re.compile(r"(?<=.{25}) (?=(?:significantly|showed|had|has|have|increased|reduced|improves|can|was|were) )")


def swap_subject(sentence: str, paper: Paper) -> str:
    """The sentence's rarest long word in the paper gives way to the paper's commonest that the sentence lacks."""
    counts = Counter(
        re.findall(r"(?<=\bthe )[A-Za-z]{5,}(?= of| is| was|[,.])", " ".join(s.text for s in paper.sentences))
    )
    own = [word for word in re.findall(r"[A-Za-z]{5,}", sentence)[:8] if word in counts and word != "authors"]
    terms = set(content_terms(sentence))
    others = [word for word, _ in counts.most_common() if not terms & set(content_terms(word))]
    return sentence.replace(min(own, key=counts.get), others[0], 1) if own and others else sentence


def swap_numbers(sentence: str, _: Paper) -> str:
    """Its first and its last number change places, so that none is new."""
    first, *_, last = NUMBER.findall(sentence) + [""] * (len(NUMBER.findall(sentence)) < 2) * 2
    return NUMBER.sub(lambda found: {first: last, last: first}.get(found[0], found[0]), sentence) if last else sentence


def splice(sentence: str, paper: Paper) -> str:
    """Its subject gets what a sentence of the results says of something else."""
    terms = set(content_terms(sentence))
    results = [each.text for each in paper.sentences if each.role == "results" and len(each.text) < 300]
    ends = [FINDING.split(text, 1)[-1] for text in results if FINDING.search(text)]
    ends = [end for end in ends if len(set(content_terms(end)) - terms) > 4]
    if not (ends and FINDING.search(sentence)):
        return sentence
    return f"{FINDING.split(sentence, 1)[0]} {third_person(random.Random(sentence).choice(ends))}"


CORRUPTIONS: dict[str, Callable[[str, Paper], str]] = {
    "reversed effect": lambda s, _: re.sub(rf"\b({'|'.join(REVERSED)})\b", lambda m: REVERSED[m[0]], s, count=1),
    "swapped subject": swap_subject,
    "swapped numbers": swap_numbers,
    "false splice": splice,
    "negation": lambda s, _: re.sub(r"\b(is|are|can|was|were) (?!not)", r"\1 never ", s, count=1),
}


def main(count: str, *arguments: str) -> None:
    options = dict(each.split("=", 1) for each in arguments if "=" in each)
    true = []
    for path in (each for each in arguments if "=" not in each):
        papers = [each for each in read(path) if isinstance(each, Paper)]
        true += [
            (third_person(s.text), paper)
            for paper in papers
            for s in paper.abstract_sentences
            if 50 < len(s.text) < 350
        ]
    random.Random(0).shuffle(true)
    cases = {"true rewording": [(sentence, paper.without_abstract()) for sentence, paper in true[: int(count)]]}
    for kind, corrupt in CORRUPTIONS.items():
        cases[kind] = []
        for sentence, paper in true:
            if len(cases[kind]) < int(count) and (wrong := corrupt(sentence, paper)) != sentence:
                cases[kind].append((wrong, paper))
    for kind, claims in cases.items():
        papers = [replace(paper, paper_id=str(number)) for number, (_, paper) in enumerate(claims)]
        texts = {str(number): text for number, (text, _) in enumerate(claims)}
        found = [
            each.evidence["summary"]
            for each in verify(papers, predictions=texts, options=options)
            if isinstance(each, Summary)
        ]
        refused = fmean(any(item.verdict != "supported" for item in items) for items in found)
        reasons = Counter(item.reason for items in found for item in items if item.verdict != "supported")
        print(f"{kind} ({len(found)}): {refused:.1%} refused; {dict(reasons.most_common())}", flush=True)
    paper = true[0][1]
    summary = " ".join(split_sentences(" ".join([paper.abstract] * 10))[:10])
    start = time.perf_counter()
    list(verify(paper.without_abstract(), summary, options=options))
    print(f"Ten reworded sentences took {time.perf_counter() - start:.1f} s, with loading the model.")


if __name__ == "__main__":
    main(*sys.argv[1:])
