"""No value is changed in silence."""

import datetime
import io
import zipfile

import openpyxl
import pandas as pd
import pytest
from raw_rows import read, read_files
from support import settings_with

from stallwise.inputs.sources import find_files
from stallwise.runtime.errors import UserError

# As staging casts it. A time with a zone is shown in UTC, with a Z.
MOMENT = r"""
    case
        when not regexp_matches(listed_at, '^\d{4}-') then null
        when regexp_matches(listed_at, ':\d\d(\.\d+)?[-+]\d') then timezone('UTC', listed_at::timestamptz) || 'Z'
        else listed_at::timestamp::varchar
    end
"""
NUMBER = "try_cast(price as double)"


def column(folder, name, values, typed, separator=",", **settings):
    frame = pd.DataFrame({"listing_id": range(len(values)), name: values})
    return [value for (value,) in read(folder, frame.to_csv(index=False, sep=separator), columns=typed, **settings)]


DATES = {
    "2024-01-01 09:30 PM": "2024-01-01 21:30:00",
    "2024-01-01 12:05:01 a.m.": "2024-01-01 00:05:01",
    "2024-01-01 12:05 PM": "2024-01-01 12:05:00",
    "2024-01-01 09:30:00 PST": "2024-01-01 17:30:00Z",
    "2024-01-01 09:30:00 -0500": "2024-01-01 14:30:00Z",
    "2024-01-01T09:30+05:30": "2024-01-01 04:00:00Z",
    "2024-01-01T09:30:00.25Z": "2024-01-01 09:30:00.25Z",
    "2024-07-01 09:30:00 Europe/Paris": "2024-07-01 07:30:00Z",
    "2024-01-01 09:30:00 +0000 UTC": "2024-01-01 09:30:00Z",
    "2024/1/2 3:04": "2024-01-02 03:04:00",
    "Mar-14-24": "2024-03-14 00:00:00",
    "14-MAR-24": "2024-03-14 00:00:00",
    "Nov-02-23 08:15:00 PDT": "2023-11-02 15:15:00Z",
    "19/03/2024 10:12:40 GMT": "2024-03-19 10:12:40Z",
    "21/06/2024 16:23:57 BST": "2024-06-21 15:23:57Z",
    "21.06.2024 16:23:57 MEST": "2024-06-21 14:23:57Z",
    "21.06.2024 16.23": "2024-06-21 16:23:00",
    "Thu, 14 Mar 2024 10:00:00 +0100": "2024-03-14 09:00:00Z",
    "Thu Mar 14 10:00:00 EDT 2024": "2024-03-14 14:00:00Z",
    "Thu Mar 14 2024 10:00:00 GMT+0100 (Central European Standard Time)": "2024-03-14 09:00:00Z",
    "March 3rd, 2024 at 9 pm": "2024-03-03 21:00:00",
    "Sept. 5, 2024 1:02:03 PM UTC-3": "2024-09-05 16:02:03Z",
    "14. März 2024": "2024-03-14 00:00:00",
    "14 de marzo de 2024": "2024-03-14 00:00:00",
    "2024年3月14日 午後3:00": "2024-03-14 15:00:00",
    "２０２４-０３-１４": "2024-03-14 00:00:00",  # noqa: RUF001
    "20240314": "2024-03-14 00:00:00",
    "202403141000": "2024-03-14 10:00:00",
    "20240314T100005Z": "2024-03-14 10:00:05Z",
    "1706659200": "2024-01-31 00:00:00Z",
    "1706659200.5": "2024-01-31 00:00:00.5Z",
    "1706659200123": "2024-01-31 00:00:00.123Z",
    "1706659200000000000": "2024-01-31 00:00:00Z",
    "45323.5": "2024-02-01 12:00:00",
    "2024-01-01 09:30:00 XYZ": None,
    "2024-01-01 09:30 or later": None,
    "2024-01-01 13:30 AM": None,
    "2024-01-01 to 2024-02-01": None,
    "31/02/2024": None,
    "0000-00-00 00:00:00": None,
    "N/A": None,
}


def test_dates_are_read_whole_or_not_at_all(tmp_path):
    assert dict(zip(DATES, column(tmp_path, "listed_at", list(DATES), MOMENT), strict=True)) == DATES


def test_the_name_of_several_zones_is_settled_by_time_zone(tmp_path):
    times = ["2024-01-01 09:30:00 CST"]
    with pytest.raises(UserError, match=r"CST.*time_zone"):
        column(tmp_path, "listed_at", times, MOMENT)
    assert column(tmp_path, "listed_at", times, MOMENT, time_zone="Asia/Shanghai") == ["2024-01-01 01:30:00Z"]
    assert column(tmp_path, "listed_at", times, MOMENT, time_zone="America/New_York") == ["2024-01-01 15:30:00Z"]


