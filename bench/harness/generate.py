"""Makes up a small corpus whose words follow Zipf's law. It suits checks, not timing."""

import random
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path

from .corpus import DEFAULT_SEED, MAX_N
from .workspace import cache, write_jsonl

VOCABULARY = 30_000
SOURCES = 12
MAX_WORDS = 2000
CONSONANTS, VOWELS = "bdfghklmnprstvz", "aeiou"


def build(docs: int, seed: int = DEFAULT_SEED) -> Path:
    """Returns the corpus file for these options, writing it first if it is missing."""
    path = cache() / f"corpus-generated-seed{seed}-{docs}.jsonl"
    if not path.exists():
        write_jsonl(path, _documents(docs, random.Random(seed)))
    return path


def _documents(docs: int, rng: random.Random) -> Iterator[dict[str, str | int]]:
    words = _vocabulary(rng)
    weights = list(accumulate(1 / rank for rank in range(1, len(words) + 1)))

    def sentence(length: int) -> str:
        return " ".join(rng.choices(words, cum_weights=weights, k=length)).capitalize()

    for number in range(docs):
        # Mostly short, so that scores tie, with a tail long enough for lossy length norms.
        length = min(MAX_WORDS, 4 + int(rng.lognormvariate(3, 0.9)))
        yield {
            "id": f"d{number}",
            "title": sentence(rng.randint(1, 5)),
            "body": f"{sentence(length // 2)}. {sentence(length - length // 2)}.",
            "source": f"source{int(SOURCES * rng.random() ** 2)}",
            "n": rng.randint(0, MAX_N),
        }


def _vocabulary(rng: random.Random) -> list[str]:
    """Returns distinct words, the shorter ones mostly first. Few letters make near spellings."""
    words: dict[str, None] = {}
    while len(words) < VOCABULARY:
        syllables = rng.randint(1, 2 if len(words) < 200 else 4)
        word = "".join(rng.choice(CONSONANTS) + rng.choice(VOWELS) for _ in range(syllables))
        words[word + rng.choice(("", "", "n", "s"))] = None
    return list(words)
