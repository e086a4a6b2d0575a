"""Shops' exports, in the publishers' layouts old and new, are recognised and give the right rows."""

import hashlib
import json

import pytest
from raw_rows import read_files, read_folder, write_files
from support import settings_with

from stallwise.inputs.proposals import propose_settings
from stallwise.inputs.sources import find_files
from stallwise.runtime.errors import UserError

LISTING = "listing_id, title, category, price::double, is_active::boolean"
SALE = "user_id, listing_id, order_id, coalesce(amount::double, unit_price::double * quantity::int), currency, status"
ANN = hashlib.sha256(b"ann@example.com").hexdigest()


def loaded(folder, preset, input, columns):
    assert propose_settings(folder) == {"preset": preset}
    return read_folder(folder, input, columns, preset=preset)


SHOPIFY_HEADERS = {
    "old": "Handle,Title,Body (HTML),Vendor,Type,Published,Status,Variant SKU,Variant Price,Variant Inventory Tracker,"
    "Variant Inventory Qty,Variant Inventory Policy,Image Src",
    "new": "URL handle,Title,Description,Vendor,Type,Published on online store,Status,SKU,Price,Inventory tracker,"
    "Inventory quantity,Continue selling when out of stock,Product image URL",
}
SHOPIFY_PRODUCTS = """
tee,Tee - plain,<p>Soft</p>,Acme,Tops/Tees,true,active,'0071,12.00,shopify,0,deny,a.jpg
tee,,,,,,,T-M,9.50,shopify,3,deny,
tee,,,,,,,,,,,,b.jpg
cap,Cap,,Acme,Hats,true,active,,5.00,shopify,0,deny,
cap,,,,,,,,,,,,c.jpg
mug,Mug,,Bolt,,true,active,,4.00,shopify,0,continue,
old,Old,,Bolt,,true,archived,,1.00,,,deny,
"""
SHOPIFY_ORDERS = """\
Name,Email,Financial Status,Currency,Created at,Lineitem quantity,Lineitem name,Lineitem price,Lineitem sku,\
Billing Name,Billing Street,Cancelled at,Lineitem discount
#1,Ann@example.com,pending,EUR,2024-03-14 10:00:00 +0100,2,Renamed,12.00,0071,Ann Roe,1 Elm St,,4.00
#1,,,,2024-03-14 10:00:00 +0100,1,Tee - plain - L / Red,9.50,,,,,0
#1,,,,2024-03-14 10:00:00 +0100,1,Gift wrap,2.00,,,,,0
#2,,paid,EUR,2024-03-15 10:00:00 +0100,1,Cap,5.00,,Bo Poe,2 Oak St,2024-03-16 10:00:00 +0100,0
#2,,,,2024-03-15 10:00:00 +0100,1,Mug,4.00,,,,,0
#3,cy@example.com,paid,Cy Doe,3 Ash St
"""


@pytest.mark.parametrize("layout", SHOPIFY_HEADERS)
def test_shopify(tmp_path, layout):
    reviews = "product_handle,state,rating,title,author,email,body,created_at\n"
    reviews += "tee,published,5,Nice,Ann Roe,ann@example.com,Fits,2024-04-01 10:00:00 UTC\ntee,spam,1,,X,,Buy,\n"
    files = {"a.csv": SHOPIFY_HEADERS[layout] + SHOPIFY_PRODUCTS, "b.csv": SHOPIFY_ORDERS, "c.csv": reviews}
    write_files(tmp_path, files | {"notes.txt": "Exported on Monday\n"})
    assert loaded(tmp_path, "shopify", "listings", f"{LISTING}, shop_id") == [
        ("tee", "Tee - plain", "Tops-Tees", 9.5, True, "Acme"),
        ("cap", "Cap", "Hats", 5, False, "Acme"),
        ("mug", "Mug", None, 4, True, "Bolt"),
        ("old", "Old", None, 1, False, "Bolt"),
    ]
    assert loaded(tmp_path, "shopify", "purchases", SALE) == [
        (ANN, "tee", "#1", 20, "EUR", "pending"),
        (ANN, "tee", "#1", 9.5, "EUR", "pending"),
        (ANN, "Gift wrap", "#1", 2, "EUR", "pending"),
        (None, "cap", "#2", 5, "EUR", "cancelled"),
        (None, "mug", "#2", 4, "EUR", "cancelled"),
    ]
    assert loaded(tmp_path, "shopify", "ratings", "listing_id, user_id, rating") == [("tee", ANN, "5")]
    assert loaded(tmp_path, "shopify", "comments", "text") == [("Nice\nFits",), ("Buy",)]

    settings = settings_with(data_dir=str(tmp_path), preset="shopify")
    for input in ("purchases", "ratings", "comments"):
        everything = str(read_files(find_files(tmp_path, settings, set()), input, "*", settings))
        assert not any(personal in everything for personal in ("@", "Roe", "Poe", "Doe", " St"))


