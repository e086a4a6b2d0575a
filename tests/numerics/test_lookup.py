import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from stallwise.numerics.lookup import Index, once_per_object


@given(st.lists(st.integers(-5, 70), max_size=12), st.permutations(range(60)), st.sampled_from([int, str]))
def test_an_index_finds_what_a_list_does_for_few_values_and_for_many(wanted, values, kind):
    wanted, values = [kind(each) for each in wanted], [kind(each) for each in values]
    found = Index(pa.chunked_array([values[:9], values[9:]])).positions(pa.array(wanted, pa.array(values).type))
    assert found.tolist() == [values.index(each) if each in values else -1 for each in wanted]


def test_a_result_is_computed_once_and_never_passes_to_a_later_object():
    computed = []
    first_value = once_per_object(lambda table: computed.append(1) or table["value"][0].as_py())
    for value in range(50):
        table = pa.table({"value": [value]})
        assert first_value(table) == first_value(table) == value
        del table
    assert len(computed) == 50
