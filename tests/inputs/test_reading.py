"""Files as people save them give the clean file's rows, or a message that names the cause."""

import bz2
import csv
import datetime
import gzip
import io
import json
import zipfile

import openpyxl
import pandas as pd
import pytest
from raw_rows import TYPED, read, read_files, read_folder
from support import settings_with

from stallwise.inputs import archives
from stallwise.inputs.sources import find_files
from stallwise.runtime.errors import UserError

CLEAN = (
    'listing_id,title,price,listed_at\n007,"Café, ""big""",1200.5,2024-01-31\n12345678901234567890,#2,3,2024-02-01\n'
)
ROWS = [("007", 'Café, "big"', 1200.5, "2024-01-31"), ("12345678901234567890", "#2", 3.0, "2024-02-01")]


def zipped(text):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr("export.csv", text)
    return content.getvalue()


def respelled(prices, dates, separator=";"):
    text = io.StringIO()
    rows = [(*row[:2], price, date) for row, price, date in zip(ROWS, prices, dates, strict=True)]
    csv.writer(text, delimiter=separator).writerows([("listing_id", "title", "price", "listed_at"), *rows])
    return text.getvalue()


def workbook():
    book, content = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["Exported for the audit"])
    sheet = book.create_sheet("Sheet 2")
    sheet.append(["Listings, all shops"])
    sheet.append(["Listing ID", "Title", "Price", "Listed at", "Notes"])
    sheet.append([7, ROWS[0][1], 1200.5, datetime.datetime(2024, 1, 31)])
    sheet.append([ROWS[1][0], "#2", 3, datetime.date(2024, 2, 1)])
    sheet["A3"].number_format = "000"
    book.save(content)
    return content.getvalue()


FRAME = pd.DataFrame(ROWS, columns=["listing_id", "title", "price", "listed_at"])
SAVED_FORMS = {
    "clean.csv": CLEAN,
    "bom.csv": "\ufeff" + CLEAN,
    "mixed line ends.csv": CLEAN.replace("\n", "\r\n", 1),
    "old mac.csv": CLEAN.replace("\n", "\r"),
    "windows.csv": respelled(["1.200,50 €", "3,00 €"], ["31.01.2024", "01.02.2024"]).encode("cp1252"),
    "unicode text.txt": respelled(["1200.5", "3"], ["2024-01-31", "2024-02-01"], "\t").encode("utf-16"),
    "backslashes.csv": CLEAN.replace('""big""', '\\"big\\"'),
    "book.xlsx": workbook(),
    "bare.zip": zipped(CLEAN),
    "title.csv": "Listings, all shops\n\n" + CLEAN,
    "empty rows.csv": CLEAN.replace("\n", "\n\n,,,\n \n"),
    "headers.csv": CLEAN.replace("listing_id,title,price,listed_at", " Listing ID ,TITLE,Price,listedAt"),
    "german.csv": respelled(["1.200,50 €", "3,00 €"], ["31.01.2024", "01.02.2024"]),
    "american.csv": respelled(["$1,200.50", "$3"], ["1/31/24 9:30 PM", "2/1/24 1:00 AM"], ","),
    "named months.tsv": respelled(["1 200,5", "3"], ["31 Jan 2024", "February 1, 2024"], "\t"),
    "epoch.csv": respelled(["1200.5", "3"], ["1706659200", "1706745600000"], "|"),
    "serial dates.csv": respelled(["1200.5", "3"], ["45322", "45323.5"]),
    "a[1].csv.gz": gzip.compress(CLEAN.encode()),
    "packed.csv.bz2": bz2.compress(CLEAN.encode()),
    "packed.CSV.zip": zipped(CLEAN),
    "lines.jsonl": FRAME.to_json(orient="records", lines=True),
    "array.json": FRAME.to_json(orient="records", indent=2),
    "lines.json": FRAME.to_json(orient="records", lines=True),
    "answer.json": json.dumps({"count": 2, "products": FRAME.to_dict("records")}, indent=2),
    "a[1].parquet": FRAME.to_parquet(),
}


@pytest.mark.parametrize("name", SAVED_FORMS)
def test_a_saved_form_gives_the_clean_rows(tmp_path, name):
    assert read(tmp_path, SAVED_FORMS[name], name) == ROWS


