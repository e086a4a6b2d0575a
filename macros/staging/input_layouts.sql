{#
    The one list of the inputs: the kind of each column, and those of which a file needs at least one.
    src/stallwise/inputs/layout.py reads it too, so it must stay a literal that is also Python.
#}
{% macro input_layouts() -%}
    {{ return({
        'listings': {
            'columns': {
                'listing_id': 'id', 'shop_id': 'id', 'product_id': 'id',
                'title': 'text', 'description': 'text', 'category': 'text', 'currency': 'text',
                'price': 'number', 'deal_outcome': 'share',
                'seller_pays_shipping': 'boolean', 'is_active': 'boolean',
                'listed_at': 'timestamp', 'sold_at': 'timestamp',
            },
            'required': [['listing_id']],
            'other_columns': 'kept',
        },
        'descriptions': {
            'columns': {'listing_id': 'id', 'description': 'text'},
            'required': [['listing_id'], ['description']],
        },
        'ratings': {
            'columns': {
                'rating_id': 'id', 'listing_id': 'id', 'shop_id': 'id', 'user_id': 'id',
                'rating': 'number', 'count': 'number', 'rated_at': 'timestamp',
            },
            'required': [['listing_id', 'shop_id'], ['rating']],
        },
        'purchases': {
            'columns': {
                'user_id': 'id', 'shop_id': 'id', 'listing_id': 'id', 'order_id': 'id', 'status': 'text',
                'quantity': 'number', 'amount': 'number', 'unit_price': 'number', 'currency': 'text',
                'purchased_at': 'timestamp',
            },
            'required': [['shop_id', 'listing_id']],
        },
        'events': {
            'columns': {'user_id': 'id', 'listing_id': 'id', 'event_type': 'text', 'occurred_at': 'timestamp'},
            'required': [['user_id'], ['listing_id']],
        },
        'comments': {
            'columns': {
                'comment_id': 'id', 'text': 'text', 'listing_id': 'id', 'user_id': 'id', 'posted_at': 'timestamp',
            },
            'required': [['comment_id'], ['text']],
            'other_columns': 'kept',
        },
        'shops': {
            'columns': {'shop_id': 'id', 'name': 'text'},
            'required': [['shop_id']],
        },
    }) }}
{%- endmacro %}
