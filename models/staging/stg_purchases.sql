{{ config(pre_hook=[
    "{{ stop_on_many_rejections(ref('stallwise', 'checked_purchases'), ref('stallwise', 'build_settings')) }}",
    "{{ stop_on_mixed_currencies(
        ref('stallwise', 'checked_purchases'), 'amount',
        ref('stallwise', 'stg_currency_rates'), ref('stallwise', 'build_settings'), ref('stallwise', 'stg_listings')
    ) }}"
]) }}

{{ order_lines("purchases.verdict = 'loaded'") }}
