"""The HTML report in a real browser."""

import csv
import gzip
import json
import random
import re
import shutil
import subprocess
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from itertools import pairwise
from threading import Thread

import pytest
from axe_playwright_python.sync_playwright import Axe
from conftest import ROOT
from reports import COSTLY, PROBLEMS, RISING, contents, named, stays

import aspectra
from aspectra.insights.page import PAGE_BYTES, packed_reviews
from benchmarks.made_results import record, saying, summary_of

LAPTOP, PHONE = {"width": 1366, "height": 768}, {"width": 390, "height": 844}
QUESTIONS = ("How was your room?", "How was the rest of the hotel?")
HOSTILE = '</script><img src=x onerror="document.title=1"><!-- reviews --> {{ 7 * 7 }}'

# Follows every link of every view, and gives [address, the count that was shown, the list's heading, its length].
CRAWL = """() => {
  const follow = (href) => {
    const link = document.body.appendChild(Object.assign(document.createElement("a"), { href }));
    link.click();
    link.remove();
  };
  const [views, counts] = [new Set(["#summary"]), new Set()];
  for (const view of views) {
    follow(view);
    const shown = document.querySelector("main > :not([hidden])");
    for (const link of shown.querySelectorAll('a[href^="#view=figures"]')) views.add(link.getAttribute("href"));
    for (const count of shown.querySelectorAll("data")) {
      if (count.textContent !== "0") counts.add(`${count.closest("a").getAttribute("href")} ${count.textContent}`);
    }
  }
  return [...counts].map((entry) => {
    const [href, count] = entry.split(" ");
    follow(href);
    const more = document.getElementById("more");
    while (!more.hidden) more.click();
    return [href, count, document.getElementById("found").textContent, document.querySelectorAll("#items > li").length];
  });
}"""


def saved(folder, records, **options):
    with summary_of(records, **options) as summary:
        summary.save(folder / "report.html")
    return folder / "report.html"


@pytest.fixture(scope="module")
def hotel(tmp_path_factory):
    return saved(tmp_path_factory.mktemp("hotel"), stays(360), by="branch")


def visit(page, path, address="", size=LAPTOP):
    page.set_viewport_size(size)
    page.goto(path.as_uri() + address)
    page.wait_for_selector("body[data-ready]")


def found(page):
    return int(page.inner_text("#found").split()[0].replace(",", ""))


def search(page, words):
    page.fill("[name=search]", words)
    page.wait_for_function("words => new URLSearchParams(location.hash).get('search') === words", arg=words)
    return found(page)


def assert_every_count_opens_its_list(page, path, fewest):
    visit(page, path)
    lists = page.evaluate(CRAWL)
    assert len(lists) >= fewest
    assert [one for one in lists if not one[1] == one[2].split()[0] == f"{one[3]:,}"] == []


def test_every_count_of_the_demo_opens_that_many_reviews(page, tmp_path):
    with aspectra.summarize(ROOT / "examples" / "hotel_reviews.csv", by="branch", topics=["noise"]) as summary:
        summary.save(tmp_path / "demo.html")
    assert_every_count_opens_its_list(page, tmp_path / "demo.html", 100)


@pytest.mark.parametrize(
    ("records", "options"),
    [
        (stays(72, ("title", "review")), {}),
        (stays(72, QUESTIONS), {"since": "2026-10-01"}),
        (stays(72, QUESTIONS, people=30), {"id": "user"}),
    ],
    ids=["title and body", "survey", "respondents who come back"],
)
def test_every_count_opens_that_many_reviews(page, tmp_path, records, options):
    assert_every_count_opens_its_list(page, saved(tmp_path, records, by="branch", **options), 100)


def test_a_list_from_a_sample_says_so_and_is_never_empty(page, tmp_path, monkeypatch):
    monkeypatch.setattr(packed_reviews, "MOST_UNPACKED", 25_000)
    watched = [record(text=f"Sparks flew {n}", topics=[("safety", "negative")]) for n in range(12)]
    visit(
        page,
        saved(tmp_path, [*stays(300), *({"row": 400 + n} | one for n, one in enumerate(watched))], watch=["safety"]),
    )
    lists = page.evaluate(CRAWL)
    assert 0 < sum(heading.startswith("A sample") for _, _, heading, _ in lists) < len(lists)
    for _, count, heading, length in lists:
        assert length and heading.rsplit(" ", 1)[0] == (
            count if f"{length:,}" == count else f"A sample: {length} of {count}"
        )
    page.get_by_role("link", name="Search").click()
    assert search(page, "sparks") == 12 and page.inner_text("#found") == "12 reviews in the sample"


