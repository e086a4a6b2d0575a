select
    listing_id,
    array_to_string(
        list_transform(list_sort(list((position, sentence)) filter (where not is_removed)), lambda entry: entry[2]), ' '
    ) as clean_description,
    count(*) filter (where is_removed) as sentences_removed,
    coalesce(sum(length(sentence)) filter (where is_removed), 0) / sum(length(sentence)) as share_removed
from {{ ref('stallwise', 'int_judged_sentences') }}
group by listing_id
