select * from {{ ref('stallwise', 'int_clean_descriptions') }}