def test_a_missing_column_names_those_found_and_the_setting(tmp_path):
    content = CLEAN.replace("listing_id", "sku")
    with pytest.raises(UserError, match=r"Its columns are: sku, title.*listings_columns"):
        read(tmp_path, content)
    assert read(tmp_path, content, listings_columns={"listing_id": "SKU"}) == ROWS


@pytest.mark.parametrize(
    ("text", "encoding"),
    [("Crème brûlée £2", "cp1252"), ("Ортопедические сандалики", "cp1251"), ("Żółta łódź się", "cp1250")],
)
def test_the_encoding_shows_even_after_a_long_run_of_ascii(tmp_path, text, encoding):
    content = "listing_id,title\n" + "1,plain\n" * 40_000 + f"2,{text}\n"
    assert read(tmp_path, content.encode(encoding), columns="title")[-1] == (text,)


def test_a_file_that_changes_encoding_is_refused_not_thinned(tmp_path):
    content = "listing_id,title\n" + "1,café\n" * 40_000
    with pytest.raises(UserError, match="one encoding throughout"):
        read(tmp_path, content.encode() + "2,café\n".encode("cp1252"))


def test_a_stray_carriage_return_does_not_end_a_row(tmp_path):
    assert read(tmp_path, "listing_id,title,category\n1,a\rb,c\n", columns="title, category") == [("a b", "c")]


def test_an_archive_that_unpacks_beyond_reason_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(archives, "ALWAYS_UNPACKED", 10**6)
    with pytest.raises(UserError, match="unpacks to more than"):
        read(tmp_path, gzip.compress(b"listing_id\n" + b"1" * 10**7), "a.csv.gz")


@pytest.mark.parametrize("headers", ["ratings_1,ratings_2", "1 star,2 stars", "1,2"])
def test_a_column_for_each_star_is_a_tally(tmp_path, headers):
    content = f"listing_id,average_rating,{headers}\na,1.8,1,4\n"
    assert read(tmp_path, content, input="ratings", columns="other_columns, left_out") == [({"1": "1", "2": "4"}, None)]


@pytest.mark.parametrize(
    ("column", "value", "setting", "readings"),
    [
        ("price", "1.200", "decimal_separator", {".": "1.200", ",": "1200"}),
        ("listed_at", "01/02/2024", "date_order", {"dmy": "2024-02-01 00:00:00", "mdy": "2024-01-02 00:00:00"}),
        ("listed_at", "1/2/24 3:04 PM", "date_order", {"dmy": "2024-02-01 15:04:00", "mdy": "2024-01-02 15:04:00"}),
    ],
)
def test_an_ambiguous_spelling_is_not_guessed(tmp_path, column, value, setting, readings):
    content = f"listing_id;{column}\n1;{value}\n"
    with pytest.raises(UserError, match=setting):
        read(tmp_path, content)
    for choice, reading in readings.items():
        assert read(tmp_path, content, columns=column, **{setting: choice}) == [(reading,)]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", 'listing_id,title\n1,"open\n2,b\n3,"c"\n', "line 2: a quote"),
        ("a.csv", "listing_id,price,Price\n1,2,3\n", "more than one column named"),
        ("a.csv.gz", gzip.compress(CLEAN.encode())[:-12], "cannot be read"),
        ("a.csv.zip", zipped(CLEAN)[:-30], "cannot be read"),
        ("a.xlsx", workbook()[:-30], "cannot be read"),
        ("a.parquet", CLEAN, "cannot be read"),
        ("a.jsonl", json.dumps([1, 2]), "holds no JSON object"),
        ("a.json", '[{"listing_id": 1}, {"listing_id"', "cannot be read"),
        ("a.json", '{"items": [{"listing_id": 1}', "is not JSON"),
    ],
)
def test_a_file_that_cannot_be_trusted_is_refused(tmp_path, name, content, message):
    with pytest.raises(UserError, match=message):
        read(tmp_path, content, name)


def test_late_surprises_in_a_long_file_are_read_right(tmp_path):
    content = "listing_id,title,price\n" + "".join(f"{n},a,2\n" for n in range(60_000)) + 'last,"a, b",2.6\n'
    assert read(tmp_path, content, columns="line, title, price")[-1] == (60_002, "a, b", "2.6")


