"""A record says what a viewer shows: no hidden words, and each tick, value and strike in its place."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.extractors.formats.pdf.test_pdf import read
from tests.extractors.formats.pdf.test_pdf_text import HELVETICA, composite_font, stream

FONTS = {"F": "Helvetica", "B": "Helvetica-Bold", "I": "Helvetica-Oblique", "W": "Wingdings"}
PICTURE = "BI /W 2 /H 2 /BPC 8 /CS /G /F /AHx ID 80 80 80 80> EI"


def make_pdf(content, *extra, catalog="", page="", resources="", fonts=""):
    """The objects in `extra` are numbered from 5."""
    fonts += "".join(f"/{key}{HELVETICA.replace('Helvetica', name)}" for key, name in FONTS.items())
    objects = [
        f"<</Type/Catalog/Pages 2 0 R{catalog}>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents 4 0 R{page}"
        f"/Resources<</Font<<{fonts}>>{resources}>>>>",
        stream(content),
        *extra,
    ]
    body = "".join(f"{number} 0 obj\n{item}\nendobj\n" for number, item in enumerate(objects, 1))
    return f"%PDF-1.5\n{body}trailer\n<</Root 1 0 R/Size {len(objects) + 1}>>\n%%EOF\n".encode("latin-1")


def shown(*arguments, ocr="never", **options):
    return read(make_pdf(*arguments, **options), ocr=ocr)


def line(operators, x=50, y=700, size=10):
    return f"q BT /F {size} Tf {x} {y} Td {operators} ET Q\n"


def form(content, entries=""):
    return stream(content).replace("<<", f"<</Subtype/Form/BBox[0 0 600 800]{entries}", 1)


def marks(record):
    return [(mark.kind, record.text[mark.start : mark.end]) for block in record.blocks for mark in block.marks]


FEE = "(The fee is ) Tj {} (not) Tj 0 g 0 Tr ( refundable) Tj"
WHOLE_FEE = line("(The fee is not refundable) Tj")
OVER_NOT = "94.5 696 16.5 14 re f"


@pytest.mark.parametrize("rotate", [0, 90])
@pytest.mark.parametrize(
    "content",
    [
        line(FEE.format("1 g")),
        line(FEE.format("3 Tr")),
        f"q .2 .3 .8 rg 0 0 600 800 re f Q {line(FEE.format('.2 .3 .8 rg'))}",
        f"q 600 0 0 800 0 0 cm {PICTURE} Q {line(FEE.format('3 Tr'))}",
        f"{WHOLE_FEE} 1 g {OVER_NOT}",
        f"{OVER_NOT} {WHOLE_FEE}",
        f"{WHOLE_FEE} q 16.5 0 0 14 94.5 696 cm {PICTURE} Q",
    ],
    ids=["white", "unpainted", "as its ground", "unpainted on a picture", "covered", "blacked out", "under a picture"],
)
def test_a_word_that_cannot_be_seen_is_hidden(content, rotate):
    record = shown(content, page=f"/Rotate {rotate}")
    assert (record.text, record.hidden) == ("The fee is refundable", "not")


@pytest.mark.parametrize(
    "content",
    [
        f"q 0 0 .5 rg 0 0 600 800 re f Q 1 g {WHOLE_FEE}",
        f"q 600 0 0 800 0 0 cm {PICTURE} Q 1 g {WHOLE_FEE}",
        f"{WHOLE_FEE} /Tint gs 1 1 0 rg 40 690 200 30 re f",
        f"{WHOLE_FEE} 1 g 0 0 600 800 re 40 690 200 30 re f*",
        f"q 1 g {WHOLE_FEE} Q {WHOLE_FEE}",
        f"q 600 0 0 800 0 0 cm {PICTURE} Q 3 Tr {WHOLE_FEE}",
        f"{WHOLE_FEE} q 600 0 0 800 0 0 cm {PICTURE} Q",
    ],
    ids=["on a fill", "on a picture", "highlighted", "framed", "over a white copy", "over a scan", "under a scan"],
)
def test_what_can_be_seen_stays(content):
    assert shown(content, resources="/ExtGState<</Tint<</BM/Multiply>>>>").text == "The fee is not refundable"


def test_a_filled_rectangle_among_the_annotations_covers_a_word():
    record = shown(WHOLE_FEE, page="/Annots[<</Subtype/Square/Rect[94 695 112 711]/IC[0 0 0]/Border[0 0 0]>>]")
    assert (record.text, record.hidden) == ("The fee is refundable", "not")


def test_clipped_words_are_hidden_and_a_cut_word_stays_whole():
    record = shown(f"q 0 690 100 30 re W n {WHOLE_FEE} {line('(below) Tj', y=600)} Q {line('(beyond) Tj', x=700)}")
    assert (record.text, sorted(record.hidden.split())) == ("The fee is not", ["below", "beyond", "refundable"])


@pytest.mark.parametrize("content", [f"/OC /Off BDC {line('(Zwei Tabletten) Tj')} EMC", "/X Do"])
def test_a_layer_that_is_off_is_hidden_though_another_lies_in_its_place(content):
    record = shown(
        f"{content} /OC /On BDC {line('(Two tablets) Tj')} EMC",
        "<</Type/OCG/Name(de)>>",
        "<</Type/OCG/Name(en)>>",
        form(line("(Zwei Tabletten) Tj"), "/OC 5 0 R"),
        catalog="/OCProperties<</OCGs[5 0 R 6 0 R]/D<</OFF[5 0 R]>>>>",
        resources="/Properties<</Off 5 0 R/On 6 0 R>>/XObject<</X 7 0 R>>",
    )
    assert (record.text, record.hidden) == ("Two tablets", "Zwei Tabletten")


@settings(max_examples=25)
@given(st.lists(st.sampled_from(["", "1 g", "3 Tr", "0 0 1 1 re W n"]), min_size=1, max_size=8))
def test_each_word_is_either_shown_or_hidden(states):
    record = shown("".join(f"q {it} {line(f'(w{n}) Tj', y=700 - 30 * n)} Q " for n, it in enumerate(states)))
    words = [[f"w{n}" for n, state in enumerate(states) if bool(state) == is_hidden] for is_hidden in (False, True)]
    assert [(text or "").split() for text in (record.text, record.hidden)] == words


def test_bold_italic_and_struck_words_are_marked():
    content = line(
        "(Tenants may not keep ) Tj /B 10 Tf (any pets) Tj /F 10 Tf ( \\() Tj /I 10 Tf (sic) Tj /F 10 Tf (\\)) Tj"
    )
    record = shown(content + "111 702.5 14 .6 re f 50 698.5 36 .6 re f")
    assert record.text == "Tenants may ~~not~~ keep any pets (sic)"
    assert marks(record) == [("struck", "not"), ("strong", "any pets"), ("emphasis", "sic")]


def test_a_strike_out_annotation_strikes_and_a_line_across_the_page_does_not():
    note = "/Annots[<</Subtype/StrikeOut/Rect[0 0 600 800]/QuadPoints[95 710 110 710 95 697 110 697]>>]"
    assert shown(WHOLE_FEE, page=note).text == "The fee is ~~not~~ refundable"
    assert shown(WHOLE_FEE + "0 702.5 600 .6 re f").text == "The fee is not refundable"
    assert shown(WHOLE_FEE + "95 703 60 -90 re S").text == "The fee is not refundable"


def widget(rect, entries):
    return f"<</Subtype/Widget/Rect[{rect}]{entries}>>"


def test_fields_stand_where_they_are_printed():
    fields = [
        widget("80 697 135 710", "/FT/Tx/T(Text1)/V(Ann Lee)"),
        widget("50 668 60 678", "/FT/Btn/T(Box1)/V/Yes/AS/Yes"),
        widget("100 668 110 678", "/FT/Btn/T(Box2)/V/Off/AS/Off"),
        widget("50 600 250 636", "/FT/Tx/T(Text2)/V(Nuts)"),
        widget("300 697 400 710", "/F 2/FT/Tx/T(Score)/V(poor)"),
    ]
    numbers = " ".join(f"{5 + index} 0 R" for index in range(len(fields)))
    content = line("(Name: __________ of Oban) Tj") + line("(Yes) Tj 50 0 Td (No) Tj", 63, 670)
    record = shown(
        content + line("(Allergies) Tj", y=640) + line("(Sign here) Tj", y=560),
        *fields,
        catalog=f"/AcroForm<</Fields[{numbers}]>>",
        page=f"/Annots[{numbers}<</Subtype/Text/F 32/Contents(Reject)>>]",
    )
    assert " ".join(record.text.split()) == "Name: Ann Lee of Oban ☒ Yes ☐ No Allergies Nuts Sign here"
    assert record.hidden == "Score: poor\nReject"


@pytest.mark.parametrize(
    ("boxes", "text"),
    [
        ("50 699 9 9 re S 50 699 m 59 708 l S 50 708 m 59 699 l S 100 699 9 9 re S", "☒ Yes ☐ No"),
        ("50 699 9 9 re S 100 699 9 9 re S 101 703 m 104 700 l 108 707 l S", "☐ Yes ☒ No"),
        ("50 699 9 9 re S 100 699 9 9 re S " + line("(X) Tj", 51), "☒ Yes ☐ No"),
        ("BT /W 10 Tf 50 700 Td (\xfd) Tj 50 0 Td (\xa8) Tj ET", "☒ Yes ☐ No"),
        ("50 699 9 9 re f 100 699 9 9 re S", "Yes No"),
        ("50 699 9 9 re S 50 699 m 59 708 l S 50 708 m 59 699 l S 10 703.5 m 50 703.5 l S", "Yes No"),
    ],
    ids=["crossed", "ticked", "typed", "Wingdings", "key to a chart", "diagram"],
)
def test_printed_boxes_give_their_ticks(boxes, text):
    assert " ".join(shown(boxes + " " + line("(Yes) Tj 50 0 Td (No) Tj", 63)).text.split()) == text


@pytest.mark.parametrize("name", ["Symbol", "BAAAAA+OpenSymbol"])
def test_a_greek_letter_that_is_stored_as_a_latin_one(name):
    mapping = stream("1 begincodespacerange <00> <FF> endcodespacerange 1 beginbfchar <6D> <006D> endbfchar")
    font = f"/S<</Type/Font/Subtype/Type1/BaseFont/{name}/ToUnicode 5 0 R>>"
    assert shown(line("(Dose 5 ) Tj /S 10 Tf (m) Tj /F 10 Tf (g) Tj"), mapping, fonts=font).text == "Dose 5 μg"


def test_a_stamp_gives_the_words_of_its_drawing():
    look = form(line("(VOID) Tj", 5, 5, 20), f"/Resources<</Font<</F{HELVETICA}>>>>").replace("600 800", "70 30")
    record = shown(WHOLE_FEE, look, page="/Annots[<</Subtype/Stamp/Rect[300 300 370 330]/AP<</N 5 0 R>>>>]")
    assert record.text == "The fee is not refundable\n\nVOID"


def tagged(content, *elements, roles=""):
    numbers = " ".join(f"{6 + index} 0 R" for index in range(len(elements)))
    return shown(
        content,
        f"<</Type/StructTreeRoot/K[{numbers}]/ParentTree<</Nums[0[{numbers}]]>>/RoleMap<<{roles}>>>>",
        *(f"<</P 5 0 R/Pg 3 0 R/K {index}{entries}>>" for index, entries in enumerate(elements)),
        catalog="/MarkInfo<</Marked true>>/StructTreeRoot 5 0 R",
        page="/StructParents 0",
    )


def test_artifacts_are_running_text_and_a_chain_of_roles_is_followed():
    content = (
        f"/Artifact<</Type/Pagination/Subtype/Watermark>>BDC {line('(DRAFT) Tj', 60, 660, 70)} EMC "
        f"/P<</MCID 0>>BDC {line('(Terms) Tj')} EMC /P<</MCID 1>>BDC {line('(Boats pay by the night.) Tj', y=670)} EMC "
        f"/Artifact BMC {line('(Careless tagging.) Tj', y=400)} {line('(Harbour Board) Tj', y=30)} EMC"
    )
    record = tagged(content, "/S/Part1", "/S/Loop", roles="/Part1/Head/Head/H1/Loop/Round/Round/Loop")
    assert {record.text[block.start : block.end]: block.kind for block in record.blocks} == {
        "DRAFT": "running",
        "Terms": "heading",
        "Boats pay by the night.": "paragraph",
        "Careless tagging.": "paragraph",
        "Harbour Board": "running",
    }


def test_a_drawing_stands_for_its_actual_text():
    words, logo = line("(Made by) Tj 75 0 Td (in Oban) Tj"), "92 699 m 120 699 l 106 709 l f"
    assert shown(f"{words} /Span<</ActualText(Acme)>>BDC {logo} EMC").text == "Made by Acme in Oban"
    assert (
        tagged(f"{words} /Figure<</MCID 0>>BDC {logo} EMC", "/S/Figure/ActualText(Acme)").text == "Made by Acme in Oban"
    )


def clusters(*parts):
    """Each is a text with the number of its glyphs, drawn from the left as Chromium draws them. None is a space."""
    content, x = "", 100
    for text, count in (part or ("", 1) for part in parts):
        glyphs = "".join(f"1 0 0 1 {x + 10 * at} 700 Tm <{66 + at:04x}> Tj " for at in range(count) if text)
        content, x = content + f"/Span<</ActualText<FEFF{text.encode('utf-16-be').hex()}>>>BDC {glyphs}EMC ", x + 4
        x += 10 * count - 4 if text else 0
    font = composite_font(to_unicode="").replace("/Made", "/Helvetica")
    return shown(f"BT /C 10 Tf {content}ET", fonts=f"/C{font}")


@pytest.mark.parametrize(
    ("parts", "text"),
    [
        ([("م", 1), ("لا", 1), ("س", 1), None, ("ي", 2), ("ف", 2)], "في سلام"),
        ([("कि", 2), ("ता", 2), ("ब", 1), None, ("स्थि", 3), ("ति", 2)], "किताब स्थिति"),
        ([("ห้", 2), ("อ", 1), ("ง", 1), ("น้ำ", 3)], "ห้องน้ำ"),
    ],
)
def test_clusters_of_glyphs_give_their_letters_once_and_in_order(parts, text):
    record = clusters(*parts)
    assert (record.status, record.text) == ("ok", text)


def test_indic_words_with_letters_of_another_script_are_garbled():
    assert clusters(*[("कि", 1), ("ў", 1), None] * 12).error.code == "garbled"


def test_words_that_only_the_spacing_of_letters_parts_are_not_fused():
    words = "(print the lines as the) Tj 2.8 Tc (ya) Tj 0 Tc [280 (re read in the yard)] TJ"
    assert shown(line(words)).text == "print the lines as they are read in the yard"


def test_cyrillic_in_the_places_of_accented_letters_is_garbled():
    words = "Съешь же ещё этих мягких французских булок да выпей чаю ".encode("cp1251").decode("latin-1")
    assert shown(line(f"({words}) Tj 0 -12 Td " * 3)).error.code == "garbled"
    assert shown(line("(Þær hlýddu á ræðu um öryggi báta í höfninni) Tj 0 -12 Td " * 3)).status == "ok"


def with_wrong_ligatures(ocr):
    """Times has the glyphs, and the file's map calls them "!" and "#"."""
    font = "/T<</Type/Font/Subtype/Type1/BaseFont/Times-Roman/Encoding<</Differences[1/fi/fl]>>/ToUnicode 5 0 R>>"
    mapping = stream(
        "1 begincodespacerange <00> <FF> endcodespacerange 2 beginbfchar <01> <0021> <02> <0022> endbfchar"
    )
    words = "/T 12 Tf (The \\001rst dif\\001culty was the \\002oating of\\001ce! Ask a!b or C#) Tj"
    return shown(line(words), mapping, fonts=font, ocr=ocr)


