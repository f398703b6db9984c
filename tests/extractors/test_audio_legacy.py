import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mediacrawl_extractors.formats.audio.legacy import repairs

WESTERN = (
    "Été|À côté|Ça ira|Où es-tu ?|L’été indien|Cœur brisé|« Déjà »|ÉTÉ À PARIS|Créée|Noël|Größe|Süße Grüße|»Gruß«|Öl|"
    "„Spaß“|ÄÖÜ|¿Qué?|¡Olé!|¿Él?|Año|Ñandú|Nº 5|Coração|É só você|AÇÃO|Não é|Pão|Þú|Það|Þýðing|Óþægilegt|Ágætis byrjun|"
    "Með þér|ÞJÓÐ|Ég á þig|Á ís|Hääyö|Yö|Jäääär|Å|På ön|Blåbær|Ærø|Perché|Città|Tír na nÓg|Mötley Crüe|© 2004|Don´t|"
    "33°|½ Mensch|×××|·•·|Café…|“É”|Qué…”"
)


def claimed(text, encoding):
    return text.encode(encoding).decode("latin-1")


def repaired(texts, encoding):
    found = repairs(claimed(text, encoding) for text in texts)
    return [found[claimed(text, encoding)] for text in texts]


@pytest.mark.parametrize("title", WESTERN.split("|"))
def test_a_western_title_is_left_alone(title):
    assert repaired([title], "cp1252") == [title]


@pytest.mark.parametrize(
    ("encoding", "texts"),
    [
        ("gbk", ["月亮代表我的心", "王芳", "爱"]),
        ("cp1251", ["Ночь", "Ми підемо в гори", "Я"]),
        ("shift_jis", ["さくらの歌", "山田太郎"]),
        ("big5", ["美麗的島嶼", "陳小明"]),
        ("euc-kr", ["사랑의 노래", "김민수"]),
        ("utf-8", ["Café", "夜の歌", "Ночь"]),
    ],
)
def test_a_files_fields_are_repaired_together(encoding, texts):
    assert repaired(texts, encoding) == texts


def test_a_western_name_among_cyrillic_ones_stays():
    assert repairs([claimed("Лучшие песни", "cp1251"), "Björk"])["Björk"] == "Björk"


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.lists(st.binary(max_size=30), max_size=4))
def test_every_text_beyond_ascii_gets_a_reading(fields):
    texts = [field.decode("latin-1") for field in fields]
    found = repairs(texts)
    assert set(found) == {text for text in texts if not text.isascii()}
    assert all(found.values())
