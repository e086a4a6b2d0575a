import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, softmax
from tiny_bert import reference_logits, write_bert

import stallwise
from stallwise.analyses.toxicity.bert import Bert, BertReader

ENGLISH = ["thank", "parcel", "arrived", "which", "through", "would", "lovely", "seller", "quickly", "with"]
RUSSIAN = ["спасибо", "посылка", "пришла", "очень", "быстро", "продавец", "который", "хорошо"]


@pytest.mark.parametrize(
    ("config", "activation"),
    [
        ({"problem_type": "multi_label_classification"}, expit),
        ({"problem_type": "single_label_classification"}, softmax),
        ({}, softmax),
    ],
)
def test_probabilities_are_those_of_the_kind_of_classifier_that_the_model_is(tmp_path, config, activation):
    folder = write_bert(tmp_path / "model", ENGLISH, ["neutral", "toxic", "Spam"], **config)
    bert, texts = Bert(folder), [[0, 1, 2], [7], [5, 4, 3]]
    found = bert.outputs([" ".join(ENGLISH[at] for at in text) for text in texts])
    assert bert.labels == ["neutral", "toxic", "spam"]
    assert expit(found[:, :3]) == pytest.approx(
        np.array([activation(reference_logits(folder, t)) for t in texts]), abs=0.01
    )
    assert bert.outputs(["thank parcel arrived"])[0] == pytest.approx(found[0], abs=1e-5)


@pytest.mark.parametrize(
    ("words", "card", "is_read"),
    [
        (ENGLISH, None, [True, False, False]),
        (RUSSIAN, None, [False, True, False]),
        (RUSSIAN, "license: mit", [False, True, False]),
        (ENGLISH, "language: de", [False, False, True]),
        (ENGLISH, "language: [en-GB, ru]", [True, True, False]),
        (ENGLISH, "language: [multilingual, en]", [True, True, True]),
    ],
)
def test_a_model_reads_the_languages_of_its_card_or_else_of_its_vocabulary(tmp_path, words, card, is_read):
    bert = Bert(write_bert(tmp_path / "model", words, ["toxic"]))
    if card:
        (tmp_path / "model/README.md").write_text(f"---\n{card}\n---\n")
    texts = [
        "The parcel arrived quickly, thank you.",
        "Посылка пришла очень быстро.",
        "Das Paket ist schnell angekommen.",
    ]
    assert np.isfinite(BertReader(bert, bert.languages(), False).outputs(texts)[:, 0]).tolist() == is_read


def test_a_teacher_flags_words_that_no_label_has_taught_as_far_as_its_budget_goes(project):
    random, count = np.random.default_rng(0), 900
    rude = ["".join(letters) for letters in random.choice(list("abcdefghijklmnop"), (count, 6))]
    model = write_bert(project.folder / "model", ENGLISH + rude, ["toxic"], rude)
    (project.folder / "model/README.md").write_text("---\nlanguage: multilingual\n---\n")
    # A harmless comment has a word of its own too, which is not the teacher's.
    is_toxic, polite = random.random(count) < 0.4, random.choice(ENGLISH, (count, 2))
    texts = [f"{' '.join(polite[at])} {word if is_toxic[at] else word[::-1]}" for at, word in enumerate(rude)]
    comments = pd.DataFrame({"comment_id": [f"{at:03}" for at in range(count)], "text": texts, "toxic": is_toxic * 1.0})
    project.write(comments=comments.assign(toxic=comments.toxic[100:]))
    settings = {"toxicity_teacher": True, "toxicity_model": model, "text_encoder": "none"}

    project.build("comment_toxicity", **settings)
    found = project.mart("comment_toxicity")[:100]
    assert np.mean(found.is_flagged == is_toxic[:100]) > 0.95
    assert stallwise.open(project.folder).moderate(texts[:5]).probability.tolist() == pytest.approx(
        found.probability[:5].tolist(), abs=1e-4
    )

    project.build("comment_toxicity", **settings, toxicity_teacher_minutes=0.01)
    [(read_count,)] = project.rows("select count(*) from stallwise_state.text_vectors where model like 'teaching/%'")
    assert 200 < read_count <= 3000 / np.min([len(text) / 4 + 2 for text in texts]) < 800
