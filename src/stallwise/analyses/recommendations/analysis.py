"""Fitting the recommender, tuning its ranking on validation events, and comparing it with best sellers."""

from dataclasses import dataclass, replace

import numpy as np

from stallwise.analyses.recommendations import ranking
from stallwise.analyses.recommendations.catalog import Catalog
from stallwise.analyses.recommendations.evaluation import HiddenLikes, measure
from stallwise.analyses.recommendations.fitting import AUTOENCODERS, Fitter
from stallwise.analyses.recommendations.histories import Histories, read_histories
from stallwise.analyses.recommendations.lists import Recommender
from stallwise.analyses.recommendations.model import RecommenderModel
from stallwise.analyses.recommendations.plan import RecommenderPlan
from stallwise.runs.analysis import Analysis, Comparison
from stallwise.runs.calendar import read_today
from stallwise.runs.context import Notes
from stallwise.runs.evidence import Gain
from stallwise.runtime.database import Relation
from stallwise.runtime.errors import TooLittleData

MIN_HIDDEN_USERS = 20
# The least by which a useful method raises the best sellers' NDCG.
USEFUL_SHARE = 0.1


@dataclass(frozen=True)
class Recommendations(Analysis[Histories, RecommenderPlan, RecommenderModel]):
    interactions: Relation
    listings: Relation
    users: Relation
    calendar: Relation

    name = "recommendations"
    model_type = RecommenderModel
    baseline = "popularity"
    methods = (*AUTOENCODERS, baseline)
    metrics = {"ndcg_10": True, "recall_10": True, "catalog_coverage": True, "popularity_bias": False}
    predicts = True
    setting_names = ("recommendations_min_user_events", "recommendations_min_listing_events")

    def read(self) -> Histories:
        histories = read_histories(self.interactions, self.listings, self.users, self.context.memory)
        has_guests = histories.listings["guest_sale_count"].to_numpy().any()
        if not len(histories) and not has_guests:
            raise TooLittleData("no rating or purchase has both a user_id and a listing_id")
        if not histories.liked.nnz and not has_guests:
            raise TooLittleData("no user has bought a listing or rated one well")
        return histories

    def plan(self, rows: Histories) -> RecommenderPlan:
        learned = rows.interactions[
            rows.interactions.getnnz(1) >= max(2, self.settings["recommendations_min_user_events"])
        ]
        return RecommenderPlan.for_size(learned, 1 - rows.share_of("train"))

    def candidates(self, rows: Histories, plan: RecommenderPlan) -> list[str]:
        """The neural method takes longer and has not won on real data. Guests alone give only best sellers."""
        return ["linear", self.baseline] if rows.liked.nnz else [self.baseline]

    def compare(self, rows: Histories, plan: RecommenderPlan, methods: list[str]) -> Comparison[RecommenderModel]:
        fitter = Fitter(plan, read_today(self.calendar), *(self.settings[name] for name in self.setting_names))
        seen = rows.only("train")
        validation = HiddenLikes.of(seen, rows.only("validation"), plan.evaluated_users)
        test = HiddenLikes.of(seen, rows.only("test"), plan.evaluated_users)
        if min(len(validation.users), len(test.users)) < MIN_HIDDEN_USERS:
            return Comparison(lambda method: fitter.fit(method, rows, self.context.notes))

        # Only the fit that is stored has anything to note.
        notes = Notes() if plan.refits_on_all_events else self.context.notes
        models, losses, metrics, by_user = {}, {}, {}, {}
        for method in dict.fromkeys([self.baseline, *methods]):
            model = fitter.fit(method, seen, notes)
            recommender = _tuned(Recommender(Catalog.of(model, rows.listings), model.ranking_weights), seen, validation)
            models[method] = replace(model, ranking_weights=recommender.ranking_weights)
            if len(methods) > 1:
                losses[method] = -measure(recommender, seen, validation)[0]["ndcg_10"]
            metrics[method], by_user[method] = measure(recommender, seen, test)

        def fit(method: str) -> RecommenderModel:
            # Where the lists fall back to best sellers, related listings still take the links of the method tried.
            linked = methods[0] if method == self.baseline else method
            final = fitter.fit(linked, rows, self.context.notes) if plan.refits_on_all_events else models[linked]
            return replace(final, method=method, ranking_weights=models[method].ranking_weights)

        def gain(method: str) -> Gain:
            baseline = by_user[self.baseline]
            return Gain.paired(by_user[method] - baseline, USEFUL_SHARE * baseline.mean())

        return Comparison(fit, losses, metrics, gain)


def _tuned(recommender: Recommender, seen: Histories, validation: HiddenLikes) -> Recommender:
    candidates = recommender.candidates(recommender.read_users(seen.of_users(validation.users)))
    is_hit = candidates.is_filled & validation.is_hit(validation.users[:, np.newaxis], candidates.listings)
    return replace(recommender, ranking_weights=ranking.tune(candidates.features, candidates.is_filled, is_hit))
