import datetime

import duckdb
import pytest
from support import settings_with

from stallwise.runtime.errors import UserError
from stallwise.warehouse.declarations import declared_settings
from stallwise.warehouse.settings import project_var_names, read_settings, settings_row


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"datadir": "x"}, "no setting datadir. The closest is data_dir"),
        ({"data_dir": None}, "data_dir is empty"),
        ({"data_dir": " "}, "data_dir must be text"),
        ({"toxicity_teacher": "perhaps"}, "toxicity_teacher must be true or false"),
        ({"dataset": True}, "dataset must be text"),
        ({"interval_level": 95}, "interval_level must be a number from 0.01 to 0.999"),
        ({"interval_level": "nan"}, "interval_level must be a number"),
        ({"shop_min_buyers": 2.5}, "shop_min_buyers must be a whole number"),
        ({"shop_min_buyers": True}, "shop_min_buyers must be a whole number"),
        ({"deals_method": "xgboost"}, "deals_method must be one of"),
        ({"as_of": "2024-02-30"}, "as_of must be a date"),
        ({"exclude_attributes": "size"}, "exclude_attributes must be a list"),
        ({"exclude_attributes": [["size"]]}, "exclude_attributes must be a list"),
        ({"listings_columns": ["id"]}, "listings_columns must be a mapping"),
        ({"data_dir": ".", "preset": "bazaar"}, "no preset bazaar. Give the path of a .yml file, or one of: .*avito"),
        ({"preset": "mercari"}, "A preset needs data_dir"),
        ({"rating_min": 5, "rating_max": 1}, "rating_max must lie above rating_min"),
        ({"rating_step": 0.3}, "by a whole number of rating_step"),
        ({"ratings_path": "a", "ratings_table": "b"}, "ratings_path and ratings_table are both set"),
        ({"seed_paths": {"statuses": "a.csv"}}, "seed_paths names statuses"),
        ({"time_zone": "Paris"}, "time_zone must be a name such as"),
        ({"engine": "spark"}, "needs spark_address"),
    ],
)
def test_a_bad_setting_is_refused_by_name(given, message):
    with pytest.raises(UserError, match=message):
        settings_with(**given)


def test_values_take_their_declared_types_and_survive_the_table():
    given = {"data_dir": 2024, "shop_min_buyers": "7", "as_of": "2024-01-31", "pinned_runs": [3]}
    given |= {"listings_columns": {"price": 2024}, "exclude_attributes": ["Size (cm)"]}
    settings = read_settings(duckdb.from_arrow(settings_row(settings_with(**given))))
    assert {name: settings[name] for name in given} == {
        "data_dir": "2024",
        "shop_min_buyers": 7,
        "as_of": datetime.date(2024, 1, 31),
        "pinned_runs": ["3"],
        "listings_columns": {"price": "2024"},
        "exclude_attributes": ["size_cm"],
    }
    assert settings.keys() > declared_settings().keys()
    assert not settings["is_demo"]
    assert settings_with(rating_max=10)["is_demo"]


def test_a_users_setting_overrules_a_presets_which_overrules_the_default(tmp_path):
    preset = tmp_path / "mine.yml"
    preset.write_text("{settings: {rating_min: 0, rating_max: 10}, sources: {}, inputs: {}}")
    settings = settings_with(data_dir=".", preset=str(preset), rating_max=20)
    assert [settings[name] for name in ("rating_min", "rating_max", "interval_level")] == [0, 20, 0.95]
    preset.write_text("settings: [")
    with pytest.raises(UserError, match="is not YAML with"):
        settings_with(data_dir=".", preset=str(preset))


def test_vars_are_listed_from_both_scopes_of_a_project(tmp_path):
    (tmp_path / "dbt_project.yml").write_text("vars: {own: 1, stallwise: {data_dir: x}}")
    assert project_var_names(tmp_path) == ["own", "data_dir"]


@pytest.mark.parametrize(("given", "meant"), [(True, True), ("true", True), ("False", False), (False, False)])
def test_a_switch_may_come_as_text(given, meant):
    assert settings_with(toxicity_teacher=given)["toxicity_teacher"] is meant
