"""Fitting LDA topics, and each word's log-odds ratio between sentences with a policy cue and those without."""

import logging
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import scipy.sparse as sp

from stallwise.analyses.similar_listings.topics.cues import subjects
from stallwise.numerics.arrays import SEED, Booleans, Floats, Integers, positions
from stallwise.runs.analysis import Analysis, Comparison, Model, Plan
from stallwise.runs.scorer import columns
from stallwise.runtime.code_version import HAS_GENSIM, NO_GENSIM
from stallwise.runtime.database import Relation
from stallwise.runtime.errors import TooLittleData
from stallwise.text.tfidf import learn_words, word_counts
from stallwise.text.tokens import tokenize

MAX_SENTENCES = 200_000
MAX_TOPICS, MAX_TOPIC_TERMS, SHOWN_WORDS = 30, 5000, 10
# A word in more than this share of the sentences says nothing of their topic.
COMMON_SHARE = 0.08
# A topic is policy if this share of its sentences have a cue.
POLICY_SHARE = 0.5
TOPICS = columns(int32="topic_id", string="words", float64="cue_share", bool="is_policy")


@dataclass(frozen=True)
class TopicPlan(Plan):
    # The most sentences on which the log-odds ratios are learned, and the topics.
    log_odds_sentences: int = MAX_SENTENCES
    topic_sentences: int = 3000


@dataclass(frozen=True)
class TopicModel(Model):
    version = 1

    vocabulary: pa.Table
    cues: pa.Table
    # Of each term of the vocabulary. Positive toward policy.
    log_odds_ratios: Floats
    # The terms that the topics are over, and for each of them the probability of each topic.
    topic_terms: Integers
    topic_of_word: Floats
    topics: pa.Table


@dataclass(frozen=True)
class Topics(Analysis[pa.Table, TopicPlan, TopicModel]):
    sentences: Relation
    cues: Relation
    stop_words: Relation

    name = "similar_listings.topics"
    model_type = TopicModel
    fixed_inputs = ("cues", "stop_words")

    def read(self) -> pa.Table:
        """A random sample, since the key is a hash."""
        sentences = self.sentences.order("sentence_key").limit(MAX_SENTENCES).to_arrow_table()
        if not len(sentences):
            raise TooLittleData("no listing has a description")
        return sentences

    def plan(self, rows: pa.Table) -> TopicPlan:
        return TopicPlan()

    def candidates(self, rows: pa.Table, plan: TopicPlan) -> list[str]:
        return ["lda"]

    def compare(self, rows: pa.Table, plan: TopicPlan, methods: list[str]) -> Comparison[TopicModel]:
        """Topics have no target to be measured against."""
        notes, count = self.context.notes, len(self.sentences)
        if not HAS_GENSIM:
            notes.add(f"there is one topic, as {NO_GENSIM}")
        notes.sample("policy words are learned", plan.log_odds_sentences, count, "sentences")
        notes.sample("topics are fitted", plan.topic_sentences, count, "sentences")
        cues, stop_words = self.cues.order("phrase").to_arrow_table(), self.stop_words.to_arrow_table()["word"]
        return Comparison(lambda _: _fit(_repeated(rows[: plan.log_odds_sentences]), cues, stop_words, plan))


def likeliest_topics(term_counts: sp.csr_matrix, topic_of_word: Floats) -> Integers:
    """The topic that most of each sentence's terms point to, or -1 where it has none."""
    shares = term_counts @ topic_of_word
    return np.where(shares.any(axis=1), shares.argmax(axis=1), -1)


def _repeated(sentences: pa.Table) -> pa.ChunkedArray:
    """Shuffled, each by the square root of its uses: a template counts for more, but does not drown the rest."""
    rows = np.repeat(np.arange(len(sentences)), np.ceil(np.sqrt(sentences["use_count"].to_numpy())).astype(int))
    return sentences["sentence"].take(np.random.default_rng(SEED).permutation(rows))


def _fit(sentences: pa.ChunkedArray, cues: pa.Table, stop_words: pa.ChunkedArray, plan: TopicPlan) -> TopicModel:
    has_cue, words = pc.is_valid(subjects(sentences, cues)).to_numpy(), tokenize(sentences).words
    vocabulary, matrix = learn_words(words, pairs=False)
    is_present = matrix.sign()
    frequencies, too_common = is_present.getnnz(axis=0), max(COMMON_SHARE * len(sentences), 10)
    is_word = pc.match_substring_regex(vocabulary["term"], r"\pL\pL|\p{Lo}").to_numpy()
    is_telling = is_word & (positions(vocabulary["term"], stop_words) < 0)
    terms = np.flatnonzero(is_telling & (frequencies >= 2) & (frequencies <= too_common))[:MAX_TOPIC_TERMS]
    term_counts = word_counts(words, vocabulary)[:, terms]
    weights = _lda(term_counts[: plan.topic_sentences])
    topic_of_word = (weights / weights.sum(axis=0)).T.astype(np.float32)

    topic = likeliest_topics(term_counts, topic_of_word)
    sizes, cued = (np.bincount(topic + 1, each, len(weights) + 1)[1:] for each in (None, has_cue))
    cue_shares, spellings = cued / np.maximum(sizes, 1), np.array(vocabulary["term"].take(terms).to_pylist(), object)
    # Words that are both likely in the topic and particular to it.
    shown = [", ".join(spellings[np.argsort(-row, kind="stable")[:SHOWN_WORDS]]) for row in weights * topic_of_word.T]
    topics = pa.table([np.arange(len(weights)) + 1, shown, cue_shares, cue_shares >= POLICY_SHARE], TOPICS.names)
    return TopicModel(vocabulary, cues, _log_odds_ratios(is_present, has_cue), terms, topic_of_word, topics)


def _log_odds_ratios(is_present: sp.csr_matrix, has_cue: Booleans) -> Floats:
    with_cue, without = (is_present.T @ side.astype(np.float32) for side in (has_cue, ~has_cue))
    # A sentence must not vouch for its own words, so each word's first time beside a cue does not count.
    with_cue = np.maximum(with_cue - 1, 0)
    # The counts are smoothed by a prior of two sentences at the overall rate.
    rate = (with_cue.sum() + 1) / (np.sum([with_cue, without]) + 2)
    return np.log((with_cue + 2 * rate) / rate / ((without + 2 * (1 - rate)) / (1 - rate)))


def _lda(counts: sp.csr_matrix) -> Floats:
    """Topics by terms, from gensim."""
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
