{{ config(pre_hook=
    "{{ stop_on_many_rejections(ref('stallwise', 'checked_purchases'), ref('stallwise', 'build_settings')) }}"
) }}

{{ order_lines("purchases.verdict = 'loaded'") }}
