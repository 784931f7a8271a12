"""What no form of a report may give away. The people here are made up."""

import pytest
from reports import contents

from benchmarks.made_results import record, saying, summary_of

FORMS = ("html", "json", "xlsx", "csv", "md", "txt")


def every_form(folder, records, **options):
    with summary_of(records, **options) as summary:
        for form in FORMS:
            summary.save(folder / f"report.{form}")
    return {form: contents(folder / f"report.{form}").lower() for form in FORMS}


def test_addresses_and_numbers_are_masked_and_other_columns_left_out(tmp_path):
    said = ["Mail zebedee@example.com bounced", "Card 4111 1111 1111 1111 was refused", "Call 07700 900123 failed"]
    records = [saying(text, shop="ann@example.com", phone="hidden-column") for text in said for _ in range(6)]
    records += [record(("zebedee", "negative"), text="Ask zebedee@example.com why")] * 6
    reports = every_form(tmp_path, records, by="shop")
    assert "was refused" in reports["html"] and "was refused" in reports["xlsx"]
    for form, text in reports.items():
        for private in ("zebedee", "@example", "4111", "07700", "900123", "hidden-column", "/private"):
            assert private not in text or (form, private) == ("csv", "/private"), form  # its rows name their files


@pytest.mark.parametrize("writers", [1, 4])
def test_without_quotes_nothing_comes_from_fewer_than_five_reviews(tmp_path, writers):
    common = [saying("The parking was dear", ward="East") for _ in range(30)]
    rare = [saying("Nurse Zebedee Quill was horrible", ward="Oberon") for _ in range(writers)]
    watched = [record(text="Sparks from Titania", topics=[("safety", "negative")], ward="East")] * writers
    reports = every_form(tmp_path, common + rare + watched, by="ward", watch=["safety"], quotes=False)
    assert "parking" in reports["html"] and f"watching “safety”: {writers} sentence" in reports["html"]
    assert "view=list" not in reports["html"].split("<script")[0].split("</style>")[1]
    for form, text in reports.items():
        assert not any(word in text for word in ("zebedee", "quill", "horrible", "oberon", "titania")), form
