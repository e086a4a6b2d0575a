select * from {{ ref('stallwise', 'int_event_weights') }}
order by weight desc, event_type asc
