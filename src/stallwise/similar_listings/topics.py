"""Topics over the descriptions' sentences, and which sentences are policy rather than about the thing."""

import logging
import re
from collections.abc import Callable, Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import scipy.sparse as sp

from stallwise.arrays import Floats, Integers
from stallwise.code_version import HAS_GENSIM, NO_GENSIM
from stallwise.engines.batches import map_batches
from stallwise.errors import TooLittleData
from stallwise.modelling.interface import SEED, Analysis, Model, Trained
from stallwise.modelling.samples import note_sample
from stallwise.modelling.scoring import Scorer, Scoring, columns
from stallwise.text.tfidf import learn_words, word_counts
from stallwise.text.tokens import tokenize

# Topics are fitted on this many sentences, and how each word leans on more.
TOPIC_SENTENCES, LEANING_SENTENCES = 3000, 200_000
MAX_TOPICS, MAX_TOPIC_WORDS, SHOWN_WORDS = 30, 5000, 10
# A word in more than this share of the sentences says nothing of their topic.
COMMON_SHARE = 0.08
# A topic is policy if this share of its sentences have a cue.
POLICY_SHARE = 0.5
# How far, in log odds, a sentence's words must lean toward policy on average: with a cue, and with only a policy topic.
CUED_LEANING, UNCUED_LEANING = 0.3, 1.0
# A cue itself leans this far, which settles a short sentence.
CUE_WEIGHT = 2.0
BATCH_ROWS = 200_000

_TOPICS = columns(int32="topic_id", string="words", float64="cue_share", bool="is_policy")


class Topics(Analysis[pa.Table]):
    """Its inputs are int_distinct_sentences and stg_boilerplate_cues."""

    name = "similar_listings.topics"
    methods = ()

    def read(self) -> pa.Table:
        sentences = self.inputs[0].order("sentence_key").limit(LEANING_SENTENCES).to_arrow_table()
        if not len(sentences):
            raise TooLittleData("no listing has a description")
        for purpose, most in (("topics are fitted", TOPIC_SENTENCES), ("policy words are learned", LEANING_SENTENCES)):
            note_sample(purpose, most, len(self.inputs[0]), "sentences")
        # A sentence that is repeated counts for more, but not so much that a template drowns the rest.
        repeats = np.repeat(np.arange(len(sentences)), np.ceil(np.sqrt(sentences["use_count"].to_numpy())).astype(int))
        return sentences.take(np.random.default_rng(SEED).permutation(repeats))

    def train(self, rows: pa.Table, pinned: str | None) -> Trained:
        cues = self.inputs[1].order("phrase").to_arrow_table()
        has_cue = pc.is_valid(subjects(rows["sentence"], cues)).to_numpy()
        words = tokenize(rows["sentence"]).words
        vocabulary, matrix = learn_words(words, pairs=False)
        present, counts = matrix.sign(), word_counts(words, vocabulary)
        sides = [present.T @ side.astype(np.float32) for side in (has_cue, ~has_cue)]
        # A sentence must not vouch for its own words, so each word's first time beside a cue does not count.
        sides[0] = np.maximum(sides[0] - 1, 0)
        # Two sentences' worth of doubt, at the overall rate.
        rate = (sides[0].sum() + 1) / (np.sum(sides) + 2)
        leanings = np.log((sides[0] + 2 * rate) / rate / ((sides[1] + 2 * (1 - rate)) / (1 - rate)))
        sentence_counts = present.getnnz(axis=0)
        telling = np.flatnonzero((sentence_counts >= 2) & (sentence_counts <= max(COMMON_SHARE * len(rows), 10)))
        model: Model = {
            "vocabulary": vocabulary,
            "cues": cues,
            "leanings": leanings,
            "telling": telling[:MAX_TOPIC_WORDS],
        }
        weights = _word_weights(counts[:TOPIC_SENTENCES, model["telling"]])
        model["topic_of_word"] = (weights / weights.sum(axis=0)).T.astype(np.float32)

        topic = _topics(model, counts)
        sizes, cued = (np.bincount(topic + 1, each, len(weights) + 1)[1:] for each in (None, has_cue))
        terms = np.array(vocabulary["term"].take(model["telling"]).to_pylist(), object)
        # Words that are both likely in the topic and particular to it.
        shown = [
            ", ".join(terms[np.argsort(-row, kind="stable")[:SHOWN_WORDS]])
            for row in weights * model["topic_of_word"].T
        ]
        shares = cued / np.maximum(sizes, 1)
        model["topics"] = pa.table([np.arange(len(weights)) + 1, shown, shares, shares >= POLICY_SHARE], _TOPICS.names)
        return Trained("lda", model if HAS_GENSIM else model | {"note": f"there is one topic, as {NO_GENSIM}"}, {})


