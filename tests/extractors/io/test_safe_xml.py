import io

import pytest

from mediacrawl_extractors.errors import Corrupt, TooLarge
from mediacrawl_extractors.io import safe_xml


def test_entities_are_never_resolved(tmp_path):
    private = tmp_path / "private.txt"
    private.write_text("private")
    data = f'<!DOCTYPE a [<!ENTITY f SYSTEM "{private.as_uri()}"><!ENTITY i "inner">]><a>x&f;&i;y</a>'.encode()
    assert safe_xml.parse(data).text == "xy"
    assert ["".join(each.itertext()) for each in safe_xml.stream(io.BytesIO(data), ("a",))] == ["x&f;&i;y"]


@pytest.mark.parametrize(("data", "refusal"), [(b"<a><b>", Corrupt), (b"<a>" * 300 + b"</a>" * 300, TooLarge)])
def test_bad_xml_is_refused_by_name(data, refusal):
    with pytest.raises(refusal, match="notes"):
        safe_xml.parse(data, "notes")
    with pytest.raises(refusal, match="notes"):
        list(safe_xml.stream(io.BytesIO(data), ("b",), "notes"))
