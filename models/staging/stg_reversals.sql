{{ order_lines("purchases.verdict = 'superseded' and purchases.left_out is null") }}
