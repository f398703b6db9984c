import pytest

import mediacrawl
from mediacrawl_extractors import CONTENT_FIELDS

PROSE = b"The keeper climbed the stairs every evening, and lit the lamp before the boats came home."


@pytest.fixture(scope="module")
def session():
    with mediacrawl.Session() as session:
        yield session


def language(session, **options):
    [record] = session.extract(PROSE, name="notes.txt", wanted_fields=CONTENT_FIELDS, **options)
    assert record.markdown() == PROSE.decode()
    return record.language


def test_a_field_that_is_not_wanted_is_not_worked_out(session):
    assert language(session) is None


def test_a_folder_and_a_hook_get_whole_records(session, tmp_path):
    assert language(session, output=tmp_path / "out") == language(session, hooks=mediacrawl.Hooks()) == "en"
