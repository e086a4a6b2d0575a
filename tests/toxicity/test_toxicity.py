import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.metrics import precision_score, recall_score, roc_auc_score

from stallwise.analyses.toxicity import calibration


def test_planted_rudeness_is_flagged_where_no_one_has_labelled_it(demo):
    comments = demo.input("comments").merge(demo.mart("comment_toxicity").query("label == 'toxic'"))
    unseen = comments[comments.toxic.isna()]
    assert unseen.is_flagged.tolist() == unseen.text.str.contains("rubbish|Shut up|fool|clown").tolist()
    assert comments.probability.mean() == pytest.approx(comments.toxic.mean(), abs=0.02)
    assert not demo.mart("moderation_queue").is_labelled[0]
    losses = demo.mart("toxicity_losses").training_loss
    assert losses.iloc[-1] < losses.iloc[0]


def test_a_labelled_comment_is_scored_by_a_fit_that_did_not_see_its_label(project):
    random, count = np.random.default_rng(0), 600
    is_rude, is_mislabelled = random.random(count) < 0.3, random.random(count) < 0.1
    own_words = ["".join(letters) for letters in random.choice(list("abcdefghij"), (count, 12))]
    texts = [f"{'fool' if rude else 'thanks'} {word}" for rude, word in zip(is_rude, own_words, strict=True)]
    comments = {"comment_id": [f"{n:03}" for n in range(count)], "text": texts, "toxic": (is_rude ^ is_mislabelled) * 1}
    project.write(comments=pd.DataFrame(comments)).build("comment_toxicity")
    polite = project.mart("comment_toxicity").probability[~is_rude]
    # Only a fit that saw the label could tell a mislabelled comment from the other polite ones.
    assert roc_auc_score(is_mislabelled[~is_rude], polite) == pytest.approx(0.5, abs=0.15)


def test_calibration_undoes_overconfidence():
    random = np.random.default_rng(0)
    truth = random.normal(-2, 2, (20_000, 1))
    labels = np.where(random.random(truth.shape) < 0.1, np.nan, random.random(truth.shape) < expit(truth))
    probabilities = expit(calibration.fit_calibration(3 * truth + 1, labels).apply(3 * truth + 1))
    assert probabilities == pytest.approx(expit(truth), abs=0.02)
    [(given, wanted)] = calibration.known_pairs(probabilities, labels)
    precision, recall = calibration.precision_and_recall(given, wanted)
    is_flagged = given >= calibration.THRESHOLDS[20]
    assert [precision[20], recall[20]] == pytest.approx(
        [precision_score(wanted, is_flagged), recall_score(wanted, is_flagged)]
    )


def test_the_fused_lstm_gives_the_logits_of_keras_layers():
    from stallwise.analyses.toxicity import lstm
    from stallwise.analyses.toxicity.classifier import Sequences

    random = np.random.default_rng(0)
    weights, lengths = lstm.untrained(random.normal(size=(30, 8)), np.zeros((4, 2))), [7, 2, 5]
    words = random.integers(30, size=sum(lengths))
    found = lstm.logits(weights, Sequences(np.append(words, 30), np.cumsum([0, *lengths])), np.arange(3))

    def keras_states(kernel, steps):
        # BlockLSTM has the gates in the order i, c, f, o, and adds 1 to the forget gate's bias.
        kernel = np.hstack(np.array(np.hsplit(kernel, 4))[[0, 2, 1, 3]])
        layer = lstm.tf.keras.layers.LSTM(lstm.UNITS, return_sequences=True)
        layer.build((1, None, 8))
        layer.set_weights([kernel[:8], kernel[8:], np.repeat([0, 1, 0, 0], lstm.UNITS)])
        return layer(steps[None]).numpy()[0]

    for logits, text in zip(found, np.split(words, np.cumsum(lengths)[:-1]), strict=True):
        steps = weights.embeddings[text] * lstm.VECTOR_SCALE
        states = np.hstack(
            [keras_states(weights.forward_kernel, steps), keras_states(weights.backward_kernel, steps[::-1])]
        )
        assert logits == pytest.approx(states.max(axis=0) @ weights.output_kernel + weights.output_bias, abs=1e-5)


@pytest.mark.slow
def test_without_labels_one_setting_scores_english_with_a_pretrained_model(project):
    texts = ["Thank you, the lamp is lovely.", "You are a stupid idiot.", "Ты полный дурак и мошенник."]
    project.write(comments=pd.DataFrame({"comment_id": list("abc"), "text": texts}))
    assert "set toxicity_method: pretrained" in project.build("comment_toxicity")
    project.build("comment_toxicity", toxicity_method="pretrained", toxicity_labels=["insult", "threat"])
    found = project.mart("comment_toxicity")
    assert found.is_flagged.tolist() == [False, False, True, False, False, False]
    assert found.probability[0] < 0.01
    assert found.probability[4:].isna().all()
    assert set(found.reason.dropna()) == {"the pretrained model knows English only"}
