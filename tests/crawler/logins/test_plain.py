from selectolax.lexbor import LexborHTMLParser

from mediacrawl.logins.plain import _values


def test_a_form_sends_what_a_browser_would():
    form = LexborHTMLParser("""<form><input type=hidden name=token value=1><textarea name=state hidden>x</textarea>
        <select name=realm><option>staff</select><input name=off disabled><input type=checkbox name=keep>""")
    assert list(_values(form.css_first("form"), {})) == [("token", "1"), ("state", "x"), ("realm", "staff")]
