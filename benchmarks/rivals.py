"""What users run today, for `speed.py`. Each reads MuP's flat layout and writes predictions.

python benchmarks/rivals.py transformers|ctranslate2|sumy PAPERS.jsonl OUTPUT.jsonl DEVICE MODEL_FOLDER
"""

import json
import os
import re
import sys
from pathlib import Path
from typing import Any, ClassVar

BATCH = 8


def in_transformers(texts: list[str], device: str, folder: str) -> list[str]:
    """The model card's recipe: its own settings for decoding, on the first 1,024 tokens."""
    import torch
    from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(folder)
    model = AutoModelForSeq2SeqLM.from_pretrained(folder).to(device)
    summaries = []
    for text in texts:
        inputs = tokenizer(text, truncation=True, max_length=1024, return_tensors="pt").to(device)
        with torch.inference_mode():
            summaries.append(tokenizer.decode(model.generate(**inputs)[0], skip_special_tokens=True))
    return summaries


def in_ctranslate2(texts: list[str], device: str, folder: str) -> list[str]:
    """The same settings in int8, batched. It is spared the import of transformers."""
    import ctranslate2
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(f"{folder}/tokenizer.json")
    tokenizer.enable_truncation(1024)
    kind, _, index = device.partition(":")
    threads = int(os.environ["OMP_NUM_THREADS"])
    model = ctranslate2.Translator(
        folder, kind, device_index=int(index or 0), compute_type="auto", intra_threads=threads
    )
    results = model.translate_batch(
        [tokenizer.encode(text).tokens for text in texts],
        target_prefix=[["<s>"]] * len(texts),
        max_batch_size=BATCH,
        beam_size=4,
        length_penalty=2.0,
        min_decoding_length=56,
        max_decoding_length=142,
        no_repeat_ngram_size=3,
    )
    return [tokenizer.decode(list(map(tokenizer.token_to_id, each.hypotheses[0]))).strip() for each in results]


class PlainTokenizer:
    """sumy's own needs NLTK's data."""

    language: ClassVar = "english"

    def to_sentences(self, paragraph: str) -> list[str]:
        return re.split(r"(?<=[.!?])\s+(?=[A-Z])", paragraph)

    def to_words(self, sentence: str) -> list[str]:
        return re.findall(r"[^\W\d_][\w'-]*", sentence)


def in_sumy(texts: list[str], *_: str) -> list[str]:
    from sumy.nlp.stemmers import Stemmer
    from sumy.parsers.plaintext import PlaintextParser
    from sumy.summarizers.lex_rank import LexRankSummarizer
    from sumy.utils import get_stop_words

    summarizer = LexRankSummarizer(Stemmer("english"))
    summarizer.stop_words = get_stop_words("english")
    return [" ".join(map(str, summarizer(PlaintextParser(text, PlainTokenizer()).document, 4))) for text in texts]


def text_of(row: dict[str, Any]) -> str:
    return "\n\n".join([row.get("abstractText") or "", *(each.get("text") or "" for each in row["sections"])])


if __name__ == "__main__":
    name, source, output, *settings = sys.argv[1:]
    rows = [json.loads(line) for line in Path(source).read_bytes().splitlines()]
    found = globals()[f"in_{name}"](list(map(text_of, rows)), *settings)
    lines = (
        json.dumps({"paper_id": row["paper_id"], "summaries": {"summary": text}}) + "\n"
        for row, text in zip(rows, found, strict=True)
    )
    Path(output).write_text("".join(lines))
