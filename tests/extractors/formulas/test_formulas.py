import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree

from mediacrawl_extractors.formulas.mathml import from_mathml
from mediacrawl_extractors.formulas.omml import from_omml
from mediacrawl_extractors.model.views.escaping import is_safe_latex

X, N, ONE, TWO, PLUS = "<mi>x</mi>", "<mi>n</mi>", "<mn>1</mn>", "<mn>2</mn>", "<mo>+</mo>"
HALF = f"<mfrac>{ONE}{TWO}</mfrac>"


@pytest.mark.parametrize(
    ("markup", "text", "latex"),
    [
        (HALF, "1/2", r"\frac{1}{2}"),
        (TWO + HALF, "2 1/2", r"2\frac{1}{2}"),
        (HALF + X, "(1/2)x", r"\frac{1}{2}x"),
        (f"<mfrac><mrow>{X}{PLUS}{ONE}</mrow><mrow>{TWO}{N}</mrow></mfrac>", "(x+1)/(2n)", r"\frac{x+1}{2n}"),
        (f"<msup><mn>10</mn><mrow><mo>&minus;</mo>{TWO}</mrow></msup>", "10⁻²", "{10}^{-2}"),
        (f"<msup><mi>e</mi>{X}</msup>{N}", "e^x n", "e^{x}n"),
        (f"<msqrt>{X}{PLUS}{ONE}</msqrt>", "√(x+1)", r"\sqrt{x+1}"),
        (f"<mroot>{X}<mn>3</mn></mroot>", "∛x", r"\sqrt[3]{x}"),
        (
            f"<munderover><mo>∑</mo><mrow>{X}<mo>=</mo>{ONE}</mrow>{N}</munderover>{X}",
            "∑_(x=1)^n x",
            r"\sum_{x=1}^{n}x",
        ),
        ("<mi>sin</mi><mo>&ApplyFunction;</mo><mi>θ</mi>", "sin θ", r"\sin\theta"),
        (f"<mfenced>{X}{N}</mfenced>", "(x,n)", r"\left(x,n\right)"),
        (f"<mover>{X}<mo>¯</mo></mover>", "x\u0305", r"\overline{x}"),
        (f"{X}<mo>&lt;</mo>{N}", "x<n", "x< n"),
        ("<mmultiscripts><mi>C</mi><mprescripts/><none/><mn>14</mn></mmultiscripts>", "¹⁴C", "{}^{14}C"),
        (f"<m:msub><m:mi>a</m:mi>{TWO}</m:msub>", "a₂", "a_{2}"),
        (
            "<apply><times/><cn>5</cn><apply><plus/><ci>n</ci><cn>1</cn></apply></apply>",
            "5×(n+1)",
            r"5\times\left(n+1\right)",
        ),
        (
            f'<semantics>{HALF}<annotation encoding="TeX">{{\\displaystyle \\tfrac12}}</annotation></semantics>',
            "1/2",
            r"\tfrac12",
        ),
    ],
)
def test_mathml(markup, text, latex):
    assert from_mathml(f"<math>{markup}</math>") == (text, latex)
    assert is_safe_latex(latex)


def test_mathml_of_any_depth_keeps_its_text():
    assert "x" in from_mathml("<math>" + "<msqrt>" * 5000 + X).text


def run(text):
    return f"<r><t>{text}</t></r>"


@pytest.mark.parametrize(
    ("markup", "text", "latex"),
    [
        (f"{run(5)}<d><e>{run('n+1')}</e></d>", "5(n+1)", r"5\left(n+1\right)"),
        (f"<d><dPr><begChr val='['/><endChr val=''/></dPr><e>{run('a')}</e></d>", "[a", r"\left[a\right."),
        (f"<nary><sub>{run(0)}</sub><sup>{run(1)}</sup><e>{run('x+1')}</e></nary>", "∫_0^1 (x+1)", r"\int_{0}^{1}x+1"),
        (f"<rad><radPr><degHide/></radPr><deg>{run(3)}</deg><e>{run('2a')}</e></rad>", "√(2a)", r"\sqrt{2a}"),
        (f"<func><fName>{run('cos')}</fName><e>{run('𝑥')}</e></func>", "cos x", r"\cos x"),
        (f"{run('a')}<del>{run('b')}</del>", "a", "a"),
        (
            f"<m><mr><e>{run(1)}</e><e>{run(2)}</e></mr><mr><e>{run(3)}</e><e>{run(4)}</e></mr></m>",
            "1, 2; 3, 4",
            r"\begin{matrix} 1 & 2 \\ 3 & 4 \end{matrix}",
        ),
    ],
)
def test_office_math(markup, text, latex):
    assert from_omml(etree.fromstring(f"<oMath>{markup}</oMath>")) == (text, latex)


# Each expression as MathML, as Office Math, and its value.
NUMBERS = st.integers(1, 30).map(lambda number: (f"<mn>{number}</mn>", run(number), number))


def combined(inner):
    def sum_of(a, b):
        return f"<mrow>{a[0]}{PLUS}{b[0]}</mrow>", a[1] + run("+") + b[1], a[2] + b[2]

    def fraction(a, b):
        return f"<mfrac>{a[0]}{b[0]}</mfrac>", f"<f><num>{a[1]}</num><den>{b[1]}</den></f>", a[2] / b[2]

    def square(a):
        return f"<msup>{a[0]}{TWO}</msup>", f"<sSup><e>{a[1]}</e><sup>{run(2)}</sup></sSup>", a[2] ** 2

    return st.builds(sum_of, inner, inner) | st.builds(fraction, inner, inner) | st.builds(square, inner)


@settings(max_examples=150)
@given(st.recursive(NUMBERS, combined, max_leaves=6))
def test_the_line_has_the_value_of_the_equation(expression):
    mathml, omml, value = expression
    for formula in from_mathml(mathml), from_omml(etree.fromstring(f"<oMath>{omml}</oMath>")):
        assert eval(formula.text.replace("²", "**2")) == pytest.approx(value)
