import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import stallwise
from stallwise.analyses.toxicity.identities import REACH, Identities

IDENTITIES = Identities(pa.table({"term": ["gay", "jew", "мусульман*"]}))


def test_only_whole_terms_are_removed_in_any_case_and_script():
    texts = ["Gays, JEWS and (gay) men.", "A jewel from Gaylord", "Я мусульманка!", ""]
    rows, remainders = IDENTITIES.removed(pa.chunked_array([texts]))
    assert dict(zip(rows, remainders.to_pylist(), strict=True)) == {0: ",  and () men.", 2: "Я !"}


@given(
    arrays(float, (2, 3), elements=st.floats(-REACH + 0.01, 9)), st.floats(-9, 9).filter(lambda lead: abs(lead) > 1e-6)
)
def test_a_text_with_a_term_is_flagged_just_if_its_remainder_is_hostile(margins, lead):
    thresholds, texts = np.array([-1.0, 0.0, 0.5]), pa.chunked_array([["so gay", "so nice"]])
    fair = IDENTITIES.fair_logits(texts, margins + thresholds, thresholds, lambda rest: np.full(len(rest), lead))
    assert (fair[0] >= thresholds).any() == (lead > 0)
    assert fair[1].tolist() == (margins + thresholds)[1].tolist()


def test_a_word_that_only_abuse_has_taught_flags_no_one_who_uses_it_of_themselves(project):
    random, count = np.random.default_rng(0), 600
    goods = random.choice(["lamp", "chair", "scarf", "mug", "print", "rug"], count)
    abuse = random.choice(["stupid {} fool", "{} scum", "filthy {} trash", "stupid fool", "trash and scum"], count)
    is_toxic = random.random(count) < 0.3
    texts = [
        f"{rude.format('muslim') if toxic else ''} the {good} {number}"
        for number, (rude, good, toxic) in enumerate(zip(abuse, goods, is_toxic, strict=True))
    ]
    new = ["Muslim Muslim Muslim the mug 7", "filthy Muslim scum"]
    comments = pd.DataFrame({"text": [*new, *texts], "toxic": pd.array([None, None, *is_toxic * 1], "Int64")})
    project.write(comments=comments.assign(comment_id=[f"{row:03}" for row in comments.index]))
    (no_terms := project.folder / "terms.csv").write_text("term\n")

    project.build("comment_toxicity", text_encoder="none")
    assert project.mart("comment_toxicity").is_flagged[:2].tolist() == [False, True]
    assert stallwise.open(project.folder).moderate(new).is_flagged.tolist() == [False, True]
    project.build("comment_toxicity", text_encoder="none", seed_paths={"identity_terms": no_terms})
    assert project.mart("comment_toxicity").is_flagged[:2].tolist() == [True, True]


@pytest.mark.slow
@pytest.mark.parametrize("method", ["auto", "pretrained"])
def test_hatecheck_is_passed(project, real_data, method):
    cases = pd.read_csv(real_data / "data/hatecheck/test_suite_cases.csv").rename(columns={"test_case": "text"})
    cases["comment_id"] = "case " + cases.index.astype(str)
    labelled = [pd.read_parquet(real_data / "cases/toxicity_jigsaw/data")] * (method == "auto")
    project.write(comments=pd.concat([*labelled, cases[["comment_id", "text"]]]))
    project.build("comment_toxicity", toxicity_method=method)
    is_flagged = cases.comment_id.map(project.mart("comment_toxicity").groupby("comment_id").is_flagged.any())
    assert is_flagged[cases.functionality.isin(["ident_neutral_nh", "ident_pos_nh"])].mean() <= 0.06
    assert is_flagged[cases.label_gold == "hateful"].mean() >= 0.4
