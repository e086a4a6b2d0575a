import numpy as np
import pyarrow as pa
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.linear_model import LogisticRegression, Ridge
from support import new_context

from stallwise.numerics import solvers
from stallwise.numerics.factored import Block, Factored, truncated_svd
from stallwise.text import characters
from stallwise.text.counts import text_counts
from stallwise.text.ngrams import learn_ngrams, ngram_rows
from stallwise.text.pretrained import cached_vectors
from stallwise.text.tfidf import learn_words, word_rows
from stallwise.text.tokens import tokenize, whole_words

TEXTS = st.lists(st.text(st.sampled_from("abAдé  ,-\n"), max_size=20), min_size=1, max_size=8)


@given(TEXTS)
def test_words_and_pairs_agree_with_scikit_learn(texts):
    texts = [*texts, "a b", "a b"]
    reference = TfidfVectorizer(token_pattern=r"\w+", ngram_range=(1, 2), min_df=2, sublinear_tf=True).fit(texts)
    words = tokenize(pa.array(texts)).words
    vocabulary, rows = learn_words(words)
    used = np.flatnonzero(vocabulary["idf"].to_numpy())
    columns = [reference.vocabulary_[term] for term in vocabulary["term"].take(used).to_pylist()]
    assert sorted(columns) == list(range(len(reference.vocabulary_)))
    for found in (rows, word_rows(words, vocabulary)):
        assert found.toarray()[:, used] == pytest.approx(reference.transform(texts).toarray()[:, columns], abs=1e-6)


@given(TEXTS)
def test_texts_share_the_character_n_grams_that_scikit_learn_finds(texts):
    texts = [*texts, "ab"] * 3
    expected = CountVectorizer(analyzer="char_wb", ngram_range=(2, 5), binary=True).fit_transform(texts)
    chunks = tokenize(pa.array(texts)).chunks
    vocabulary, learned = learn_ngrams(chunks)
    for found in (learned.multiplied_out().sign(), ngram_rows(chunks, vocabulary).multiplied_out().sign()):
        assert (found @ found.T).toarray() == pytest.approx((expected @ expected.T).toarray())


@given(TEXTS)
def test_a_texts_score_does_not_depend_on_its_batch_even_in_the_last_digit(texts):
    vocabulary, _ = learn_ngrams(tokenize(pa.array([*texts, "ab"] * 3)).chunks)
    weights = np.random.default_rng(0).normal(size=len(vocabulary)).astype(np.float32)
    forward, backward = (ngram_rows(tokenize(pa.array(batch)).chunks, vocabulary) for batch in (texts, texts[::-1]))
    assert forward.times(weights).tolist() == backward.times(weights)[::-1].tolist()


@given(st.lists(st.text(st.sampled_from("aÉд椅😀\ufe0f\u0301$1,-\0 "), max_size=12), min_size=1, max_size=5))
def test_few_texts_are_read_as_many_are(texts):
    def read():
        tokens = tokenize(pa.array(texts))
        counts = text_counts("text", tokens, pa.table({"term": ["a"]}))
        return tokens.words.types.take(tokens.words.ids).to_pylist(), np.array(list(counts.values())).tolist()

    few = read()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(characters, "FEW_TEXTS", -1)
        assert read() == few


def test_whole_words_keep_their_inner_marks_only():
    words = whole_words(pa.array(["(men's t-shirt), size:5.5... -h&m- 'new'"]))
    assert words.types.take(words.ids).to_pylist() == ["men's", "t-shirt", "size", "5.5", "h&m", "new"]


def test_unspaced_scripts_and_vowel_signs_need_no_setting():
    words = tokenize(pa.array(["全新iPhone, किताब", None])).words
    assert words.types.take(words.ids).to_pylist() == ["全", "新", "iphone", "किताब"]
    assert words.lengths.tolist() == [4, 0]


@pytest.fixture
def matrices():
    left, right, plain = (
        sp.random(*shape, 0.3, "csr", np.float32, rng=at) for at, shape in enumerate([(200, 20), (20, 30), (200, 9)])
    )
    return Factored([Block(left, right), Block(plain)]), np.hstack([(left @ right).toarray(), plain.toarray()])


def test_the_solvers_agree_with_scikit_learn(matrices, monkeypatch):
    monkeypatch.setattr(solvers, "NEWTON_ITERATIONS", 15)
    factored, dense = matrices
    targets, is_seen = np.random.default_rng(0).normal(size=200) + dense[:, -1], np.arange(200) % 3 > 0
    expected = Ridge(2, fit_intercept=False).fit(dense[is_seen], targets[is_seen]).coef_
    assert solvers.solve_ridges(factored, targets, is_seen[:, None], 2).ravel() == pytest.approx(expected, abs=0.03)
    expected = LogisticRegression(C=4, fit_intercept=False, tol=1e-8).fit(dense[is_seen], targets[is_seen] > 0).coef_
    labels = np.where(is_seen, targets > 0, np.nan)[:, None]
    assert (
        pytest.approx(expected, abs=0.02)
        == solvers.solve_logistics(factored, labels, np.full((39, 1), 2.0), np.zeros(1)).T
    )
    assert truncated_svd(factored, 20, 6)[1][:5] == pytest.approx(np.linalg.svd(dense)[1][:5], rel=0.01)


def test_a_text_is_computed_once_and_forgotten_when_it_is_gone():
    context, computed = new_context(), []

    def lengths(texts):
        def compute(missing):
            computed.extend(missing)
            return np.array([[len(text), 1] for text in missing])

        return cached_vectors(context.vectors, "purpose/model", texts, compute, "Counting")[:, 0].tolist()

    assert lengths(["bb", "a", "bb"]) == [2, 1, 2]
    assert lengths(["ccc", "a"]) == [3, 1]
    assert computed == ["a", "bb", "ccc"]
    assert len(context.session.sql("from stallwise_state.text_vectors").fetchall()) == 2