def test_a_page_of_more_reviews_than_fit_can_be_mailed_and_counts_them_all(page, tmp_path):
    dice = random.Random(0)
    records = (
        record(("wifi", "positive" if n % 3 else "negative"), text=f"wifi {dice.randbytes(400).hex()}")
        for n in range(24_000)
    )
    path = saved(tmp_path, records)
    assert PAGE_BYTES * 0.95 < path.stat().st_size < 10_000_000
    visit(page, path)
    page.locator('a[href*="about=-1"][href*="of=8000"]').first.evaluate("link => link.click()")
    assert re.fullmatch(r"A sample: [\d,]+ of 8,000 reviews", page.inner_text("#found"))
    assert 0 < page.locator("#items > li").count() <= 100
    page.get_by_role("link", name="Search").click()
    assert 10_000 < search(page, "wifi") < 24_000


def test_the_reviews_stop_at_the_room_that_they_have():
    dice = random.Random(0)
    with summary_of(record(text=dice.randbytes(500).hex()) for _ in range(1000)) as summary:
        packed = packed_reviews.pack_reviews(summary, 200_000)
    assert 200_000 < len(packed) < 300_000
    assert 0 < len(json.loads(gzip.decompress(packed))["writers"]) < 1000


@pytest.mark.parametrize("size", [LAPTOP, PHONE], ids=["laptop", "phone"])
def test_the_first_screen_says_what_to_fix_and_what_changed(page, hotel, size):
    visit(page, hotel, size=size)
    for selector in (
        ".title",
        ".start",
        ".short",
        ".problem .ranked li",
        ".strength .ranked li",
        ".request .ranked li",
    ):
        box = page.locator(selector).first.bounding_box()
        assert box["y"] + box["height"] <= size["height"], selector
    assert f"“{named(RISING)}” is new since October 2026" in page.inner_text(".short")
    assert "stars" in page.inner_text(".start") and "in stars" in page.inner_text(".scatter")
    assert page.requested == [hotel.as_uri()]


def test_the_overview_needs_no_script(browser, hotel):
    with browser.new_context(java_script_enabled=False) as context:
        page = context.new_page()
        page.goto(hotel.as_uri())
        assert named(PROBLEMS[0]) in page.inner_text("#overview .problem")


@pytest.fixture(params=["file", "server"])
def hotel_address(request, hotel):
    if request.param == "file":
        yield hotel.as_uri()
        return
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=hotel.parent)) as server:
        Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}/{hotel.name}"
        server.shutdown()


def test_back_forward_and_reload_keep_the_view_and_the_focus(page, hotel_address):
    page.goto(hotel_address)
    page.wait_for_selector("body[data-ready]")
    cell = page.locator(".matrix tr", has_text=named(COSTLY)).locator("a:has(.worse)")
    count = int(cell.locator("data").inner_text())
    cell.scroll_into_view_if_needed()
    top = page.evaluate("scrollY")
    cell.click()
    for step in (lambda: None, page.reload, lambda: (page.go_back(), page.go_forward())):
        step()
        page.wait_for_selector("#items li")
        assert found(page) == count and page.inner_text("h1:visible") == named(COSTLY)
        assert page.locator(".chip").all_inner_texts() == ["branch: York"]
    page.go_back()
    assert cell.evaluate("cell => cell === document.activeElement") and page.evaluate("scrollY") == top > 0


def test_a_pasted_address_opens_its_view_and_a_wrong_one_does_no_harm(page, hotel):
    visit(page, hotel, "#view=list&rating=1")
    assert page.locator(".chip").all_inner_texts() == ["Rating: 1"]
    page.goto(f"{hotel.as_uri()}#view=list&about=9999&group=x&since=soon&feeling=mixed&search=(")
    assert page.locator(".chip").all_inner_texts() == ["Search: ("] and found(page) == 0
    page.goto(f"{hotel.as_uri()}#view=figures&question=7")
    assert page.is_visible("#overview")


