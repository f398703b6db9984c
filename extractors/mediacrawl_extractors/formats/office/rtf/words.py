"""The control words that bear on the text, by what they do."""

CHARACTERS = {
    b"tab": "\t", b"line": "\n", b"column": "\n", b"emdash": "—", b"endash": "–", b"bullet": "•",
    b"emspace": " ", b"enspace": " ", b"qmspace": " ", b"lquote": "‘", b"rquote": "’", b"ldblquote": "“",
    b"rdblquote": "”", b"zwj": "\u200d", b"zwnj": "\u200c", b"pmartabqr": "\t", b"pmartabqc": "\t",
    b"\\~": "\xa0", b"\\_": "-", b"\\\t": "\t",
}  # fmt: skip
CODE_PAGES = {b"mac": 10000, b"pc": 437, b"pca": 850}
MARGINS = {
    **dict.fromkeys((b"header", b"headerl", b"headerr", b"headerf"), "Header"),
    **dict.fromkeys((b"footer", b"footerl", b"footerr", b"footerf"), "Footer"),
}
PROPERTIES = frozenset(b"title subject author manager company operator category keywords comment doccomm".split())
TIMES = frozenset((b"creatim", b"revtim", b"printim"))
# Groups without text, and the copies that are there for older programs.
SKIPPED = frozenset(
    b"colortbl listtable listoverridetable revtbl filetbl pict nonshppict shprslt nonesttables mmathPict mmathPr "
    b"xe tc tcn txe rxe pn pntxta pntxtb ftnsep ftnsepc ftncn aftnsep aftnsepc aftncn template objclass objname "
    b"bkmkstart bkmkend datafield mdPr mfPr mnaryPr mradPr maccPr mbarPr mmPr mgroupChrPr moMathParaPr".split()
)
# Any other group that is marked as optional is skipped.
ENTERED = frozenset(b"fldinst shpinst shppict do nesttableprops ud moMath moMathPara".split())
SETTINGS = {*b"u f plain pard intbl itap s outlinelevel deleted uc bin deff ansicpg".split(), *CODE_PAGES}
BREAKS = {b"par", b"sect", b"page", b"\\\n", b"\\\r", b"cell", b"row", b"nestcell", b"nestrow"}
DESTINATIONS = {
    *b"field formfield fldrslt chftn footnote atnauthor annotation shptxt dptxbxtext sp listtext pntext upr".split(),
    *(b"fonttbl", b"stylesheet", b"objdata", b"info", *MARGINS, *TIMES, *PROPERTIES),
}
