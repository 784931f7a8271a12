"""Model-written exports in the layouts of the tools that people use. Each is made from the same guests."""

import csv
import io
import json
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

import openpyxl

LIKED = ["The staff were wonderful.", "Breakfast", "A quiet room, and a soft bed", "Great location", "I loved the pool"]
DISLIKED = ["The wifi kept dropping.", "Cost of parking", "", "The shower was cold, and tiny", "N/A", "Slow check-in"]
SATISFIED = ["Very dissatisfied", "Dissatisfied", "Neither satisfied nor dissatisfied", "Satisfied", "Very satisfied"]
HEARD = ["A friend told me about it", "An advert on social media", "I had stayed here before"]
USED = ["The gym and the spa", "Room service at night", "The airport shuttle bus"]
REPLY = "Thank you for your review, {}. We are sorry that not everything was perfect, and hope to see you again."
NPS = "How likely are you to recommend us to a friend or colleague?"
GOOD, BAD = "What did you like about your stay?", "Please tell us what we could do better."


class Guest:
    def __init__(self, number, liked, disliked):
        self.number, self.liked, self.disliked = number, liked, disliked
        self.text = f"{liked.rstrip('.')}. {disliked.replace('N/A', '')}".strip()
        self.title = ["Fine stay overall", "Would come back again", "Not for me at all"][number % 3]
        self.when = datetime(2025, 1, 14, 9, tzinfo=UTC) + timedelta(days=7 * number % 350, minutes=7 * number % 600)
        self.iso, self.plain = f"{self.when:%Y-%m-%dT%H:%M:%SZ}", f"{self.when:%Y-%m-%d %H:%M:%S}"
        self.unix, self.later = int(self.when.timestamp()), self.when + timedelta(days=40)
        self.stars = 1 + (number * 3 + 4) % 5
        self.likely, self.up = 2 * self.stars - number % 2, self.stars > 2
        self.name = f"{['Ana', 'Bo', 'Cy', 'Di', 'Eli'][number % 5]} {'ABCDEFGHIJK'[number % 11]}. de la Paz"
        self.email, self.id = f"guest{number}@example.com", f"R_{number * 7919:08x}"
        self.reply = REPLY.format(self.name) if number % 2 else ""
        self.heard = HEARD[number % 3]
        self.used = [item for bit, item in enumerate(USED) if (number % 7 + 1) >> bit & 1]


def guests(count):
    return [Guest(n, LIKED[n % len(LIKED)], DISLIKED[n % len(DISLIKED)]) for n in range(count)]


def delimited(*rows, encoding="utf-8"):
    csv.writer(buffer := io.StringIO()).writerows(rows)
    return buffer.getvalue().encode(encoding)