def test_shopifys_lines_share_their_orders_discount_and_partial_refund(tmp_path):
    orders = """\
Name,Financial Status,Subtotal,Total,Refunded Amount,Lineitem quantity,Lineitem price,Lineitem sku
#1,paid,36.00,41.00,0.00,1,10.00,a
#1,,,,,2,15.00,b
#2,partially_refunded,40.00,50.00,25.00,1,40.00,c
#3,paid,,,,1,7.00,d
"""
    write_files(tmp_path, {"orders.csv": orders})
    found = loaded(tmp_path, "shopify", "purchases", "listing_id, amount::double")
    assert sorted(found) == [("a", 9), ("b", 27), ("c", 20), ("d", 7)]


def test_an_order_in_two_exports_counts_once_as_the_later_has_it(tmp_path):
    header = "Name,Financial Status,Lineitem quantity,Lineitem price,Lineitem sku\n"
    files = {"orders_1.csv": "#1,paid,1,5,a\n#2,paid,1,6,b\n", "orders_2.csv": "#2,refunded,1,6,b\n#3,paid,1,7,c\n"}
    write_files(tmp_path, {name: header + rows for name, rows in files.items()})
    assert loaded(tmp_path, "shopify", "purchases", "order_id, status") == [
        ("#1", "paid"),
        ("#2", "refunded"),
        ("#3", "paid"),
    ]


def test_woocommerce(tmp_path):
    products = r"""ID,Type,SKU,Name,Published,Description,In stock?,Sale price,Regular price,Categories,Parent
1,variable,tee,Tee,1,Soft\nC:\\new,1,,,"Clothes, Clothes > Tops/Tees",
2,variation,tee-s,Tee - S,1,,1,"8,5","12,5",,tee
3,variation,,Tee - M,1,,1,,11,,id:1
4,simple,,'+Size coat,'-1,,1,,40,"Coats\, long",
5,simple,,Cap,1,,0,,5,Uncategorized,
"""
    orders = """Order Number,Order Status,Order Date,Email (Billing),SKU,Item Name,Quantity (- Refund),Item Cost
7,On hold,2024-03-14 10:00,ann@example.com,tee-s,Tee - S,2,8.5
,,,,,Cap,1,5
8,wc-trash,2024-03-15 10:00,,,Gone,1,3
"""
    reviews = "comment_ID,comment_post_ID,comment_author_email,comment_content,comment_approved,rating\n"
    reviews += "1,1,ann@example.com,Good,1,4\n2,1,,Thanks,1,\n"
    write_files(tmp_path, {"wc-product-export.csv": "\ufeff" + products, "orders.csv": orders, "reviews.csv": reviews})
    assert loaded(tmp_path, "woocommerce", "listings", f"{LISTING}, description") == [
        ("1", "Tee", "Clothes > Tops-Tees", 8.5, True, "Soft\nC:\\new"),
        ("4", "+Size coat", "Coats, long", 40, False, None),
        ("5", "Cap", None, 5, False, None),
    ]
    assert loaded(tmp_path, "woocommerce", "purchases", SALE) == [
        (ANN, "1", "7", 17, None, "on hold"),
        (ANN, "5", "7", 5, None, "on hold"),
        (None, "Gone", "8", 3, None, "cancelled"),
    ]
    assert loaded(tmp_path, "woocommerce", "ratings", "listing_id, user_id, rating") == [("1", ANN, "4")]
    assert loaded(tmp_path, "woocommerce", "comments", "text") == [("Good",), ("Thanks",)]


