"""No row is lost or changed in silence, at any size and in any dialect."""

import json
import random
import tempfile

import pandas as pd
import pytest
from raw_rows import read

from stallwise.inputs import loading, records, text_files
from stallwise.runtime.errors import UserError

LIMIT = 200
COLUMNS = "line, parse_error, listing_id, title, category"
WORDS = ["a", "bc", " ", ",", ";", "|", "\t", '"', "\n", "#", "é", "中", "\\"]


@pytest.fixture
def small_buffers(monkeypatch):
    monkeypatch.setattr(records, "MAX_ROW_BYTES", LIMIT)
    monkeypatch.setattr(records, "BLOCK", 37)
    monkeypatch.setattr(text_files, "BLOCK", 64)


def written(value, separator, quoting, always):
    if quoting == "none" or not (always or set(value) & {separator, '"', "\n"}):
        return value
    return '"' + value.replace('"', '\\"' if quoting == "backslash" else '""') + '"'


def random_file(rng):
    """The rows, their text and the way that they are saved."""
    separator, always = rng.choice(",;\t|"), rng.random() < 0.3
    quoting = rng.choice(["doubled", "doubled", "backslash", *["none"] * (separator == "\t")])
    banned = {"doubled": "", "backslash": "\\", "none": "\t\n"}[quoting]
    words = rng.sample([word for word in WORDS if word not in banned], rng.randint(2, 8))

    def text():
        # Unquoted, a value in quotes could as well be a quoted one.
        return "".join(rng.choices(words, k=rng.randint(1, 6))) + "z" * (quoting == "none")

    rows = [(f"id{number}", text(), text()) for number in range(rng.randint(1, 80))]
    lines = [separator.join(written(value, separator, quoting, always) for value in row) for row in rows]
    head = ["Export"] * rng.randint(0, 2) + [separator.join(["listing_id", "title", "category"])]
    return rows, lines, head, separator


def saved(rng, head, lines):
    text = "\n".join([*head, *lines]) + "\n" * rng.randint(0, 2)
    text = text.replace("\n", rng.choice(["\n", "\n", "\r\n"]))
    return text.encode(rng.choice(["utf-8", "utf-8", "utf-8-sig", "utf-16"]))


@pytest.mark.parametrize("seed", range(40))
def test_a_sound_file_comes_back_whole_under_its_spreadsheet_numbers(tmp_path, small_buffers, seed):
    rng = random.Random(seed)
    rows, lines, head, _ = random_file(rng)
    spaced, expected = [], []
    for row, line in zip(rows, lines, strict=True):
        spaced += [""] * (rng.random() < 0.1) + [line]
        expected.append((len(head) + len(spaced), None, *row))
    assert read(tmp_path, saved(rng, head, spaced), columns=COLUMNS) == expected


@pytest.mark.parametrize("seed", range(120))
def test_damage_costs_no_other_row_unless_the_build_stops_and_names_the_quote(small_buffers, seed):
    rng = random.Random(seed)
    rows, lines, head, separator = random_file(rng)
    damaged = rng.randrange(len(rows))
    line = lines[damaged]
    place = rng.randint(len(rows[damaged][0]) + 1, len(line))
    lines[damaged] = rng.choice(
        [
            line[:place] + rng.choice(['"', separator + '"', separator, "\n", "x" * LIMIT * 9]) + line[place:],
            line[:place] + line[place + 1 :],
            line[:place],
        ]
    )
    try:
        with tempfile.TemporaryDirectory() as folder:
            found = read(folder, saved(rng, head, lines), columns=COLUMNS)
    except UserError as error:
        message = str(error)
    else:
        loaded = {row[2:] for row in found if row[1] is None}
        assert set(rows) - {rows[damaged]} <= loaded
        assert len(found) >= len(rows)
        return
    assert "a quote" in message


@pytest.mark.parametrize("last", ["", '"closed" here'])
def test_an_open_quote_is_named_however_much_follows_it(tmp_path, small_buffers, last):
    content = 'listing_id,title\n1,a\n2,"12 inch pot\n' + "3,fine\n" * 500 + f"4,{last}\n"
    with pytest.raises(UserError, match="line 3: a quote"):
        read(tmp_path, content)


FRAME = pd.DataFrame({"listing_id": ["a", "b", "c"], "title": ["x", "word " * LIMIT, "y"]})


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "parquet", "xlsx"])
def test_the_row_limit_is_the_same_in_every_format(tmp_path, small_buffers, suffix):
    path = tmp_path / f"written.{suffix}"
    if suffix == "jsonl":
        path.write_text("".join(json.dumps(row) + "\n" for row in FRAME.to_dict("records")))
    else:
        getattr(FRAME, f"to_{suffix}".replace("xlsx", "excel"))(path, index=False)
    rows = read(tmp_path, path.read_bytes(), f"a.{suffix}", "parse_error, 'word' in raw")
    assert rows == [(None, None), (records.TOO_LONG, True), (None, None)]


def test_a_reader_that_drops_a_row_is_found_out(tmp_path, monkeypatch):
    read_csv = loading._read_csv

    def lossy(session, path, table, *options):
        row_count, reject_count = read_csv(session, path, table, *options)
        return row_count - 1, reject_count

    monkeypatch.setattr(loading, "_read_csv", lossy)
    with pytest.raises(UserError, match="has 3 rows, but 2 were read"):
        read(tmp_path, "listing_id,title\n1,a\n2,b\n3,c\n")


@pytest.mark.parametrize(
    ("content", "titles"),
    [
        ('listing_id\ttitle\n1\t"Hello" mug\n2\tRuler 12"\n', ['"Hello" mug', 'Ruler 12"']),
        ('listing_id\ttitle\n1\t"Open mug\n2\tPlain\n3\tRuler 12"\n', ['"Open mug', "Plain", 'Ruler 12"']),
        ('listing_id\ttitle\n1\t"A ""b"""\n2\t"Hello" mug\n3\t"c"\n', ['A "b"', None, "c"]),
        ('listing_id,title\n1,"A ""b"""\n2,"24\\" ,steel"\n', ['A "b"', '24\\" ,steel']),
        ('listing_id,title\n1, "a, b"\n2,12" pot\n', ["a, b", '12" pot']),
        ('listing_id,title\n1,"a" "b"\n2,c\n', [None, "c"]),
    ],
)
def test_the_way_of_quoting_is_the_one_that_fits_the_file(tmp_path, content, titles):
    assert read(tmp_path, content, columns="title") == [(title,) for title in titles]


@pytest.mark.parametrize("content", ["listing_id\na\n\nb", "listing_id\n\na\nb\n\n\n", 'listing_id\na\n""\n"b"\n\n'])
def test_blank_lines_of_a_single_column_are_no_rows(tmp_path, content):
    assert read(tmp_path, content, columns="listing_id") == [("a",), ("b",)]
