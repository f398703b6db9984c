import pytest
from hypothesis import given
from hypothesis import strategies as st

from mediacrawl_extractors.formats.audio.legacy import repairs

WESTERN = (
    "Été|À côté|Ça ira|Où es-tu ?|L’été indien|Cœur brisé|« Déjà »|Créée|Noël|Größe|Süße Grüße|»Gruß«|Öl|"
    "„Spaß“|¿Qué?|¡Olé!|Año|Ñandú|Nº 5|Coração|É só você|AÇÃO|Não é|Pão|Þú|Það|Þýðing|Óþægilegt|Ágætis byrjun|"
    "Með þér|Ég á þig|Á ís|Hääyö|Yö|Jäääär|Å|På ön|Blåbær|Ærø|Perché|Città|Tír na nÓg|Mötley Crüe|© 2004|Don´t|"
    "33°|½ Mensch|×××|·•·|Café…|“É”"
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
        ("cp1250", ["Dziwny jest ten świat", "Czesław Niemen"]),
        ("iso8859-2", ["Pieśń o łące", "Żółć"]),
        ("cp1250", ["Holubí dům", "Jiří Schelinger"]),
        ("cp1254", ["Şımarık", "Ölürüm Sana"]),
        ("cp1256", ["حبيبي يا نور العين"]),
        ("cp1252", ["Déjà vu à Besançon", "Größte Erfolge", "Björn"]),
        ("utf-8", ["Café", "夜の歌", "Ночь"]),
    ],
)
def test_a_files_fields_are_repaired_together(encoding, texts):
    assert repaired(texts, encoding) == texts


def test_fields_that_are_cut_inside_a_character_lose_only_that():
    fields = [("x" + text * 9).encode()[:30].decode("latin-1") for text in ("夜の歌", "朝の詩")]
    assert list(repairs(fields).values()) == ["x" + "夜の歌" * 3, "x" + "朝の詩" * 3]


@given(st.lists(st.binary(max_size=30), max_size=4))
def test_every_text_beyond_ascii_gets_a_reading(fields):
    texts = [field.decode("latin-1") for field in fields]
    found = repairs(texts)
    assert set(found) == {text for text in texts if not text.isascii()}
    assert all(found.values())