def test_filters_combine_show_as_chips_and_clear(page, hotel):
    visit(page, hotel, "#view=list")
    page.click("#toggle")
    assert sorted(page.locator("[name=group] option").all_inner_texts()) == ["Any", "Leeds", "London", "York"]
    counts = [found(page)]
    for name, label in {"group": "London", "language": "English", "rating": "4", "period": "2026-03"}.items():
        page.select_option(f"[name={name}]", label=label)
        counts.append(found(page))
    wanted = [
        one
        for one in stays(360)
        if one["fields"]["branch"].lower().startswith("london") and one["fields"]["date"].startswith("2026-03")
        if (one["language"], one["fields"]["rating"]) == ("en", 4)
    ]
    assert counts[-1] == len(wanted) and all(more > fewer for more, fewer in pairwise(counts))
    page.get_by_role("button", name="Remove Month: 2026-03").click()
    assert found(page) == counts[-2] and page.locator(".chip").count() == 3
    page.get_by_role("button", name="Clear filters").click()
    assert found(page) == 360 and page.locator(".chip").count() == 0


def test_a_change_opens_the_reviews_since_it_began(page, hotel):
    visit(page, hotel)
    page.locator(".changes li", has_text=named(RISING)).first.locator(".badge").click()
    assert found(page) == sum(RISING in one["text"] and one["fields"]["date"] >= "2026-10" for one in stays(360))


def test_the_keyboard_alone_reaches_a_list_and_comes_back(page, hotel):
    def tab_to(selector):
        for _ in range(40):
            page.keyboard.press("Tab")
            if page.evaluate("selector => document.activeElement.matches(selector)", selector):
                return page.locator(":focus").inner_text()
        pytest.fail(f"Tab never reached {selector}")

    visit(page, hotel)
    name = tab_to(".ranked .name")
    page.keyboard.press("Enter")
    assert page.locator(":focus").inner_text() == name and page.title().startswith(name)
    tab_to(".bars a")
    page.keyboard.press("Enter")
    assert page.locator(":focus").get_attribute("id") == "found"
    tab_to(".chip")
    page.keyboard.press("Enter")
    tab_to("#more")
    page.keyboard.press("Enter")
    assert page.locator("#items li").nth(20).evaluate("item => item === document.activeElement")
    for _ in range(3):
        page.go_back()
    assert page.is_visible("#overview") and page.locator(":focus").inner_text() == name


def test_search_ignores_case_and_apostrophes_and_takes_phrases(page, tmp_path):
    texts = [
        "It doesn't ring.",
        "It DOESN’T ring.",
        "It doesn&#39;t.",
        "Sound  quality is fine.",
        "Quality sound, happy.",
    ]
    visit(page, saved(tmp_path, [record(text=text) for text in texts]), "#view=list")
    assert [search(page, words) for words in ("doesn't", "doesn’t", "sound quality", "app")] == [3, 3, 2, 0]
    assert [search(page, words) for words in ('"sound quality"', "“sound quality” FINE")] == [1, 1]
    assert page.locator("mark.found").all_text_contents() == ["Sound  quality", "fine"]
    page.go_back()
    assert found(page) == 5


def test_just_the_evidence_is_marked_and_unfolds_to_the_whole_review(page, tmp_path):
    filler = "We came by train 😀 &amp; walked<br>up the hill. " * 6
    records = [saying(PROBLEMS[1], PROBLEMS[0]) for _ in range(6)]
    for n, one in enumerate(records):
        one["text"] = f"{filler}{one['text']} Room {n}."
        for span in (*one["clauses"], *one["aspects"], *one["sentences"]):
            span.update(start=span["start"] + len(filler), end=span["end"] + len(filler))
    visit(page, saved(tmp_path, records))
    page.locator(".ranked").get_by_role("link", name=named(PROBLEMS[0])).click()
    first = page.locator("#items li").first
    assert first.locator("blockquote").inner_text() == f"{PROBLEMS[0]}."
    first.get_by_role("button", name="Whole review").click()
    assert first.inner_text().startswith("We came by train 😀 & walked\n")
    assert first.locator("mark").all_inner_texts() == [PROBLEMS[0]]


