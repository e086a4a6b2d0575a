with judged as (
    select
        sentences.listing_id,
        sentences.position,
        sentences.sentence,
        scores.topic_id,
        case
            when scores.override = 'keep' then null
            when scores.override = 'remove' then 'removed in boilerplate_overrides'
            when scores.cue is not null then 'policy: ' || scores.cue
            when signatures.shop_id is not null then 'the shop repeats it'
            when scores.has_policy_topic then 'policy topic'
        end as flaw,
        scores.override = 'keep' as is_overruled
    from {{ ref('stallwise', 'int_sentences') }} as sentences
    inner join {{ ref('stallwise', 'scored_sentences') }} as scores on sentences.sentence_key = scores.sentence_key
    left join {{ ref('stallwise', 'int_signatures') }} as signatures
        on sentences.shop_id = signatures.shop_id and sentences.sentence_key = signatures.sentence_key
),

-- A listing that would be left with no word keeps all its sentences.
emptied as (
    select listing_id
    from judged
    group by listing_id
    having not bool_or(flaw is null and regexp_matches(sentence, '[\pL\pN]'))
)

select
    judged.listing_id,
    judged.position,
    judged.sentence,
    judged.topic_id,
    judged.flaw is not null and emptied.listing_id is null as is_removed,
    case
        when judged.is_overruled then 'kept in boilerplate_overrides'
        when judged.flaw is not null and emptied.listing_id is not null then 'kept, as nothing else is left'
        else judged.flaw
    end as reason
from judged
left join emptied on judged.listing_id = emptied.listing_id
