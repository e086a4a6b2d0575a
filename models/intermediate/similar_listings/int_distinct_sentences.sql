select
    sentence_key,
    any_value(sentence) as sentence,
    count(*) as use_count
from {{ ref('stallwise', 'int_sentences') }}
group by sentence_key
