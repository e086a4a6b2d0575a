"""Finding the phrases of a seed in sentences."""

import re

import pyarrow as pa
import pyarrow.compute as pc

# The subject of a phrase in which a cue is no cue, such as `deposit box`.
NO_SUBJECT = "none"


def subjects(sentences: pa.ChunkedArray, phrases: pa.Table) -> pa.ChunkedArray:
    """The first subject that has a phrase in each sentence, or null. A phrase that ends in * starts a word."""
    found, lowered = pa.chunked_array([pa.nulls(len(sentences), pa.string())]), pc.utf8_lower(sentences)
    groups = phrases.group_by("subject").aggregate([("phrase", "list")]).sort_by("subject").to_pylist()
    patterns = {group["subject"]: "|".join(map(_pattern, group["phrase_list"])) for group in groups}
    if NO_SUBJECT in patterns:
        lowered = pc.replace_substring_regex(lowered, patterns.pop(NO_SUBJECT), " / ")
    for subject, pattern in patterns.items():
        found = pc.coalesce(found, pc.if_else(pc.match_substring_regex(lowered, pattern), subject, None))
    return found


def _pattern(phrase: str) -> str:
    text = phrase.lower().strip()
    words = "[- ]?".join(map(re.escape, re.split(r"[-\s]+", text.rstrip("*"))))
    # Scripts from Thai on put no spaces between words.
    start, end = (bool(re.match(r"[^\W\u0e00-\uffff]", letter)) for letter in (text[:1], text[-1:]))
    boundary = "[^a-zà-ÿа-яё0-9]"
    return f"(?:^|{boundary})" * start + words + f"(?:$|{boundary})" * end
