import sqlite3

from hypothesis import given
from hypothesis import strategies as st

from mediacrawl.store.rows import RecentRows

VALUES = st.sampled_from([None, 0, 1, "", "x"])


@given(st.lists(st.tuples(st.sampled_from("abc"), VALUES, VALUES, st.booleans()), max_size=12))
def test_the_table_and_the_memory_hold_what_was_last_written(writes):
    database = sqlite3.connect(":memory:")
    database.execute("CREATE TABLE things (name UNIQUE, one, two, id INTEGER PRIMARY KEY)")
    rows, expected = RecentRows(database, "things", ("name", "one", "two", "id")), {}
    for name, one, two, forgets in writes:
        id = rows.write((name, one, two, expected[name][-1] if name in expected else None))
        expected[name] = (name, one, two, id)
        assert rows.get(name) == expected[name]
        assert {row[0]: row for row in database.execute("SELECT * FROM things")} == expected
        if forgets:
            rows.forget()
    database.close()
