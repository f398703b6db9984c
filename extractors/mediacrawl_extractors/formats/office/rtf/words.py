"""The control words that bear on the text, by what they do."""

from mediacrawl_extractors.formats.office.inline import DOUBLY_STRUCK, EMPHASIS, HIDDEN, STRONG, STRUCK

CHARACTERS = {
    b"tab": "\t", b"line": "\n", b"column": "\n", b"emdash": "—", b"endash": "–", b"bullet": "•",
    b"emspace": " ", b"enspace": " ", b"qmspace": " ", b"lquote": "‘", b"rquote": "’", b"ldblquote": "“",
    b"rdblquote": "”", b"zwj": "\u200d", b"zwnj": "\u200c", b"pmartabqr": "\t", b"pmartabqc": "\t",
    b"\\~": "\xa0", b"\\_": "-", b"\\\t": "\t",
}  # fmt: skip
# These may follow a Unicode character, for the programs that cannot show it.
STAND_INS = frozenset(word for word, text in CHARACTERS.items() if text not in "\t\n")
CODE_PAGES = {b"mac": 10000, b"pc": 437, b"pca": 850}
# The headers and footers of first and left pages are shown only if the document has this control word.
SHOWN_BY = {b"f": b"\\titlepg", b"l": b"\\facingp"}
MARGINS = {
    **dict.fromkeys((b"header", b"headerl", b"headerr", b"headerf"), "Header"),
    **dict.fromkeys((b"footer", b"footerl", b"footerr", b"footerf"), "Footer"),
}
PROPERTIES = frozenset(b"title subject author manager company operator category keywords comment doccomm".split())
TIMES = frozenset((b"creatim", b"revtim", b"printim"))
# Groups without text, and the copies that are there for older programs.
SKIPPED = frozenset(
    b"listtable listoverridetable revtbl filetbl nonshppict shprslt nonesttables mmathPict mmathPr "
    b"xe tc tcn txe rxe pntxta pntxtb ftnsep ftnsepc ftncn aftnsep aftnsepc aftncn template objclass objname "
    b"bkmkstart bkmkend datafield generator".split()
)
# Any other group that is marked as optional is skipped.
ENTERED = frozenset(b"fldinst shpinst shppict picprop do ud".split())
SHIFTS = {b"super": 1, b"sub": -1, b"nosupersub": 0}
SWITCHES = {b"b": STRONG, b"i": EMPHASIS, b"strike": STRUCK, b"striked": DOUBLY_STRUCK, b"v": HIDDEN}
# The shading or outline of words, and the shading of a paragraph. White text is visible against these.
BACKINGS = frozenset(b"cb chcbpat chshdng highlight outl shad embo impr".split())
SHADINGS = frozenset((b"cbpat", b"shading"))
SETTINGS = {
    *b"u f af rtlch ltrch li plain pard intbl itap s outlinelevel ilvl up dn deleted uc bin deff ansicpg".split(),
    b"dropcapt", b"cf", *CODE_PAGES, *SHIFTS, *BACKINGS, *SHADINGS,
}  # fmt: skip
BREAKS = {b"par", b"sect", b"page", b"\\\n", b"\\\r", b"cell", b"row", b"nestcell", b"nestrow"}
DESTINATIONS = {
    *b"field formfield fldrslt chftn footnote atnauthor annotation shptxt dptxbxtext sp listtext pntext upr".split(),
    *b"fonttbl colortbl stylesheet objdata info nesttableprops".split(),
    *b"shp pict result objlink objautlink pn".split(), *MARGINS, *TIMES, *PROPERTIES,
}  # fmt: skip
# The elements of Office Math. Each is spelled as in XML, after an "m".
MATH = frozenset(
    b"m" + name
    for name in b"oMath oMathPara oMathParaPr jc f fPr type num den rad radPr degHide deg e sSub sSup sSubSup sPre sub "
    b"sup nary naryPr chr subHide supHide limLoc grow d dPr begChr endChr sepChr shp func fName limLow limUpp lim acc "
    b"accPr bar barPr pos groupChr groupChrPr m mPr mr eqArr eqArrPr phant phantPr show boxPr borderBoxPr "
    b"sSubSupPr".split()
)