def test_typed_values_keep_their_zone_and_their_digits(tmp_path):
    moment = pd.Timestamp("2024-01-01 09:30")
    for stamp, expected in {moment: "2024-01-01 09:30:00", moment.tz_localize("EST"): "2024-01-01 14:30:00Z"}.items():
        content = pd.DataFrame({"listing_id": [4e15], "listed_at": [stamp], "price": [1.125]}).to_parquet()
        rows = read(tmp_path, content, "a.parquet", f"listing_id, {MOMENT}, {NUMBER}", decimal_separator=",")
        assert rows == [("4000000000000000", expected, 1.125)]


@pytest.mark.parametrize(
    ("text", "number"),
    {
        "18.50 USD": 18.5,
        "usd18.5": 18.5,
        "AU $1,250.00": 1250,
        "１８.５０": 18.5,  # noqa: RUF001
        "١٨٫٥": 18.5,  # noqa: RUF001
        "1 299,00 zł": 1299,
        "12,- kr.": 12,
        "Rs. 1,23,456.50": 123456.5,
        "CHF 1'200.50": 1200.5,
        "($12.50)": -12.5,
        "-$5": -5,
        "12.50-": -12.5,
        "\u22123": -3,
        "'-1": -1,
        "1.5E+3": 1500,
        "1 2": None,
        "12€50": None,
        "1_000": None,
        "10-20": None,
        "5%": None,
        "2 for $5": None,
    }.items(),
)
def test_an_amount_is_read_whole_or_not_at_all(tmp_path, text, number):
    assert column(tmp_path, "price", [text], NUMBER) == [number]


def test_a_share_may_be_a_percentage(tmp_path):
    assert column(tmp_path, "deal_outcome", ["45%", "1"], "deal_outcome::double") == [0.45, 1]


def test_a_setting_wins_and_one_value_does_not_outvote_a_column(tmp_path):
    prices, dates = ["1,200"] * 5 + ["12,5"], ["01/02/2024"] * 5 + ["25/03/2024"]
    assert column(tmp_path, "price", prices, NUMBER) == [1200] * 5 + [None]
    assert column(tmp_path, "price", prices, NUMBER, ";", decimal_separator=".") == [1200] * 5 + [None]
    assert column(tmp_path, "price", prices[::-1] + ["3,5"] * 9, NUMBER, decimal_separator=".")[1] == 1200
    assert column(tmp_path, "listed_at", dates, MOMENT, date_order="mdy") == ["2024-01-02 00:00:00"] * 5 + [None]
    with pytest.raises(UserError, match="decimal_separator"):
        column(tmp_path, "price", prices, NUMBER, ";")
    with pytest.raises(UserError, match="date_order"):
        column(tmp_path, "listed_at", dates, MOMENT)
    assert column(tmp_path, "listed_at", [*dates, "26/03/2024"], MOMENT)[0] == "2024-02-01 00:00:00"


def test_a_setting_does_not_spoil_a_file_that_has_only_one_reading(tmp_path):
    assert column(tmp_path, "price", ["18.50", "3"], NUMBER, decimal_separator=",") == [18.5, 3]
    assert column(tmp_path, "listed_at", ["25/03/2024"], MOMENT, date_order="mdy") == ["2024-03-25 00:00:00"]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("全新儿童运动鞋 包邮", "gb18030"),
        ("Kadın deri çanta, çok şık ve kullanışlı", "cp1254"),  # noqa: RUF001
        ("Ортопедические сандалики", "koi8-r"),
        ("Gyönyörű női bőrtáska", "cp1250"),
        ("어린이 운동화 새상품", "cp949"),
        ("Wool jumper was £25 now £10", "cp1252"),
        ("£2.50", "cp1252"),
        ("La città è molto bella", "cp1252"),
    ],
)
def test_the_encoding_is_found_and_shown(tmp_path, text, encoding):
    content = f"listing_id;title\n1;{text}\n".encode(encoding)
    assert read(tmp_path, content, columns="title, encoding") == [(text, encoding)]


def test_an_encoding_that_cannot_be_told_is_asked_for(tmp_path):
    content = "listing_id,title\n1,Müller Größe\n".encode("cp850")
    with pytest.raises(UserError, match="the setting encoding"):
        read(tmp_path, content)
    assert read(tmp_path, content, columns="title", encoding="cp850") == [("Müller Größe",)]


