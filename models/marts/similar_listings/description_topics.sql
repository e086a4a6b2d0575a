with counted as (
    select
        topic_id,
        count(*) as sentence_count,
        avg(is_removed::integer) as share_removed
    from {{ ref('stallwise', 'description_sentences') }}
    group by topic_id
)

select
    topics.topic_id,
    topics.words,
    counted.sentence_count,
    topics.cue_share,
    topics.is_policy,
    counted.share_removed
from {{ ref('stallwise', 'scored_topics') }} as topics
inner join counted on topics.topic_id = counted.topic_id
order by topics.topic_id