def test_etsy(tmp_path):
    reviews = [
        {"reviewer": "Ann", "date_reviewed": "03/04/2024", "star_rating": stars, "message": "", "order_id": order}
        for stars, order in [(5, 51), (1, 99)]
    ]
    files = {
        "EtsyListingsDownload.csv": "TITLE,DESCRIPTION,PRICE,CURRENCY_CODE,QUANTITY,TAGS,IMAGE1,SKU\n"
        'Ring,Gold,20,USD,1,a,1.jpg,"R-5,R-6"\nCard,Red,3,USD,9,a,2.jpg,\nCard,Blue,3,USD,0,a,3.jpg,\n'
        "Box,Oak,9,USD,1,,,B\n",
        "EtsySoldOrderItems2024.csv": "Sale Date,Item Name,Buyer,Quantity,Price,Currency,Transaction ID,Listing ID,"
        "Ship Name,Order ID,SKU\n03/01/24,Old name,Ann Roe (annr),2,20,USD,1,900,Ann Roe,51,R-6\n"
        "03/02/24,Box,Bo Poe,1,9,USD,2,901,Bo Poe,52,\n03/02/24,Sold out,,1,4,USD,3,902,,53,\n",
        "EtsySoldOrders2024.csv": "Sale Date,Order ID,Buyer User ID,Number of Items,Status\n"
        "03/02/24,52,bo,1,Refunded\n",
        "reviews.json": json.dumps(reviews),
    }
    write_files(tmp_path, files)
    ring, red, blue, box = loaded(tmp_path, "etsy", "listings", "listing_id, is_active::boolean")
    assert (ring, box, red[1], blue[1]) == (("Ring", True), ("B", True), True, False)
    assert red[0] != blue[0]
    ann, bo = (hashlib.sha256(name).hexdigest() for name in (b"annr", b"bo"))
    assert loaded(tmp_path, "etsy", "purchases", SALE) == [
        (ann, "Ring", "51", 40, "USD", None),
        (bo, "B", "52", 9, "USD", "Refunded"),
        (None, "902", "53", 4, "USD", None),
    ]
    ratings = loaded(tmp_path, "etsy", "ratings", "listing_id, user_id, rating, rated_at")
    assert ratings == [("Ring", ann, "5", "2024-03-04 00:00:00")]


@pytest.mark.parametrize(
    "header",
    [
        "Sales Record Number,Order Number,Buyer Username,Item Number,Item Title,Quantity,Sold For,Sale Date",
        "Sales record number,Order ID,User Id,Item ID,Item Title,Quantity,Sale Price,Sale Date",
    ],
)
def test_ebay(tmp_path, header):
    listings = """\
Item number,Title,Variation details,Available quantity,Currency,Current price,Start date,eBay category 1 name
11,Paint,Colour=Red;Blue,4,GBP,,Mar-14-24 08:15:00 PDT,Paints/Inks
11,Paint,Colour=Red,4,GBP,2.5,Mar-14-24 08:15:00 PDT,
12,Bell,,0,GBP,9,Mar-15-24 08:15:00 PDT,Bells
"""
    orders = f""",,,,,,,
{header}
"","","","","","","",""
1,A-1,ann@example.com,11,Paint,2,£2.50,14-Mar-24
2,A-2,bo,,,2,£11.50,15-Mar-24
2,,,11,Paint,1,£2.50,
2,,,12,Bell,1,£9.00,

2,record(s) downloaded,
Seller ID : stall
"""
    write_files(tmp_path, {"active.csv": listings, "orders.csv": orders})
    assert loaded(tmp_path, "ebay", "listings", LISTING) == [
        ("11", "Paint", "Paints-Inks", 2.5, True),
        ("12", "Bell", "Bells", 9, False),
    ]
    assert loaded(tmp_path, "ebay", "purchases", f"{SALE}, day(purchased_at::date)") == [
        (ANN, "11", "A-1", 5, "GBP", None, 14),
        ("bo", "11", "A-2", 2.5, "GBP", None, 15),
        ("bo", "12", "A-2", 9, "GBP", None, 15),
    ]


