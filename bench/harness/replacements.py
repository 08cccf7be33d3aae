"""Chooses the documents that a segmented index replaces."""

import json
import random
from pathlib import Path

from .workspace import cache, write_jsonl

ONE_IN = 10


def build(corpus: Path) -> Path:
    """Returns a file that gives a tenth of the ids each the contents of another of them.

    The live documents then hold the same text as the corpus, so its queries still suit, while an
    engine that fails to replace one returns a wrong id.
    """
    path = cache() / f"replacements-{corpus.stem}.jsonl"
    if not path.exists() or path.stat().st_mtime < corpus.stat().st_mtime:
        with corpus.open("rb") as lines:
            count = sum(1 for _ in lines)
            chosen = set(random.Random(1).sample(range(count), count // ONE_IN))
            lines.seek(0)
            rows = [json.loads(line) for number, line in enumerate(lines) if number in chosen]
        write_jsonl(path, ({**rows[i - 1], "id": row["id"]} for i, row in enumerate(rows)))
    return path