def subjects(sentences: pa.ChunkedArray, phrases: pa.Table) -> pa.ChunkedArray:
    """The first subject that has a phrase in each sentence, or null. A phrase that ends in * starts a word."""
    found, lowered = pa.chunked_array([pa.nulls(len(sentences), pa.string())]), pc.utf8_lower(sentences)
    for group in phrases.group_by("subject").aggregate([("phrase", "list")]).sort_by("subject").to_pylist():
        pattern = "|".join(map(_pattern, group["phrase_list"]))
        found = pc.coalesce(found, pc.if_else(pc.match_substring_regex(lowered, pattern), group["subject"], None))
    return found


def _pattern(phrase: str) -> str:
    text = phrase.lower().strip()
    words = "[- ]?".join(map(re.escape, re.split(r"[-\s]+", text.rstrip("*"))))
    # Scripts from Thai on put no spaces between words.
    start, end = (bool(re.match(r"[^\W\u0e00-\uffff]", letter)) for letter in (text[:1], text[-1:]))
    letter = "[^a-zà-ÿа-яё0-9]"
    return f"(?:^|{letter})" * start + words + f"(?:$|{letter})" * end


def _word_weights(counts: sp.csr_matrix) -> Floats:
    """Topics by words, from gensim's LDA."""
    counts = counts[counts.getnnz(1) > 0]
    if counts.shape[0] < 10 or not HAS_GENSIM:
        return np.ones((1, counts.shape[1]))
    from gensim.matutils import Sparse2Corpus
    from gensim.models import LdaModel

    # It warns of few passes on every small catalogue.
    logging.getLogger("gensim").setLevel(logging.ERROR)
    topic_count = int(np.clip(np.sqrt(counts.shape[0]) / 2, 2, MAX_TOPICS))
    corpus, names = list(Sparse2Corpus(counts, documents_columns=False)), dict(enumerate(range(counts.shape[1])))
    options = {"chunksize": 500, "passes": 3, "iterations": 15, "eval_every": None, "random_state": SEED}
    return LdaModel(corpus, topic_count, names, **options).state.get_lambda()


def _topics(model: Model, counts: sp.csr_matrix) -> Integers:
    """The topic that most of each sentence's words point to, or -1 where it has no telling word."""
    shares = counts[:, model["telling"]] @ model["topic_of_word"]
    return np.where(shares.any(axis=1), shares.argmax(axis=1), -1)


def _sentences(scoring: Scoring) -> Iterator[pa.Table]:
    overrides = scoring.inputs[1].select("phrase, action as subject").to_arrow_table()
    return map_batches(_judge, scoring.model | {"overrides": overrides}, scoring.batches(BATCH_ROWS))


def _judge(model: Model) -> Callable[[pa.Table], pa.Table]:
    is_policy = np.append(model["topics"]["is_policy"].to_numpy(), False)

    def judged(batch: pa.Table) -> pa.Table:
        words = tokenize(batch["sentence"]).words
        counts = word_counts(words, model["vocabulary"])
        topic, subject = _topics(model, counts), subjects(batch["sentence"], model["cues"])
        leaning = (counts @ model["leanings"] + CUE_WEIGHT * pc.is_valid(subject).to_numpy()) / np.maximum(
            words.lengths, 1
        )
        return pa.table(
            {
                "sentence_key": batch["sentence_key"],
                "topic_id": pa.array(topic + 1, mask=topic < 0),
                "cue": pc.if_else(leaning > CUED_LEANING, subject, None),
                "has_policy_topic": is_policy[topic] & (leaning > UNCUED_LEANING),
                "override": subjects(batch["sentence"], model["overrides"]),
            }
        )

    return judged


SENTENCES = Scorer(
    columns(uint64="sentence_key", int32="topic_id", string="cue override", bool="has_policy_topic"), _sentences
)
TOPICS = Scorer(_TOPICS, lambda scoring: [scoring.model["topics"]])