def test_a_number_in_the_other_convention_is_unreadable_not_misread(tmp_path):
    content = "listing_id;price\n1;2,50\n2;3,75\n3;4.5\n"
    assert read(tmp_path, content, columns="try_cast(price as double)") == [(2.5,), (3.75,), (None,)]


def test_a_totals_footer_is_refused_but_a_listing_named_total_is_not(tmp_path):
    content = "listing_id,title,price\ntotal,,1\n2,b,2\nTotal:,,3\n,,\n"
    assert read(tmp_path, content, columns="parse_error") == [(None,), (None,), ("the row holds totals",)]
    assert read(tmp_path, "listing_id,title,price\ntotal,Lamp,1\n", columns="parse_error") == [(None,)]


def test_a_broken_json_line_keeps_its_text_and_number(tmp_path):
    rows = read(tmp_path, '{"listing_id": 1}\n\n{"listing_id": \n', "a.jsonl", "line, listing_id, raw")
    assert rows == [(1, "1", None), (3, None, '{"listing_id": ')]


def test_files_are_found_by_name_folder_or_glob(tmp_path):
    names = ["Listings.CSV", "ratings/1.csv", "ratings/2.parquet", "ratings/_SUCCESS", "orders_1.tsv", "notes.txt"]
    for name in names:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    settings = settings_with(purchases_path="orders_*")
    assert [(file.input, file.file) for file in find_files(tmp_path, settings, set())] == [
        ("listings", "Listings.CSV"),
        ("purchases", "orders_1.tsv"),
        ("ratings", "1.csv"),
        ("ratings", "2.parquet"),
    ]

    (tmp_path / "shops.xls").touch()
    with pytest.raises(UserError, match=r"shops\.xls is in a format"):
        find_files(tmp_path, settings, set())
    (tmp_path / "listings.parquet").touch()
    with pytest.raises(UserError, match="Remove all but one"):
        find_files(tmp_path, settings, set())


@pytest.mark.parametrize("name", ["a.jsonl", "a.parquet"])
def test_lists_become_text_or_paths_and_objects_attributes(tmp_path, name):
    rows = pd.DataFrame(
        {
            "listing_id": ["a", "b"],
            "description": [["One.", "Two."], []],
            "category": [[["Home", "Lamps/Lights"], ["Sale"]], []],
            "tags": [["red", "oak"], None],
            "details": [{"Brand": "Acme", "Size": {"cm": 1.125}}, None],
        }
    )
    content = rows.to_parquet() if name == "a.parquet" else rows.to_json(orient="records", lines=True)
    assert read(tmp_path, content, name, "description, category, other_columns") == [
        ("One. Two.", "Home > Lamps/Lights", {"details_brand": "Acme", "details_size_cm": "1.125", "tags": "red, oak"}),
        (None, None, {"details_brand": None, "details_size_cm": None, "tags": None}),
    ]


@pytest.mark.parametrize(
    ("archive", "members", "is_data_dir"),
    [
        ("listings.zip", ["1.csv", "2.parquet", "README.txt"], False),
        ("export.zip", ["shop/listings.parquet", "shop/notes.txt", "__MACOSX/shop/listings.csv"], False),
        ("export.zip", ["listings.csv", "../notes.tsv"], True),
    ],
)
def test_an_archive_of_several_files_is_read_like_a_folder(tmp_path, archive, members, is_data_dir):
    with zipfile.ZipFile(tmp_path / archive, "w") as content:
        for name in members:
            content.writestr(name, FRAME.to_parquet() if name.endswith("parquet") else CLEAN)
    files = find_files(tmp_path / archive if is_data_dir else tmp_path, settings_with(), set())
    assert read_files(files, "listings", TYPED, settings_with()) == ROWS * (2 if archive == "listings.zip" else 1)


@pytest.mark.parametrize("member", ["../data/listings.csv", "./listings.csv", "/listings.csv"])
@pytest.mark.parametrize("name", ["listings.csv.zip", "export.zip"])
def test_a_zip_is_read_wherever_its_file_was_when_it_was_packed(tmp_path, name, member):
    with zipfile.ZipFile(tmp_path / name, "w") as archive:
        archive.writestr(member, "listing_id\na\n")
    assert read_folder(tmp_path, "listings", "listing_id") == [("a",)]
    assert [path.name for path in tmp_path.iterdir()] == [name]
