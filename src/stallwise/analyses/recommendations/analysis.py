"""Fitting the recommender's sources, training its ranker on validation trials, and comparing it with best sellers."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from stallwise.analyses.recommendations.catalog import Catalog
from stallwise.analyses.recommendations.content import Content
from stallwise.analyses.recommendations.evaluation import measure, possible
from stallwise.analyses.recommendations.fitting import Fitter
from stallwise.analyses.recommendations.histories import Histories, read_histories
from stallwise.analyses.recommendations.holdout import Trials, hold_out
from stallwise.analyses.recommendations.linear import Tuning
from stallwise.analyses.recommendations.lists import Recommender
from stallwise.analyses.recommendations.model import RecommenderModel
from stallwise.analyses.recommendations.plan import EVENT_BYTES, FIXED_BYTES, LISTING_BYTES, RecommenderPlan
from stallwise.analyses.recommendations.ranking import Ranker
from stallwise.analyses.recommendations.repeats import people_buy_again
from stallwise.analyses.recommendations.selection import SIGNALS, trained
from stallwise.runs.analysis import Analysis, Comparison
from stallwise.runs.calendar import read_today
from stallwise.runs.context import Notes
from stallwise.runs.evidence import Gain
from stallwise.runs.sampling import HashSample
from stallwise.runtime.database import Relation
from stallwise.runtime.errors import TooLittleData

TEST_SHARE, MIN_TEST_TRIALS, MOST_TEST_TRIALS = 0.15, 20, 2000
# The least by which a useful method raises the best sellers' NDCG.
USEFUL_SHARE = 0.03
# With less than this share of undated events held out, fitting again on all of them would gain next to nothing.
REFIT_SHARE = 0.025


@dataclass(frozen=True)
class Activity:
    histories: Histories
    # int_recommendable_listings, in the order of its numbers.
    listings: pa.Table
    # With those of the users that a sample leaves out.
    event_count: int


@dataclass(frozen=True)
class Recommendations(Analysis[Activity, RecommenderPlan, RecommenderModel]):
    interactions: Relation
    listings: Relation
    users: Relation
    calendar: Relation

    name = "recommendations"
    model_type = RecommenderModel
    baseline = "popularity"
    methods = ("linear", "autoencoder", "blend", baseline)
    metrics = {
        **{"ndcg_10": True, "recall_10": True, "new_ndcg_10": True},
        **{"repeat_share": False, "catalog_coverage": True, "popularity_bias": False},
    }
    predicts = True
    setting_names = ("recommendations_min_user_events", "recommendations_min_listing_events", "repeat_purchases")

    def read(self) -> Activity:
        """Where the events are too many, the whole histories of a sample of the users."""
        interactions, event_count = self.interactions, len(self.interactions)
        more_bytes = FIXED_BYTES + LISTING_BYTES * len(self.listings)
        sample = HashSample(
            self.context.memory.affordable_share("Recommending", interactions, str(EVENT_BYTES), more_bytes)
        )
        if not sample.is_whole:
            sampled = self.users.filter(sample.holds("user_key")).set_alias("sampled")
            self.context.notes.memory_sample(len(sampled), len(self.users), "users")
            interactions = interactions.join(sampled, "user_number", "semi")
        histories = read_histories(interactions, self.users)
        listings = self.listings.order("listing_number").to_arrow_table()
        has_guests = listings["guest_sale_count"].to_numpy().any()
        if not len(histories.listing) and not has_guests:
            raise TooLittleData("no rating, purchase or event has both a user_id and a listing_id")
        if not histories.is_like.any() and not has_guests:
            raise TooLittleData("no user has bought a listing or rated one well")
        return Activity(histories, listings, event_count)

    def plan(self, rows: Activity) -> RecommenderPlan:
        counts = np.bincount(rows.histories.listing)
        return RecommenderPlan.for_size(np.diff(rows.histories.starts), int(np.sum(counts >= 2)))

    def candidates(self, rows: Activity, plan: RecommenderPlan) -> list[str]:
        return ["linear", self.baseline]

    def compare(self, rows: Activity, plan: RecommenderPlan, methods: list[str]) -> Comparison[RecommenderModel]:
        histories, content = rows.histories, Content.of(rows.listings)
        has_repeats = self.settings["repeat_purchases"] == "auto" and people_buy_again(histories)
        seen, trials = hold_out(histories, len(rows.listings), plan.most_trials)
        refits = histories.day.any() or len(seen.day) < (1 - REFIT_SHARE) * len(histories.day)

        def fitter(of: Histories, notes: Notes) -> Fitter:
            return Fitter(
                histories=of,
                guest_sales=rows.listings["guest_sale_count"].to_numpy(),
                has_repeats=has_repeats,
                plan=plan,
                min_user_events=self.settings["recommendations_min_user_events"],
                min_listing_events=self.settings["recommendations_min_listing_events"],
                notes=notes,
                count_scale=rows.event_count / max(len(of.day), 1) or 1,
            )

        # Only the fit that is stored has anything to note.
        on_seen = fitter(seen, Notes() if refits else self.context.notes)
        # What was liked in a trial was on sale then.
        was_offered = pc.or_(rows.listings["is_offered"], pa.array(trials.wanted.getnnz(0) > 0))
        then = rows.listings.drop_columns("is_offered").append_column("is_offered", was_offered)

        def recommender(model: RecommenderModel) -> Recommender:
            return Recommender.of(model, Catalog.of(model, then, content))

        popular = RecommenderModel(
            method=self.baseline,
            listings=rows.listings.select(["listing_id"]),
            sources=on_seen.fit(self.baseline, Tuning(), []),
            signals=[],
            ranker=Ranker(),
            today=self._today(histories),
            absence_range=_absence_range(trials),
        )
        recommenders = {self.baseline: recommender(popular)}
        trials = possible(recommenders[self.baseline], trials)
        test, validation = trials.split(min(int(TEST_SHARE * len(trials)), MOST_TEST_TRIALS))
        models, tuning = {self.baseline: popular}, Tuning()
        for method in (method for method in methods if method != self.baseline):
            tuning = on_seen.tune(validation) if method != "autoencoder" else tuning
            model = replace(popular, method=method, sources=on_seen.fit(method, tuning, SIGNALS), signals=SIGNALS)
            recommenders[method] = trained(recommender(model), validation, plan.is_frugal)
            models[method] = replace(model, signals=recommenders[method].signals, ranker=recommenders[method].ranker)

        def fit(method: str) -> RecommenderModel:
            # Where the lists fall back to best sellers, related listings still take the links of the method tried.
            sources = models[methods[0]].sources
            if refits:
                sources = fitter(histories, self.context.notes).fit(methods[0], tuning, models[methods[0]].signals)
            if idle := [
                signal for signal in SIGNALS if models[method].signals and signal not in models[method].signals
            ]:
                self.context.notes.add(f"these signals did not earn their time: {', '.join(idle)}")
            fit_day_listings = rows.listings if plan.keeps_rankings and models[method].signals else None
            return replace(models[method], sources=sources, fit_day_listings=fit_day_listings)

        if len(test) < MIN_TEST_TRIALS:
            return Comparison(fit)
        metrics, by_trial = {}, {}
        for method, each in recommenders.items():
            metrics[method], by_trial[method] = measure(each, test)

        def gain(method: str) -> Gain:
            baseline = by_trial[self.baseline]
            return Gain.paired(by_trial[method] - baseline, USEFUL_SHARE * baseline.mean())

        return Comparison(fit, {}, metrics, gain)

    def _today(self, histories: Histories) -> float:
        """The calendar's, unless people have been active since. A few stray dates do not count."""
        today = read_today(self.calendar)
        return (
            float(np.fmax(today, np.quantile(histories.day, 0.999, method="lower"))) if histories.day.any() else today
        )


def _absence_range(trials: Trials) -> np.ndarray:
    absences = np.nan_to_num(trials.days - trials.histories.day[trials.histories.starts[1:] - 1])
    return np.quantile(absences, [0.05, 0.95]) if len(absences) else np.zeros(2)
