from collections import defaultdict

from stallwise.report import blocks as b
from stallwise.report.marts import Marts

MAX_LISTINGS, NEIGHBORS = 25, 4


def content(marts: Marts) -> b.Content:
    total = marts.one("select count(*) as n from similar_listings where rank = 1")["n"]
    finding, has_sentences = f"{total:,} listings have a list of others like them.", marts.has("description_sentences")
    # Listings that lost a sentence show the most.
    cleaned = "listing_id in (select listing_id from description_sentences where is_removed) desc," * has_sentences
    ids = marts.columns(
        f"select listing_id from similar_listings where rank = 1 order by {cleaned} hash(listing_id) limit "
        f"{MAX_LISTINGS}"
    )["listing_id"]
    pairs = marts.rows(
        f"from similar_listings where rank <= {NEIGHBORS} and listing_id in (select unnest(?)) order by rank", ids
    )
    shown = ids + [pair["similar_listing_id"] for pair in pairs]
    names, sentences = marts.titles(shown), defaultdict(list)
    if has_sentences:
        removed = marts.one(
            "select sum(strlen(sentence) * is_removed::int) / sum(strlen(sentence)) as share from description_sentences"
        )
        finding += (
            f" Before they were compared, {removed['share']:.0%} of their text was removed as policy or template."
        )
        for row in marts.rows(
            "from description_sentences where listing_id in (select unnest(?)) and position <= 14 order by position",
            shown,
        ):
            sentences[row["listing_id"]].append(
                (b.short(row["sentence"], 240), row["reason"] if row["is_removed"] else None)
            )

    def passages(key: str) -> list[b.Table | b.Passages]:
        entries = [(b.short(names[key], 100), "The picked listing", sentences[key])]
        for pair in (pair for pair in pairs if pair["listing_id"] == key):
            about = f"Similarity {pair['similarity']:.2f}" + f" · shares {b.short(pair['shared_words'])}" * bool(
                pair["shared_words"]
            )
            entries.append(
                (b.short(names[pair["similar_listing_id"]], 100), about, sentences[pair["similar_listing_id"]])
            )
        return [b.Passages(entries)]

    note = f"Struck-out sentences were removed; point at one for the reason. {b.sampled(len(ids), total, 'listings')}"
    blocks: list[b.Block] = [
        b.Picker("A listing and its neighbors", "Listing", [(b.short(names[key]), passages(key)) for key in ids], note)
    ]
    if marts.has("description_topics"):
        topics = marts.rows("from description_topics order by is_policy desc, sentence_count desc, topic_id")
        rows = [
            [b.short(topic["words"], 120), f"{topic['sentence_count']:,}", f"{topic['share_removed']:.0%}"]
            for topic in topics[:12]
        ]
        note = f"Policy topics first, then the largest: {len(rows)} of {len(topics)}."
        blocks.append(b.Table("Topics of sentences", ["Words", ">Sentences", ">Removed"], rows, note, is_wide=True))
    return finding, blocks
