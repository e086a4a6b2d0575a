import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.metrics import precision_score, recall_score

from stallwise.toxicity import calibration


def test_planted_rudeness_is_flagged_where_no_one_has_labelled_it(demo):
    comments = demo.input("comments").merge(demo.mart("comment_toxicity").query("label == 'toxic'"))
    unseen = comments[comments.toxic.isna()]
    assert unseen.is_flagged.tolist() == unseen.text.str.contains("rubbish|Shut up|fool|clown").tolist()
    assert comments.probability.mean() == pytest.approx(comments.toxic.mean(), abs=0.02)
    assert not demo.mart("moderation_queue").is_labelled[0]
    losses = demo.mart("toxicity_losses").training_loss
    assert losses.iloc[-1] < losses.iloc[0]


def test_calibration_undoes_overconfidence():
    random = np.random.default_rng(0)
    truth = random.normal(-2, 2, (20_000, 1))
    labels = np.where(random.random(truth.shape) < 0.1, np.nan, random.random(truth.shape) < expit(truth))
    probabilities = calibration.calibrated(3 * truth + 1, calibration.fit_calibration(3 * truth + 1, labels))
    assert probabilities == pytest.approx(expit(truth), abs=0.02)
    [(given, wanted)] = calibration.known_pairs(probabilities, labels)
    precision, recall = calibration.precision_and_recall(given, wanted)
    is_flagged = given >= calibration.THRESHOLDS[20]
    assert [precision[20], recall[20]] == pytest.approx(
        [precision_score(wanted, is_flagged), recall_score(wanted, is_flagged)]
    )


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
