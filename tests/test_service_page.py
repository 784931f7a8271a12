"""The service's page, in a real browser against a real service."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from test_server import serving

KEY = "a-key-for-the-page"


@pytest.fixture(scope="module")
def address():
    with serving("--max-body", "20000", ASPECTRA_API_KEY=KEY) as (client, _):
        yield str(client.base_url)


@pytest.fixture
def opened(browser, address):
    """Not the `page` fixture, since the browser logs every refusal as an error."""
    with browser.new_context() as context:
        page = context.new_page()
        page.goto(address)
        yield page


@pytest.fixture
def unlocked(opened):
    ask(opened)
    opened.fill("[name=key]", KEY)
    return opened


def ask(page, **fields):
    for name, value in fields.items():
        page.fill(f"[name={name}]", value)
    page.click("button")
    page.wait_for_selector("#result[aria-busy=false]", state="attached")
    return page.inner_text("#message")


def test_a_missing_or_wrong_key_gets_a_plain_message(opened):
    assert ask(opened) == "This service needs an API key. Enter it above."
    assert ask(opened, key="wrong") == ask(opened, key="wr😀ng") == "That API key is not right."
    assert ask(opened, key=f" {KEY} ") == "" and opened.is_visible("#result")


def test_sentences_requests_topics_and_language_are_shown(unlocked):
    text = "😍 <img src=x> Great pizza, but the service was slow. Please add a vegan menu."
    assert ask(unlocked, text=text, topics="service, parking") == ""
    assert unlocked.inner_text("#marked") == text and "service" in unlocked.locator("mark.negative").all_inner_texts()
    assert unlocked.inner_text("#sentences li:has(.request)").startswith("Please add a vegan menu.")
    assert unlocked.inner_text("#topics li:last-child") == "parkingnot found"
    assert unlocked.inner_text("#language") == "Language: English"
    results = Axe().run(unlocked)
    assert not results.violations_count, results.generate_report()
    ask(unlocked, text="Never again.")
    assert unlocked.inner_text("#sentences") == "Never again.negative"


def test_what_cannot_be_analysed_gets_a_plain_message(unlocked):
    assert ask(unlocked, text=" ") == "Type or paste a review first."
    assert ask(unlocked, text="Too long. " * 3000) == "That is more text than this service takes at once."
    assert ask(unlocked, topics=",".join(map(str, range(101)))) == "Give at most 100 topics; here are 101."
    assert not unlocked.is_visible("#result")


def test_it_is_busy_until_answered_and_a_late_answer_is_dropped(unlocked):
    held = []
    unlocked.route("**/analyze", lambda route: held.append(route), times=1)
    with unlocked.expect_request("**/analyze"):
        unlocked.click("button")
    assert unlocked.inner_text("button") == "Analysing…"
    with unlocked.expect_event("requestfailed"):
        ask(unlocked, text="A lovely view.")
    assert (unlocked.inner_text("#marked"), unlocked.inner_text("button")) == ("A lovely view.", "Analyse")
