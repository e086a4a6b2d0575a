"""A build does the work that its changes call for, and gives the tables of one that does it all."""

import re

import pandas as pd
from support import MARTS, ROOT

# They tell of the builds themselves.
ABOUT_BUILDS = {"model_runs", "input_changes"}


def built_anew(output):
    return set(re.findall(r"created \w+ kept_table model \w+\.(\w+) [ .]*\[OK", output))


def a_little_changed(rows, id_column, **edits):
    """One row in a hundred is gone, one is edited and one is new."""
    place = rows.index % 100
    new = rows[place == 2].assign(**{id_column: lambda copied: "new" + copied[id_column]}, **edits)
    return pd.concat([rows[place > 1], rows[place == 1].assign(**edits), new])


def test_a_night_of_changes_gives_the_tables_of_a_full_scoring(small, tmp_path):
    night = small.copy_to(tmp_path / "night")
    settings = {"dataset": "small", "refit": "never"}
    night.build(**settings)
    assert built_anew(night.build(**settings)) == set()

    night.write(
        listings=a_little_changed(night.input("listings"), "listing_id", title="Brass lamp", price=31.0),
        descriptions=a_little_changed(night.input("descriptions"), "listing_id", description="Old brass. No refunds."),
        comments=a_little_changed(night.input("comments"), "comment_id", text="You are a stupid fool"),
        purchases=a_little_changed(night.input("purchases"), "user_id", quantity=2),
    )
    anew = built_anew(night.build(**settings))
    assert {"stg_listings", "scored_deals", "recommendations"} <= anew
    assert not anew & {"checked_shops", "stg_shops", "checked_events", "scored_topics"}

    whole = night.copy_to(tmp_path / "whole")
    made = "select schema_name, table_name from duckdb_tables() where regexp_matches(table_name, '^(raw|scored)_')"
    whole.change(";".join(f"drop table {schema}.{name}" for schema, name in whole.rows(made)))
    whole.dbt("run", "--full-refresh", data_dir=night.data_dir, **settings)
    for name in sorted(set(MARTS) - ABOUT_BUILDS):
        pd.testing.assert_frame_equal(night.mart(name), whole.mart(name), obj=name)


def test_unchanged_parts_are_not_read_and_unchanged_rows_not_scored(project):
    (parts := project.data_dir / "comments").mkdir(parents=True)
    labelled = [f"{row},{['thanks a lot', 'stupid fool'][row % 2]} {row},{row % 2}\n" for row in range(200)]
    for name, rows in {"a": labelled, "b": ["b,fine,\n"], "c": ["c1,nice,\n", "c2,good,\n"], "d": ["d,ok,\n"]}.items():
        (parts / f"{name}.csv").write_text("".join(["comment_id,text,toxic\n", *rows]))
    project.build("comment_toxicity", text_encoder="none")

    # Reading or scoring again would undo these marks.
    project.change("update staging.raw_comments set user_id = 'marked'")
    project.change("update intermediate.scored_comments set reason = 'marked'")
    (parts / "c.csv").write_text("comment_id,text,toxic\nc1,nice,\nc2,stupid fool,\nc3,great,\n")
    (parts / "d.csv").unlink()
    project.build("comment_toxicity", text_encoder="none")
    assert project.rows("""
        select comment_id, user_id is not null, reason is not null
        from marts.comment_toxicity inner join staging.raw_comments using (comment_id)
        where comment_id >= 'b' order by 1
    """) == [("b", True, True), ("c1", False, True), ("c2", False, False), ("c3", False, False)]
    assert len(project.mart("comment_toxicity")) == 204


def test_a_table_is_built_again_after_a_change_of_a_seed_a_setting_its_rows_or_a_dry_run(project):
    statuses = project.folder / "statuses.csv"
    project.write(purchases="shop_id,status,purchased_at\ns,paid,2024-01-01 12:00\ns,lost,2024-01-01 12:00\n")

    def hours(*options, **settings):
        settings |= {"data_dir": project.data_dir, "seed_paths": {"cancelled_statuses": statuses}}
        project.dbt("run", "--select", "+stg_purchases", *options, **settings)
        return [hour for (hour,) in project.rows("select hour(purchased_at) from staging.stg_purchases")]

    header = (ROOT / "seeds/cancelled_statuses.csv").read_text().splitlines()[0]
    statuses.write_text(f"{header}\ncancel\n")
    assert hours() == [12, 12]
    statuses.write_text(f"{header}\nlost\n")
    assert hours() == [12]
    project.change("delete from staging.stg_purchases")
    assert hours() == [12]
    assert hours("--empty") == []
    assert hours() == [12]
    project.change("update staging.stg_purchases set purchased_at = '2024-01-01'")
    assert hours("--full-refresh") == [12]
    assert hours(time_zone="Europe/Paris") == [11]
