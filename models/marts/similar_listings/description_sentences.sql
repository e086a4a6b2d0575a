select * from {{ ref('stallwise', 'int_judged_sentences') }}
