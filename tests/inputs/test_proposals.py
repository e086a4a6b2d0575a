"""Files that Stallwise does not find by itself get settings that read them."""

import shlex

import duckdb
import pytest
import yaml
from raw_rows import read_folder, write_files
from support import settings_with

from stallwise.cli.commands import main
from stallwise.demo.files import Size, write_demo
from stallwise.inputs.proposals import propose_settings
from stallwise.inputs.sources import find_sources
from stallwise.runtime.errors import UserError

FILES = {
    "it's stock.csv": "Stock list\nRef;Artikel;Kosten;Availability;Date added\n"
    "A1;Oak tray;18,50 €;in stock;31.01.2024\nA2;Tin lamp;4,00 €;sold out;01.02.2024\n",
    "sales_2023.csv": "Invoice No,SKU,Qty,Price,Customer ID,When\n1,A1,2,3.5,7,2023-05-01\n",
    "sales_2024.csv": "Invoice No,SKU,Qty,Price,Customer ID,When\n2,A2,1,4,,2024-05-01\n",
    "feedback.jsonl": '{"review_id": 1, "sku": "A1", "stars": 9, "review": "Fine"}\n',
    "notes.txt": "Call the bank\n",
}
MAPPING = {
    "listings_path": "it's stock.csv",
    "listings_columns": {
        "listing_id": "ref",
        "title": "artikel",
        "price": "kosten",
        "is_active": "availability",
        "listed_at": "date_added",
    },
    "ratings_path": "feedback.jsonl",
    "ratings_columns": {"listing_id": "sku", "rating_id": "review_id", "rating": "stars"},
    "rating_max": 10,
    "purchases_path": "sales*.csv",
    "purchases_columns": {
        "listing_id": "sku",
        "user_id": "customer_id",
        "order_id": "invoice_no",
        "quantity": "qty",
        "unit_price": "price",
        "purchased_at": "when",
    },
    "comments_path": "feedback.jsonl",
    "comments_columns": {"comment_id": "review_id", "text": "review", "listing_id": "sku"},
}


def test_a_build_without_input_proposes_a_mapping_that_can_be_pasted(tmp_path):
    write_files(tmp_path, FILES)
    session = duckdb.connect()
    no_models = session.sql("select '' as input, '' as model, '' as relation where false")
    with pytest.raises(UserError, match="holds no input") as failure:
        find_sources(session, tmp_path, settings_with(data_dir=str(tmp_path)), no_models)
    [pasted] = shlex.split(str(failure.value).partition("--vars")[2])
    assert yaml.safe_load(pasted) == {"data_dir": str(tmp_path)} | MAPPING
    assert read_folder(tmp_path, "listings", "title, price::double", **MAPPING) == [("Oak tray", 18.5), ("Tin lamp", 4)]
    assert read_folder(tmp_path, "purchases", "order_id", **MAPPING) == [("1",), ("2",)]


@pytest.mark.parametrize("settings", [{}, {"preset": "etsy"}])
def test_a_known_export_is_named_when_the_build_fails(tmp_path, settings):
    write_files(tmp_path, {"listings.csv": "Handle,Title,Vendor,Variant Price\na,Tee,Acme,5\n"})
    with pytest.raises(UserError, match="looks like an export for the preset shopify"):
        read_folder(tmp_path, "listings", "title", **settings)


def test_an_ordinary_table_is_no_known_export(tmp_path):
    write_files(tmp_path, {"items.csv": "id,sku,name,description,price,categories,tags\n1,a,Tee,Soft,5,Tops,new\n"})
    assert propose_settings(tmp_path) == {
        "listings_path": "items.csv",
        "listings_columns": {"listing_id": "id", "title": "name", "category": "categories"},
    }


def test_files_in_stallwises_own_layout_need_nothing(tmp_path):
    write_demo(tmp_path, Size(listings=100, shops=8, users=50, purchases=200, ratings=200, comments=50))
    assert propose_settings(tmp_path) == {}


def test_init_writes_the_settings_into_the_new_project(tmp_path):
    exports = write_files(tmp_path / "exports", FILES)
    main(["init", str(tmp_path / "shop"), "--from", str(exports)])
    written = yaml.safe_load((tmp_path / "shop/dbt_project.yml").read_text())["vars"]
    assert written == {"standalone": True, "data_dir": str(exports)} | MAPPING
