"""How the toxicity models change with the number of labelled comments."""

from dataclasses import dataclass
from typing import Self

from stallwise.runs.analysis import Plan

# With more labelled comments, the LSTM would take four fifths of a long build.
MIN_LSTM_COMMENTS, MAX_LSTM_COMMENTS = 1000, 50_000
MAX_EPOCHS = 3


@dataclass(frozen=True)
class ToxicityPlan(Plan):
    # Whether `auto` does.
    tries_lstm: bool
    # Of the fits that give the labelled comments their probabilities.
    fold_count: int
    # The LSTM makes three epochs, or fewer if it would see more comments than this. It then is not fitted again.
    lstm_examples: int = 250_000
    # More comments make larger batches, not more steps than this.
    lstm_steps: int = 2000
    # word2vec reads about this many words in all its epochs.
    word2vec_words: int = 6_000_000
    # The second opinion on comments that name an identity learns from so many.
    probe_texts: int = 4000

    @classmethod
    def for_size(cls, comment_count: int) -> Self:
        return cls(
            tries_lstm=MIN_LSTM_COMMENTS <= comment_count <= MAX_LSTM_COMMENTS,
            fold_count=4 if comment_count <= MAX_LSTM_COMMENTS else 2,
        )

    def lstm_epochs(self, comment_count: int) -> int:
        return min(max(self.lstm_examples // comment_count, 1), MAX_EPOCHS)