def test_wrong_ligatures_are_mended_or_else_reported(tesseract):
    record = with_wrong_ligatures("auto")
    assert (record.status, record.text) == ("ok", "The first difficulty was the floating office! Ask a!b or C#")
    assert with_wrong_ligatures("never").error.code == "garbled"


@pytest.mark.parametrize(
    ("layer", "is_shown"),
    [
        ("5 0 R", False),
        ("6 0 R", True),
        ("<</Type/OCMD/OCGs[5 0 R 6 0 R]>>", True),
        ("<</Type/OCMD/OCGs[5 0 R 6 0 R]/P/AllOn>>", False),
        ("<</Type/OCMD/OCGs 5 0 R/P/AllOff>>", True),
    ],
)
def test_an_annotation_in_a_layer_that_is_off_is_hidden(layer, is_shown):
    record = shown(
        WHOLE_FEE,
        "<</Type/OCG/Name(notes)>>",
        "<</Type/OCG/Name(plan)>>",
        catalog="/OCProperties<</OCGs[5 0 R 6 0 R]/D<</OFF[5 0 R]>>>>",
        page=f"/Annots[<</Subtype/FreeText/Rect[50 500 150 520]/Contents(Ask Jo)/OC {layer}>>]",
    )
    assert ("Ask Jo" in record.text, record.hidden) == (is_shown, None if is_shown else "Ask Jo")


