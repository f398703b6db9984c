"""Cards, tabs, dialogs and pagers that post back."""

from hypothesis import given, settings
from hypothesis import strategies as st

from mediacrawl.rendering.predictions import AddressPredictor
from tests.crawler.generated import audit
from tests.crawler.generated_apps import SHAPES, generate_apps
from tests.crawler.sites import Answer, page, shell, text, words


def test_all_that_lies_behind_presses_and_viewers_is_found(serve, browser):
    generated = generate_apps(1, dict.fromkeys(SHAPES, 2) | {"cards": 12, "rows": 4, "postback": 11})
    site = serve(generated.routes)
    records = site.crawl()
    assert [item for item, fate in audit(generated, site).items() if fate != "found"] == []
    assert {record.status for record in records.values()} == {"ok"}
    texts = " ".join(record.text or "" for record in records.values())
    assert all(texts.count(item.phrase) == 1 for item in generated.items if item.phrase)
    assert "This view belongs" not in texts
    assert "Zoom" not in texts


def test_what_may_not_be_pressed_makes_a_page_partial_and_changes_nothing(serve, browser):
    code = f"""app.innerHTML = `<p>{words(1)}</p><b role=tab onclick="fetch('/hours', {{method: 'POST'}})">Hours</b>
        <button onclick="document.cookie = 'language=eu'">Euskara</button><a href=/next>On</a>
        <form method=post><ul><li>a<li>b<li>c</ul><input type=radio name=answer>
        <button name=nextPage>Next</button></form>
        <form method=post>${{[1, 2, 3].map(n =>
            `<a href="javascript:document.forms[1].submit()">${{n}}</a>`)}}</form>`"""
    site = serve({"/": shell(code), "/next": page("Next")})
    error = site.crawl()["/"].error
    assert (error.code, "might change" in error.message) == ("needs_rendering", True)
    assert (len(site.asked("/")), site.asked("/hours"), site.asked("/next")[0].headers["Cookie"]) == (1, [], None)


def test_a_pager_of_buttons_needs_no_script(serve, browser):
    def listing(request):
        number = int(request.body.partition(b"=")[2] or 1)
        rows = "".join(f"<li>{words((number, n), 9)}" for n in range(3))
        pager = "".join(f"<button name=page value={n} {'disabled' * (n == number)}>{n}</button>" for n in (1, 2, 3))
        return Answer(f"<form method=post><ul>{rows}</ul><p>{pager}</form>".encode())

    assert words((3, 2), 9) in serve({"/": listing}).crawl()["/"].text


def test_a_file_that_is_looked_for_in_several_places_is_no_loss(serve, browser):
    code = """fetch('/guide/menu.md').then(r => r.ok ? r : fetch('/menu.md')).then(r => r.text())
        .then(t => app.innerHTML = `<p>${t}</p>`)"""
    assert serve({"/": shell(code), "/menu.md": text(words(1))}).crawl()["/"].status == "ok"


@settings(max_examples=60)
@given(
    st.lists(st.integers(1, 3000), min_size=4, max_size=8, unique=True),
    st.sampled_from(["/object/{id}", "/o{id}/{slug}/", "/show?no={id}&full=1", "/1{slug}"]),
)
def test_a_lesson_predicts_rightly_or_not_at_all(ids, form):
    names = [words(id, 2) for id in ids]
    clues = [{"src": f"/t/o{id}.jpg", "rank": str(n + 1), "text": names[n]} for n, id in enumerate(ids)]
    addresses = [form.format(id=id, slug=name.replace(" ", "-")) for id, name in zip(ids, names, strict=True)]
    lesson = AddressPredictor()
    for n in (0, 1, -1):
        lesson.note(clues[n], addresses[n])
    may_confuse = [ids[0], ids[1], ids[-1]] == [1, 2, len(ids)]
    for each, address in zip(clues, addresses, strict=True):
        assert lesson.predict(each) in ((address, None) if may_confuse else (address,))
    assert lesson.predict({"rank": "9"}) is None
