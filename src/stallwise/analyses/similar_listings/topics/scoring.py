"""Each different sentence's topic, and what marks it as policy."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from stallwise.analyses.similar_listings.topics.analysis import TOPICS, TopicModel, likeliest_topics
from stallwise.analyses.similar_listings.topics.cues import subjects
from stallwise.runs.scorer import RowScorer, StoredTable, columns
from stallwise.runtime.database import Relation
from stallwise.text.tfidf import word_counts
from stallwise.text.tokens import tokenize

# The mean log-odds ratio that a sentence's words need to be policy: with a cue, and with only a policy topic.
MIN_LOG_ODDS_WITH_CUE, MIN_LOG_ODDS_WITHOUT = 0.3, 1.0
# A cue adds this much itself, which settles a short sentence.
CUE_LOG_ODDS = 2.0
BATCH_ROWS = 200_000


@dataclass(frozen=True)
class JudgeSentences:
    """The batch task."""

    model: TopicModel
    overrides: pa.Table

    def __call__(self, batch: pa.Table) -> pa.Table:
        model, words = self.model, tokenize(batch["sentence"]).words
        counts, subject = word_counts(words, model.vocabulary), subjects(batch["sentence"], model.cues)
        topic = likeliest_topics(counts[:, model.topic_terms], model.topic_of_word)
        total = counts @ model.log_odds_ratios + CUE_LOG_ODDS * pc.is_valid(subject).to_numpy()
        log_odds = total / np.maximum(words.lengths, 1)
        has_policy_topic = np.append(model.topics["is_policy"].to_numpy(), False)[topic]
        return pa.table(
            {
                "sentence_key": batch["sentence_key"],
                "topic_id": pa.array(topic + 1, mask=topic < 0),
                "cue": pc.if_else(log_odds > MIN_LOG_ODDS_WITH_CUE, subject, None),
                "has_policy_topic": has_policy_topic & (log_odds > MIN_LOG_ODDS_WITHOUT),
                "override": subjects(batch["sentence"], self.overrides),
            }
        )


@dataclass(frozen=True)
class JudgedSentences(RowScorer[TopicModel]):
    overrides: Relation

    model_type = TopicModel
    id_column, batch_rows = "sentence_key", BATCH_ROWS
    schema = columns(uint64="sentence_key", int32="topic_id", string="cue override", bool="has_policy_topic")

    def task(self, model: TopicModel) -> JudgeSentences:
        return JudgeSentences(model, self.overrides.select("phrase, action as subject").to_arrow_table())


class TopicWords(StoredTable[TopicModel]):
    model_type = TopicModel
    schema = TOPICS
    field_name = "topics"