def workbook(*rows, edit=lambda xml: xml):
    book, saved, edited = openpyxl.Workbook(), io.BytesIO(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(saved)
    with zipfile.ZipFile(saved) as source, zipfile.ZipFile(edited, "w") as archive:
        for name in source.namelist():
            archive.writestr(name, edit(source.read(name)))
    return edited.getvalue()


def test_a_formula_needs_a_saved_value(tmp_path):
    rows = (["listing_id", "price"], ["a", "=2*3"])
    with pytest.raises(UserError, match="cell B2: a formula has no saved value"):
        read(tmp_path, workbook(*rows), "a.xlsx")
    calculated = workbook(*rows, edit=lambda xml: xml.replace(b"2*3</f>", b"2*3</f><v>6</v>"))
    assert read(tmp_path, calculated, "a.xlsx", NUMBER) == [(6,)]


def test_a_number_cell_is_not_read_by_the_convention_of_text_cells(tmp_path):
    book = workbook(["listing_id", "title", "price"], [1.5, 2.5, 1.125], ["b", "x_x000D_\ny", "2,5"], ["c", "z", "3,5"])
    lines = '{"listing_id": 1.5, "title": 2.5, "price": 1.125}\n{"listing_id": "b", "title": "x\\ny", "price": "2,5"}\n'
    for name, content in {"a.xlsx": book, "a.jsonl": lines}.items():
        rows = read(tmp_path, content, name, f"listing_id, title, {NUMBER}")
        assert rows[:2] == [("1.5", "2.5", 1.125), ("b", "x\ny", 2.5)]


def test_a_date_cell_keeps_its_time(tmp_path):
    book = workbook(["listing_id", "listed_at"], ["a", datetime.datetime(2024, 2, 1, 21, 30)], ["b", "25/03/2024"])
    assert read(tmp_path, book, "a.xlsx", MOMENT) == [("2024-02-01 21:30:00",), ("2024-03-25 00:00:00",)]


def test_an_id_keeps_its_spelling_unless_it_would_not_join(tmp_path):
    def user_ids():
        settings = settings_with()
        return read_files(find_files(tmp_path, settings, set()), "purchases", "user_id", settings)

    (tmp_path / "purchases.csv").write_text("user_id,listing_id\n12346.0,a\n,b\n")
    assert user_ids() == [("12346.0",), (None,)]
    (tmp_path / "ratings.csv").write_text("user_id,listing_id,rating\n12346.0,a,5\n")
    assert user_ids() == [("12346.0",), (None,)]
    (tmp_path / "ratings.csv").write_text("user_id,listing_id,rating\n12346,a,5\n")
    assert user_ids() == [("12346",), (None,)]
    assert read(tmp_path, "listing_id\n1.0\n1.1\n2\n", columns="listing_id") == [("1.0",), ("1.1",), ("2",)]


def test_ids_that_a_spreadsheet_has_rounded_are_refused(tmp_path):
    with pytest.raises(UserError, match=r"1.23457E\+11, which a spreadsheet has rounded"):
        read(tmp_path, "listing_id\n1.23457E+11\n1.23457E+11\n")


@pytest.mark.parametrize(
    ("prices", "own", "currencies"),
    [
        (["18.50 USD", "$4", "3"], None, ["USD", "USD", None]),
        (["$1", "$2"], None, [None, None]),
        (["$1", "2 €", "AU $3", "4,00 zł", "free"], None, ["$", "EUR", "AUD", "PLN", None]),
        (["$1"], "cad", ["CAD"]),
        (["$1"], "EUR", ["$"]),
    ],
)
def test_a_price_names_its_currency(tmp_path, prices, own, currencies):
    assert column(tmp_path, "price", prices, "currency", currency=own) == currencies


def test_words_for_stock_and_status_say_whether_a_listing_is_active(tmp_path):
    words = {"In stock": True, "out_of_stock": False, "Draft": False, "WAHR": True, "1": True, "soon": None}
    assert column(tmp_path, "is_active", list(words), "try_cast(is_active as boolean)") == list(words.values())


def test_each_column_of_a_wide_file_keeps_its_own_convention(tmp_path):
    written = [("1,5", "1.234,5"), ("1,234.5", "2.5"), ("12 cm", "red"), ("7", "8")] * 15
    expected = [("1.5", "1234.5"), ("1234.5", "2.5"), ("12 cm", "red"), ("7", "8")] * 15
    names = [f"a{position}" for position in range(len(written))]
    rows = [["listing_id", *names], *([f"L{row}", *cells] for row, cells in enumerate(zip(*written, strict=True)))]
    found = read(tmp_path, "\n".join(map(";".join, rows)), columns="other_columns")
    assert [(found[0][0][name], found[1][0][name]) for name in names] == expected