def workbook(*rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


def with_header(records):
    return [list(records[0]), *(list(record.values()) for record in records)]


def qualtrics_rows(guests):
    columns = {
        ("StartDate", "Start Date"): lambda g: g.plain,
        ("EndDate", "End Date"): lambda g: g.plain,
        ("Status", "Response Type"): lambda g: "IP Address",
        ("Progress", "Progress"): lambda g: 100,
        ("Duration (in seconds)", "Duration (in seconds)"): lambda g: 40 + g.number,
        ("Finished", "Finished"): lambda g: "True",
        ("RecordedDate", "Recorded Date"): lambda g: g.plain,
        ("ResponseId", "Response ID"): lambda g: g.id,
        ("RecipientEmail", "Recipient Email"): lambda g: "",
        ("DistributionChannel", "Distribution Channel"): lambda g: "anonymous",
        ("Q_RecaptchaScore", "Q_RecaptchaScore"): lambda g: [1, 0.9, 1][g.number % 3],
        ("Q1_NPS_GROUP", f"{NPS} - Group"): lambda g: 1 + (g.likely > 6) + (g.likely > 8),
        ("Q1", NPS): lambda g: g.likely,
        ("Q2", "Overall, how satisfied were you?"): lambda g: SATISFIED[g.stars - 1],
        ("Q3", "How did you hear about us? - Selected Choice"): lambda g: g.heard,
        ("Q3_4_TEXT", "How did you hear about us? - Other - Text"): lambda g: "" if g.number % 9 else "Radio",
        ("Q4", GOOD): lambda g: g.liked,
        ("Q5", BAD): lambda g: g.disliked,
        ("Q6", "What is your full name?"): lambda g: g.name,
    }
    return [*zip(*columns, strict=True), *([cell(g) for cell in columns.values()] for g in guests)]


def qualtrics(guests):
    codes, questions, *rows = qualtrics_rows(guests)
    return delimited(codes, questions, [json.dumps({"ImportId": code}) for code in codes], *rows)


def surveymonkey(guests):
    start = ["Respondent ID", "Collector ID", "Start Date", "End Date", "IP Address", "Email Address", "Custom Data 1"]
    first = [*start, NPS, GOOD, BAD, "Why did you choose us?", "What did you like using?", "", "", ""]
    second = [""] * 7 + ["Response", "Open-Ended Response", "Open-Ended Response", "Response"]
    rows = [
        [
            *(114_000_000_000 + g.number, 4100, *[f"{g.when:%m/%d/%Y %I:%M:%S %p}"] * 2, "192.0.2.7", g.email, ""),
            *(g.likely, g.liked, g.disliked, g.heard, *(item if item in g.used else "" for item in USED), ""),
        ]
        for g in guests
    ]
    return delimited(first, [*second, *USED, "Other (please specify)"], *rows)


def answers(g, joined):
    return {
        "How would you rate your stay?": g.stars,
        "Which of these did you use?": joined(g.used),
        "How did you hear about us?": g.heard,
        GOOD: g.liked,
        BAD: g.disliked,
        "May we contact you? If so, leave your e-mail address.": g.email,
    }


def google_forms(guests):
    records = [{"Timestamp": f"{g.when:%Y/%m/%d %I:%M:%S %p} GMT+1"} | answers(g, ";".join) for g in guests]
    return delimited(*with_header(records))


def microsoft_forms(guests):
    records = [
        {"ID": g.number + 1}
        | dict.fromkeys(["Start time", "Completion time"], g.when.replace(tzinfo=None))
        | {"Email": "anonymous", "Name": None, "Last modified time": None}
        | answers(g, lambda items: ";".join(items) + ";")
        for g in guests
    ]
    return workbook(*with_header(records))


def typeform(guests):
    records = [
        {"#": g.id, NPS: g.likely, GOOD: g.liked, BAD: g.disliked, "What's your name?": g.name}
        | {item: item if item in g.used else "" for item in USED}
        | {"Other": "", "Response Type": "completed", "Start Date (UTC)": g.plain, "Stage Date (UTC)": ""}
        | {"Submit Date (UTC)": g.plain, "Network ID": f"{g.number * 7919:010x}", "Tags": ""}
        for g in guests
    ]
    return delimited(*with_header(records))


def booking(guests):
    records = [
        {"Review date": g.plain, "Guest name": g.name, "Reservation number": 4_000_000_000 + g.number}
        | {"Review title": g.title, "Positive review": g.liked, "Negative review": g.disliked, "Review score": g.likely}
        | dict.fromkeys(["Staff", "Cleanliness", "Location", "Facilities", "Comfort", "Value for money"], 7.5)
        | {"Property reply": g.reply}
        for g in guests
    ]
    return delimited(*with_header(records), encoding="utf-8-sig")


def glassdoor(guests):
    records = [
        {"firm": "Inn", "date_review": f"{g.when:%Y-%m-%d}", "job_title": "Senior Night Desk Clerk"}
        | {"current": "Current Employee, more than 3 years", "overall_rating": g.stars, "work_life_balance": 3}
        | {"senior_mgmt": 2, "recommend": "vxo"[g.number % 3], "headline": g.title, "pros": g.liked, "cons": g.disliked}
        | {"advice_to_mgmt": "" if g.number % 4 else "Listen to the night staff", "employer_response": g.reply}
        for g in guests
    ]
    return delimited(*with_header(records))


def play_console(guests):
    records = [
        {"Package Name": "com.example.inn", "App Version Code": 30, "App Version Name": "3.1.12"}
        | {"Reviewer Language": "en", "Device": "a52q"}
        | {"Review Submit Date and Time": g.iso, "Review Submit Millis Since Epoch": g.unix * 1000}
        | {"Review Last Update Date and Time": g.later.isoformat(), "Review Last Update Millis Since Epoch": g.unix}
        | {"Star Rating": g.stars, "Review Title": "", "Review Text": g.text}
        | {"Developer Reply Date and Time": g.later.isoformat(), "Developer Reply Text": g.reply}
        | {"Review Link": f"https://example.com/?reviewId={g.id}"}
        for g in guests
    ]
    return delimited(*with_header(records), encoding="utf-16")


def app_store(guests):
    def review(g):
        written = {"rating": g.stars, "title": g.title, "body": g.text}
        return written | {"reviewerNickname": g.name, "createdDate": g.iso, "territory": "GBR"}

    data = [{"type": "customerReviews", "id": g.id, "attributes": review(g)} for g in guests]
    replies = [{"type": "customerReviewResponses", "attributes": {"responseBody": g.reply}} for g in guests]
    return json.dumps({"data": data, "included": replies, "meta": {"paging": {"total": len(data)}}}).encode()


def app_store_feed(guests):
    def entry(g):
        plain = {"updated": g.iso, "im:rating": g.stars, "im:version": "3.1.12", "id": g.id, "title": g.title}
        return {key: {"label": str(value)} for key, value in (plain | {"im:voteSum": 1}).items()} | {
            "author": {"name": {"label": g.name}, "label": ""},
            "content": {"label": g.text, "attributes": {"type": "text"}},
            "im:contentType": {"attributes": {"term": "Application", "label": "Application"}},
        }

    links = [{"attributes": {"rel": rel, "href": "https://example.com"}} for rel in ("self", "next")]
    return json.dumps({"feed": {"entry": list(map(entry, guests)), "link": links}}).encode()


def trustpilot(guests):
    records = [
        {"Review Id": g.id, "Review Created (UTC)": g.plain, "Review Consumer User Id": g.id[::-1]}
        | {"Review Username": g.name, "Review User Email": g.email, "Review Title": g.title, "Review Content": g.text}
        | {"Review Stars": g.stars, "Source Of Review": "Organic", "Reference Id": "", "Company Response": g.reply}
        | {"Response Author": "", "Review Language": "en", "Tags": "", "Company Reply Date (UTC)": g.later.isoformat()}
        for g in guests
    ]
    return delimited(*with_header(records))


def google_business(guests):
    reviews = [
        {"reviewer": {"displayName": g.name}, "starRating": ["ONE", "TWO", "THREE", "FOUR", "FIVE"][g.stars - 1]}
        | {"comment": g.text, "createTime": g.iso, "updateTime": g.later.isoformat()}
        | ({"reviewReply": {"comment": g.reply, "updateTime": g.later.isoformat()}} if g.reply else {})
        | {"name": f"accounts/1/locations/2/reviews/{g.id}"}
        for g in guests
    ]
    return json.dumps({"reviews": reviews}, indent=2).encode()


def steam(guests):
    reviews = [
        {"recommendationid": str(g.number), "author": {"steamid": str(7656 * 10**13 + g.number), "num_reviews": 3}}
        | {"language": "english", "review": g.text, "timestamp_created": g.unix, "timestamp_updated": g.unix + 10**7}
        | {"voted_up": g.up, "votes_up": g.number % 4, "weighted_vote_score": "0.52", "comment_count": 0}
        | {"steam_purchase": True, "written_during_early_access": False, "developer_response": g.reply}
        for g in guests
    ]
    return json.dumps({"success": 1, "query_summary": {"review_score": 8}, "reviews": reviews}).encode()


def zendesk(guests):
    records = [
        {"Ticket ID": g.number + 100, "Ticket subject": g.title, "Requester name": g.name}
        | {"Ticket created - Date": f"{g.when:%Y-%m-%d}", "Ticket solved - Date": f"{g.later:%Y-%m-%d}"}
        | {"Ticket satisfaction rating": "Good" if g.up else "Bad", "Ticket satisfaction comment": g.text}
        | {"Ticket satisfaction reason": "No reason provided" if g.up else "The issue was not resolved"}
        for g in guests
    ]
    return delimited(*with_header(records))


def zendesk_api(guests):
    ratings = [
        {"id": g.number, "assignee_id": 3, "requester_id": 700 + g.number, "score": "good" if g.up else "bad"}
        | {"created_at": g.iso, "updated_at": g.later.isoformat(), "comment": g.text}
        | {"reason": "No reason provided" if g.up else "The issue was not resolved"}
        for g in guests
    ]
    return json.dumps({"satisfaction_ratings": ratings, "next_page": None}).encode()


def amazon(guests):
    reviews = [
        {"overall": float(g.stars), "verified": True, "reviewTime": f"{g.when:%m} {g.when.day}, {g.when.year}"}
        | {"reviewerID": g.id, "asin": "B000000001", "style": {"Format:": " Hardcover"}, "reviewerName": g.name}
        | {"helpful": [0, 1], "reviewText": g.text, "summary": g.title, "unixReviewTime": g.unix}
        for g in guests
    ]
    return "\n".join(map(json.dumps, reviews)).encode()


@dataclass(frozen=True)
class Layout:
    make: Callable
    questions: tuple[str, ...]  # what must be read
    rating: str  # the attribute of a guest that the rating must equal
    promoters: bool = False


SURVEY = (GOOD, BAD)
LAYOUTS = {
    "qualtrics.csv": Layout(qualtrics, SURVEY, "stars", promoters=True),
    "qualtrics.xlsx": Layout(lambda guests: workbook(*qualtrics_rows(guests)), SURVEY, "stars", promoters=True),
    "surveymonkey.csv": Layout(surveymonkey, SURVEY, "likely", promoters=True),
    "google_forms.csv": Layout(google_forms, SURVEY, "stars"),
    "microsoft_forms.xlsx": Layout(microsoft_forms, SURVEY, "stars"),
    "typeform.csv": Layout(typeform, SURVEY, "likely", promoters=True),
    "booking.csv": Layout(booking, ("Positive review", "Negative review"), "likely"),
    "glassdoor.csv": Layout(glassdoor, ("pros", "cons", "advice_to_mgmt"), "stars"),
    "play_console.csv": Layout(play_console, ("Review Text",), "stars"),
    "app_store.json": Layout(app_store, ("attributes.body",), "stars"),
    "app_store_feed.json": Layout(app_store_feed, ("content.label",), "stars"),
    "trustpilot.csv": Layout(trustpilot, ("Review Content",), "stars"),
    "google_business.json": Layout(google_business, ("comment",), "stars"),
    "steam.json": Layout(steam, ("review",), "up"),
    "zendesk.csv": Layout(zendesk, ("Ticket satisfaction comment",), "up"),
    "zendesk.json": Layout(zendesk_api, ("comment",), "up"),
    "amazon.json": Layout(amazon, ("reviewText",), "stars"),
}
