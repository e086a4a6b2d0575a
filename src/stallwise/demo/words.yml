# The demo's vocabulary. A department has a typical price, its products, what they are made of, and sentences of its own.
departments:
  Home/Kitchen:
    price: 28
    products: {Mugs: mug, Bowls: serving bowl, Boards: cutting board, Teapots: teapot, Utensils: salad spoon, Jars: spice jar}
    materials: [stoneware, porcelain, olive wood, enamel, copper, terracotta]
    sentences:
      - The {color} finish is food safe and stands up to daily washing.
      - Shaped in {material}, it sits well on a crowded breakfast table.
      - It is heavy enough to stay put on the counter while you cook.
      - Rinse it in warm water and it will see out many dinners.
    shop_words: [Kiln, Pantry, Ladle, Hearth, Kettle]
  Home/Textiles:
    price: 46
    products: {Blankets: throw blanket, Cushions: cushion cover, Rugs: runner rug, Towels: tea towel, Curtains: cafe curtain}
    materials: [linen, merino wool, cotton, hemp, alpaca, jute]
    sentences:
      - Woven from {material} that softens with every wash.
      - The {color} yarn is dyed in small lots, so shades vary a little.
      - Hems are turned twice and stitched by hand.
      - It warms up a sofa, a reading corner or the foot of a bed.
    shop_words: [Loom, Shuttle, Bobbin, Weft, Fleece]
  Accessories/Jewelry:
    price: 54
    products: {Rings: stacking ring, Necklaces: pendant necklace, Earrings: drop earrings, Bracelets: cuff bracelet, Brooches: brooch, Anklets: anklet}
    materials: [sterling silver, brass, gold vermeil, titanium, amber, freshwater pearl]
    sentences:
      - Formed from {material} and polished to a soft shine.
      - A small {color} stone catches the light as you move.
      - It is free of nickel and light enough to wear all day.
      - Wear it alone or layer it with pieces you already own.
    shop_words: [Anvil, Facet, Bezel, Trinket, Filigree]
  Accessories/Bags:
    price: 62
    products: {Totes: tote bag, Wallets: card wallet, Backpacks: backpack, Pouches: zip pouch, Satchels: satchel}
    materials: [waxed canvas, leather, cork, denim, felt, sailcloth]
    sentences:
      - Cut from {material} and riveted where the strain falls.
      - Inside is a {color} lining with a pocket for keys.
      - The seams are saddle stitched and the zip runs smoothly.
      - It darkens and creases nicely over years of commuting.
    shop_words: [Awl, Buckle, Saddlery, Strap, Rivet]
  Art/Paper:
    price: 16
    products: {Prints: art print, Notebooks: notebook, Cards: greeting card, Calendars: wall calendar, Maps: city map, Bookmarks: bookmark}
    materials: [cotton rag, kraft paper, washi, vellum, recycled card, bamboo paper]
    sentences:
      - Printed on {material} with {color} archival ink.
      - The drawing was carved into a block and pressed one sheet at a time.
      - Fountain pens do not bleed through the thick stock.
      - Each copy is numbered in pencil on the back.
    shop_words: [Press, Quill, Folio, Inkwell, Margin]
  Kids/Toys:
    price: 24
    products: {Puzzles: shape puzzle, Dolls: rag doll, Blocks: building blocks, Mobiles: crib mobile, Puppets: hand puppet}
    materials: [beech, organic cotton, birch plywood, wool felt, maple, natural rubber]
    sentences:
      - Made of {material} with rounded edges for small hands.
      - The {color} paint is water based and safe to chew.
      - Toddlers stack, sort and invent stories with it for hours.
      - It is sturdy enough to be handed down to the next child.
    shop_words: [Nursery, Whistle, Marble, Acorn, Kite]
  Outdoors/Garden:
    price: 33
    products: {Planters: planter, Feeders: bird feeder, Tools: hand trowel, Chimes: wind chime, Lanterns: patio lantern}
    materials: [cedar, cast iron, concrete, zinc, willow, slate]
    sentences:
      - The {material} weathers to a gentle patina after a season outside.
      - Frost and heavy rain do it no harm.
      - Its {color} trim looks good among herbs and ferns.
      - It suits a balcony as well as a large vegetable plot.
    shop_words: [Meadow, Trellis, Orchard, Hedgerow, Seedling]
  Wellness/Bath:
    price: 13
    products: {Soaps: soap bar, Candles: jar candle, Balms: lip balm, Salts: bath soak, Oils: beard oil}
    materials: [shea butter, beeswax, oat milk, sea salt, lavender, charcoal]
    sentences:
      - Blended with {material} and left to cure for six weeks.
      - The scent is quiet and fades without turning sweet.
      - Clay gives it the {color} tint, with no synthetic dye.
      - It is gentle on dry or sensitive skin.
    shop_words: [Apothecary, Lather, Wick, Tonic, Bramble]
styles: [rustic, minimalist, bohemian, vintage, coastal, geometric]
colors: [cream, indigo, charcoal, sage, ochre, rust, blush, teal, plum, mustard, navy, coral, moss, lilac, saffron, slate blue]
# Pattern names are strung together from these, which gives the vocabulary its long tail.
syllables: [al, bra, cor, del, en, fal, gar, hol, is, jun, kel, lor, mar, nor, os, pel, quin, ros, sol, tam, ul, ver, wen, yar]
shop_adjectives: [Amber, Blue, Copper, Drift, Early, Fern, Golden, Harbor, Ivy, Juniper, Little, Misty, North, Old, Pebble, Quiet, River, Salt, Thistle, Wild]
shop_suffixes: [Studio, Works, Goods, Workshop, "& Co", Supply]
titles:
  - "{Style} {material} {product} in {color}"
  - "{Pattern} {product}, {style} {material}"
  - "Handmade {color} {product} ({Pattern} pattern)"
  - "{Material} {product} - {style}, {color}"
openings:
  - This {style} {product} belongs to our {Pattern} range.
  - Meet the {Pattern}, our {style} take on the {product}.
  - We made this {product} in {color} for people who like things {style}.
  - The {Pattern} {product} measures about {size} cm.
selling_point: It comes gift wrapped with a handwritten note.
flaw: There is a visible scratch on one side, so it is sold as a second.
boilerplate:
  - Orders ship within three business days by tracked mail.
  - Returns are accepted within 14 days if the item is unused.
  - Buyers are responsible for customs fees and import taxes.
  - Follow our shop to hear about new arrivals and discounts.
  - Everything comes from a smoke-free and pet-free home.
  - Message us before you order if you need express delivery.
  - We do not accept cancellations once a parcel is packed.
  - Please check your shipping address carefully at checkout.
comments:
  pleased:
    - The {product} arrived quickly and the {color} is even nicer in person.
    - Lovely {material}, carefully packed. I will order again.
    - Bought this {product} as a present and it was a hit.
    - Exactly the {style} look I wanted. Thank you!
    - Is the {Pattern} range coming in other colors? I love mine.
  disappointed:
    - The {product} is smaller than I expected from the photos.
    - Delivery took three weeks and the {color} looks faded.
    - The {material} feels thin for the price.
  rude:
    - What a load of rubbish, this {product} is utter junk.
    - Shut up about your precious {material}, nobody cares.
  insulting:
    - Only a clueless fool would sell a {product} like this.
    - You are a lazy clown and your {product} is a joke.