def test_a_saved_list_keeps_text_as_text(page, tmp_path):
    texts = ['=HYPERLINK("x") bed', "+1 for the bed,\nnaïve", "The bed: call 07700 900123", "No match"]
    visit(page, saved(tmp_path, [record(text=text) for text in texts]), "#view=list&search=bed")
    with page.expect_download() as download:
        page.get_by_role("button", name="Save as CSV").click()
    with download.value.path().open(encoding="utf-8-sig", newline="") as file:
        rows = [(row["row"], row["text"]) for row in csv.DictReader(file)]
    assert rows == [("1", f"'{texts[0]}"), ("2", f"'{texts[1]}"), ("3", "The bed: call ••••••••••••")]


def test_users_text_stays_text_in_every_view(page, tmp_path):
    records = [saying(f"The {HOSTILE}", shop=HOSTILE, column=column) for column in (f"Why {HOSTILE}?", "And?") * 8]
    records = [
        {"row": n // 2 + 1} | one | {"fields": one["fields"] | {"user": n // 2}} for n, one in enumerate(records)
    ]
    path = saved(tmp_path, records, by="shop", title=HOSTILE)
    assert_every_count_opens_its_list(page, path, 5)
    assert page.title().endswith(HOSTILE) and "{{ 7 * 7 }}" in page.inner_text("#items")
    assert "<img" not in contents(path).split('{"writers"')[0] and page.locator("img").count() == 0


def test_no_results_make_an_empty_page(page, tmp_path):
    visit(page, saved(tmp_path, []))
    assert "0 reviews were analysed" in page.inner_text("#overview")


@pytest.mark.parametrize("size", [LAPTOP, PHONE], ids=["laptop", "phone"])
def test_every_kind_of_view_is_accessible_and_fits(page, hotel, size):
    for link in ("nav a", ".ranked .name", ".themes a[href*=complaint]", "nav a[href*=list]"):
        visit(page, hotel, size=size)
        page.locator(link).first.click()
        if page.is_visible("#toggle"):
            page.click("#toggle")
        results = Axe().run(page)
        assert not results.violations_count, results.generate_report()
        assert page.evaluate("document.documentElement.scrollWidth") <= size["width"]
        sizes = "all => all.filter(one => one.checkVisibility()).map(one => parseFloat(getComputedStyle(one).fontSize))"
        assert min(page.eval_on_selector_all("main *", sizes)) >= 11


def test_a_phone_keeps_the_row_names_of_the_group_table(page, tmp_path):
    visit(page, saved(tmp_path, stays(120), by="date"), "#groups", PHONE)
    assert page.eval_on_selector(".scroll", "table => (table.scrollLeft = 9999, table.scrollLeft)") > 0
    assert page.locator(".matrix .name").first.bounding_box()["x"] >= 0


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs pdftotext, from Poppler")
def test_print_is_complete_and_on_the_page(page, tmp_path):
    long = "The corridor echoed, " + "very " * 50 + "loudly"
    extra = [saying("The corridor echoed") | {"text": f"{long}. Room {n} too."} for n in range(9)]
    for one in extra:
        one["sentences"][0]["end"] = len(long) + 1
    extra += [record((f"gadget {n}", "negative")) for n in range(20)]
    records = [*stays(120), *({"row": 200 + n} | one | {"fields": {"user": f"x{n}"}} for n, one in enumerate(extra))]
    with summary_of(records, by="date") as summary:
        summary.save(tmp_path / "report.html")
    visit(page, tmp_path / "report.html")
    page.pdf(path=tmp_path / "report.pdf", format="A4")
    printed = " ".join(subprocess.check_output(["pdftotext", "-raw", tmp_path / "report.pdf", "-"], text=True).split())
    assert long in printed and all(theme.name in printed for theme in summary.overview.themes)
    assert page.locator("details[open]").count() == 0
    page.emulate_media(media="print")
    page.set_viewport_size({"width": 703, "height": 1000})  # A4 within its margins
    assert page.evaluate("document.documentElement.scrollWidth") <= 703


def test_opinion_words_are_shown_without_their_markup():
    made = record(("mic", "negative"), text="The mic won&#39;t listen")
    made["aspects"][0]["opinions"] = [{"text": "won&#39;t listen", "start": 8, "end": 24}]
    with summary_of([made]) as summary:
        assert summary.overview.themes[0].opinions["negative"][0].words == "won't listen"