def test_amazon_seller(tmp_path):
    files = {
        "listings.txt": "item-name|seller-sku|price|quantity|open-date|asin1|fulfillment-channel\n"
        '"Hi" mug|M|5,50|0|08/07/2024 10:00:00 MEST|B01|DEFAULT\n'
        'Ruler 12"|R|7,00||09/07/2024 10:00:00 MEST|B02|AMAZON_EU\n',
        "all.txt": "amazon-order-id|purchase-date|order-status|sku|item-status|quantity|currency|item-price|"
        "item-promotion-discount\n1|2024-07-10T08:00:00+00:00|Pending|M|Unshipped|2|EUR|11.00|1.00\n"
        "1|2024-07-10T08:00:00+00:00|Pending|R|Cancelled|0|||\n",
        "own.txt": "order-id|order-item-id|purchase-date|buyer-email|buyer-name|sku|product-name|quantity-purchased|"
        "currency|item-price\n2|9|2024-07-11T08:00:00+00:00|ann@example.com|Ann Roe||Pen|1|EUR|3.00\n",
    }
    write_files(tmp_path, {name: text.replace("|", "\t") for name, text in files.items()})
    assert loaded(tmp_path, "amazon_seller", "listings", f"{LISTING}, listed_at") == [
        ("M", '"Hi" mug', None, 5.5, False, "2024-07-08 10:00:00+02:00"),
        ("R", 'Ruler 12"', None, 7, True, "2024-07-09 10:00:00+02:00"),
    ]
    assert loaded(tmp_path, "amazon_seller", "purchases", SALE) == [
        (None, "M", "1", 10, "EUR", "Pending"),
        (None, "R", "1", None, None, "Cancelled"),
        (ANN, "Pen", "2", 3, "EUR", None),
    ]


def test_google_merchant(tmp_path):
    feed = "id,title,availability,price,sale price,item group id,product type\n"
    feed += "a,Tray,in stock,18.50 USD,15.00 USD,g,Home > Trays\nb,Tray,out_of_stock,4.00 USD,,g,\n"
    feed += "c,Cup,preorder,2 USD,,,\n"
    write_files(tmp_path, {"feed.tsv": feed.replace(",", "\t")})
    assert loaded(tmp_path, "google_merchant", "listings", f"{LISTING}, product_id, currency") == [
        ("a", "Tray", "Home > Trays", 15, True, "g", "USD"),
        ("b", "Tray", None, 4, False, "g", "USD"),
        ("c", "Cup", None, 2, True, None, "USD"),
    ]


def test_a_damaged_export_is_not_passed_over(tmp_path):
    write_files(tmp_path, {"a.csv": SHOPIFY_HEADERS["old"] + SHOPIFY_PRODUCTS, "orders_export.zip": b"PK\x03\x04"})
    with pytest.raises(UserError, match=r"orders_export\.zip cannot be read"):
        read_folder(tmp_path, "listings", "title", preset="shopify")


def test_spaces_around_a_word_do_not_change_its_meaning(tmp_path):
    write_files(tmp_path, {"a.csv": "Handle, Title, Variant Price, Status\na, Tee, 5, active\na, , 4, \n"})
    assert loaded(tmp_path, "shopify", "listings", LISTING) == [("a", "Tee", None, 4, True)]