@pytest.mark.parametrize("mirror", ["-1 0 0 1 600 0", "1 0 0 -1 0 800"])
def test_a_mirrored_page_keeps_the_order_of_its_lines(mirror):
    content = line("(The fee is not refundable) Tj 0 -12 Td (and it is due in May) Tj", y=500)
    assert shown(f"{mirror} cm {content}").text == "The fee is not refundable and it is due in May"


@pytest.mark.parametrize(("style", "label"), [("/S/r/St 4", "iv"), ("/S/D", None)])
def test_the_stated_language_and_the_label_of_a_page(style, label):
    record = shown(line("(Oslo 2020) Tj"), catalog=f"/Lang(nb-NO)/PageLabels<</Nums[0<<{style}>>]>>")
    assert (record.language, record.segments[0].name) == ("nb", label)


@pytest.mark.parametrize(
    ("mapping", "words"),
    [("/ToUnicode 5 0 R", r"\001rst \002oor"), ("", r"\003rst \004oor"), ("", r"Wrst #oor")],
    ids=["mapped to nothing", "named by their parts", "in the places of letters"],
)
def test_ligatures_are_known_by_the_names_of_their_glyphs(mapping, words):
    encoding = "/Encoding<</Differences[1/fi/fl/f_i/f_l 35/f_l 87/f_i]>>"
    font = f"/T<</Type/Font/Subtype/Type1/BaseFont/Times-Roman{encoding}{mapping}/FirstChar 1/Widths[{'500 ' * 126}]>>"
    pairs = stream("1 begincodespacerange <00> <FF> endcodespacerange 2 beginbfchar <01> <0000> <02> <0000> endbfchar")
    record = shown(line(f"/T 12 Tf (Take the stairs to the {words} and wait there) Tj"), pairs, fonts=font)
    assert (record.status, record.text) == ("ok", "Take the stairs to the first floor and wait there")


