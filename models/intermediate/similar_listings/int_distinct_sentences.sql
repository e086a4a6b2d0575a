select
    sentence_key,
    any_value(sentence) as sentence
from {{ ref('stallwise', 'int_sentences') }}
group by sentence_key
