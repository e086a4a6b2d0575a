# What other programs call the inputs' columns, the likeliest first. Used only to propose a mapping.
listings:
  listing_id: &listing
    [listing id, parent asin, item id, product id, item number, sku, seller sku, stock code, article id, asin, isbn,
     book id, movie id, ad id, offer id, handle, item code, product code, article number, item, product, artikelnummer]
  shop_id: &shop [shop id, seller id, store id, vendor id, merchant id, host id, shop, seller, store, vendor, merchant]
  title: [title, name, item name, product name, product title, item title, listing title, titel, titre, titulo, nombre]
  description:
    [description, item description, product description, long description, body html, body, details, beschreibung]
  category:
    [category, categories, category name, category path, product category, product type, main category, department,
     genre, type, kategorie]
  price:
    [price, asking price, current price, regular price, list price, item price, unit price, selling price, retail price,
     sale price, preis, prix, precio, cost]
  currency: &currency [currency, currency code]
  seller_pays_shipping: [seller pays shipping, free shipping]
  is_active: [is active, active, availability, is available, available, in stock, published, status]
  listed_at: [listed at, date listed, listing date, start date, open date, created at, date added, published at, created]
  sold_at: [sold at, date sold, sold date, sold on, sale date]
purchases:
  listing_id: *listing
  shop_id: *shop
  user_id: &user
    [user id, customer id, buyer id, client id, reviewer id, member id, account id, user, customer, buyer, username,
     buyer username]
  order_id: [order id, order number, order no, invoice no, invoice number, invoice id, transaction id, invoice, order]
  quantity: [quantity, qty, quantity purchased, units]
  unit_price: [unit price, price, item price, price each]
  amount: [amount, line total, item total, revenue, sales]
  currency: *currency
  status: [status, order status, financial status, payment status]
  purchased_at:
    [purchased at, purchase date, order date, invoice date, sale date, ordered at, created at, timestamp, date, time]
ratings:
  listing_id: *listing
  shop_id: *shop
  user_id: *user
  rating_id: [rating id, review id]
  rating: [rating, star rating, stars, review score, review rating, overall, score]
  rated_at: [rated at, review date, date reviewed, created at, unix review time, timestamp, date, time]
events:
  user_id: [user id, visitor id, customer id, client id, user pseudo id, user, visitor]
  listing_id: *listing
  event_type: [event type, event name, event, action, behavior type, interaction type]
  occurred_at: [occurred at, event time, event timestamp, event date, created at, timestamp, date, time]
comments:
  comment_id: [comment id, review id, message id]
  text: [text, comment text, comment, comments, review text, review body, review, message, body, content]
  listing_id: *listing
  user_id: *user
  posted_at: [posted at, review date, created at, timestamp, date]
shops:
  shop_id: *shop
  name: [name, shop name, seller name, store name]