def test_a_few_letters_in_a_font_without_a_map_are_reported():
    font = composite_font(to_unicode="").replace("/Made", "/Helvetica")
    prose = "(The fee is due on the first day of each month) Tj 0 -12 Td " * 9
    record = shown(line(f"{prose} /C 10 Tf <003700520057> Tj"), fonts=f"/C{font}", ocr="auto")
    assert (record.error.code, record.text[-9:].split()) == ("garbled", ["month", "\ufffd" * 3])


def test_the_accent_of_a_capital_finds_its_letter():
    words = r"(We met ) Tj 1 0 0 1 88 702.5 Tm (\302) Tj 1 0 0 1 86.2 700 Tm (Etienne at the station) Tj"
    font = "/T<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>"
    assert shown(line(f"/T 10 Tf {words}"), fonts=font).text == "We met Étienne at the station"


def test_sideways_text_that_follows_upright_text_keeps_its_first_word():
    content = line("(Guideline 7) Tj", y=780) + line("0 1 -1 0 97 65 Tm (Topic of the day) Tj")
    assert sorted(shown(content).text.split()) == ["7", "Guideline", "Topic", "day", "of", "the"]


def test_notes_outside_the_trimmed_page_are_running_text():
    content = line("(Check the fold before printing) Tj", x=5, y=400, size=5) + line("(Harbour news) Tj", x=150)
    assert shown(content, page="/TrimBox[100 50 550 750]").markdown().strip() == "Harbour news"
    assert "fold" in shown(content, page="/TrimBox[100 0 600 800]").markdown()


def test_a_drawn_bullet_starts_an_item_and_a_dot_between_words_does_not():
    content = "".join(
        f"50 {y + 2} 3 3 re f {line(f'({word}) Tj', 60, y)}" for y, word in ((700, "Oars"), (686, "Rope"))
    )
    content += f"74 602 3 3 re f {line('(Oban) Tj 35 0 Td (Wick) Tj', 45, 600)}"
    assert shown(content).markdown().strip() == "- Oars\n- Rope\n\nOban Wick"


def test_a_sign_of_tex_is_known_by_its_name_though_its_map_is_wrong():
    font = "/T<</Type/Font/Subtype/Type1/BaseFont/CMSY10/Encoding<</Differences[20/plusminus]>>/ToUnicode 5 0 R>>"
    mapping = stream("begincmap 1 beginbfchar <14> <0066> endbfchar endcmap")
    assert shown(line(r"(a ) Tj /T 10 Tf (\024) Tj /F 10 Tf ( b) Tj"), mapping, fonts=font).text == "a ± b"
