"""The ward page, in headless Chromium."""

import re
import socket
import threading

import pytest
import uvicorn
from playwright.sync_api import expect

from browsers import chromium
from sepsismart.estimators.spread import Drift
from sepsismart.ward.access import Access
from sepsismart.ward.app import create_app
from sepsismart.ward.views import NewAcknowledgement
from serving.wards import NOON, observed, risk_is_heart_rate

MARKUP = "<img src=x>"
TOKEN = "made-up-token-for-tests"


@pytest.fixture
def page(unavailable):
    expect.set_options(timeout=90_000)
    with chromium(unavailable) as browser:
        page = browser.new_page()
        page.set_default_timeout(90_000)
        yield page
        browser.close()


@pytest.fixture
def served(start):
    board = start()
    app = create_app(board, Access(token=TOKEN))
    server = uvicorn.Server(uvicorn.Config(app, log_level="warning"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        yield board, server, f"http://127.0.0.1:{listener.getsockname()[1]}/"
        server.should_exit = True
        thread.join()


def test_a_round_of_the_ward(page, served, files):
    board, server, address = served
    for name, bed, rates in [
        ("a", "1", [70, 75, 80]),
        ("b", MARKUP, [90, 95, 140]),
        ("c", "3", [60]),
    ]:
        files.admit(name, NOON - 190, bed=bed)
        rows = (observed(name, NOON - 140 + 60 * n, "heart_rate", r) for n, r in enumerate(rates))
        files.add("observations", *rows)
    files.chart("b", NOON - 15, map=60, pulse=80, spo2=900)
    files.chart("a", "yesterday", map=60)
    risk_is_heart_rate(board.monitor).cycle()
    requests, errors = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", errors.append)
    page.on("console", lambda message: message.type == "error" and errors.append(message.text))
    page.goto(f"{address}?token={TOKEN}")

    expect(page.locator("#notice")).to_contain_text("For research only")
    expect(page.locator(".bed b")).to_contain_text([f"Bed {MARKUP}", "Bed 3", "Bed 1"])
    expect(page.locator(".bed .risk")).to_have_text(
        ["14%ALARM", "Stalerisk unknown", "8.0%below threshold"]
    )
    page.locator("#problems summary").click()
    expect(page.locator("#feed-problems")).to_contain_text(
        "line 2: event_minute is not a date or a time"
    )
    expect(page.locator(".trace .point")).to_have_count(4)  # Three hours, and now.
    expect(page.locator(".key")).to_contain_text("threshold, 10%")
    expect(page.locator("#heart_rate")).to_contain_text("140 /min20 min ago")
    expect(page.locator("#sofa")).to_contain_text("SOFA 1")  # A mean pressure under 70.
    expect(page.locator("#unused li")).to_have_text(
        ["pulse, 1 row: the code names no concept", "spo2, 1 row: above the plausible range"]
    )
    expect(page.locator(".reasons li")).to_have_count(5)

    page.get_by_label("Your name").fill("Ana")
    page.get_by_label("Note").fill(MARKUP)
    page.get_by_role("button", name="Acknowledge").click()
    expect(page.locator("#history")).to_contain_text("Acknowledged by Ana")
    expect(page.locator("#acknowledge")).to_be_hidden()
    assert board.alarms(0, 9)[0].acknowledgement.note == MARKUP and not page.locator("img").count()

    page.set_viewport_size({"width": 360, "height": 700})
    page.get_by_role("link", name="Beds").click()
    page.get_by_text("Bed 1").click()
    expect(page.locator("#patient h2")).to_have_text("Bed 1")
    expect(page.locator("#bed-list")).to_be_hidden()
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    files.chart("a", NOON, heart_rate=97)
    board.monitor.cycle()
    expect(page.locator("#heart_rate")).to_contain_text("97 /min0 min ago")
    assert errors == [] and all(url.startswith(address) for url in requests)

    server.should_exit = True
    expect(page.locator("#fault")).to_contain_text("The monitor does not answer")
    expect(page.locator(".risk")).to_have_text(["Stalerisk unknown"] * 4)


@pytest.fixture
def two_alarms(page, served, files):
    """Beds 1 and 4 have an open alarm, and the page shows bed 1."""
    board, _, address = served
    for name, bed, rate in [("a", "1", 150), ("d", "4", 130)]:
        files.admit(name, NOON - 70, bed=bed)
        files.chart(name, NOON - 20, heart_rate=rate)
    risk_is_heart_rate(board.monitor).cycle()
    page.goto(f"{address}?token={TOKEN}")
    expect(page.locator("#patient h2")).to_have_text("Bed 1")
    page.get_by_label("Your name").fill("Bo")
    return board


def notes(board):
    """Each stay's acknowledgements, in the order given."""
    return {
        alarm.stay_id: [
            (seen.name, seen.note)
            for seen in (alarm.acknowledgement, *alarm.later_acknowledgements)
            if seen
        ]
        for alarm in board.alarms(0, 9)
    }


def test_on_a_slow_link_no_note_goes_to_the_bed_shown_before(page, two_alarms):
    assert TOKEN not in page.url
    page.reload()
    page.get_by_label("Your name").fill("Bo")
    page.get_by_label("Note").fill("About bed 1")
    held = []
    page.route("**/api/stays/d", lambda route: held.append(route))
    page.locator(".bed", has_text="Bed 4").click()
    expect(page.locator("#patient")).to_have_text(
        "Bed 4 Loading…", use_inner_text=True, timeout=5000
    )
    expect(page.locator("#acknowledge")).to_be_hidden()
    page.evaluate("document.forms[0].requestSubmit()")

    page.unroute("**/api/stays/d")
    expect(page.get_by_role("button", name="Acknowledge for Bed 4")).to_be_visible()
    expect(page.get_by_label("Note")).to_have_value("")
    expect(page.get_by_label("Your name")).to_have_value("")
    page.get_by_label("Your name").fill("Bo")
    page.get_by_label("Note").fill("About bed 4")
    page.locator("form button").click()
    expect(page.locator("#history")).to_contain_text("About bed 4")
    assert notes(two_alarms) == {"a": [], "d": [("Bo", "About bed 4")]}
    page.locator(".bed", has_text="Bed 1").click()
    expect(page.get_by_label("Note")).to_have_value("About bed 1")


def test_a_second_nurses_note_is_kept(page, two_alarms):
    page.get_by_label("Note").fill("Cultures sent")
    [alarm_id] = two_alarms.patient("a").open_alarms
    two_alarms.acknowledge(alarm_id, NewAcknowledgement(name="Ana", note="Seen"))
    expect(page.locator("#open-alarms")).to_contain_text("Ana has acknowledged")
    page.locator("form button").click()
    expect(page.locator("#saved")).to_have_text("Your acknowledgement is saved, after that of Ana.")
    expect(page.locator("#history .seen")).to_contain_text(["Ana", "Cultures sent"])
    assert notes(two_alarms) == {"a": [("Ana", "Seen"), ("Bo", "Cultures sent")], "d": []}


def test_a_note_that_was_not_stored_is_named_on_whichever_bed_is_shown(page, two_alarms):
    held = []
    page.route("**/acknowledgement", lambda route: held.append(route))
    page.get_by_label("Note").fill("Doctor called")
    page.locator("form button").click()
    expect(page.locator("form button")).to_be_disabled()
    page.locator(".bed", has_text="Bed 4").click()
    expect(page.get_by_role("button", name="Acknowledge for Bed 4")).to_be_enabled()
    held[0].abort()
    expect(page.locator("#unsaved")).to_contain_text("Bed 1: the monitor did not confirm")

    page.unroute("**/acknowledgement")
    page.locator("#unsaved a").click()
    page.get_by_role("button", name="Acknowledge for Bed 1").click()
    expect(page.locator("#unsaved")).to_be_empty()
    assert notes(two_alarms) == {"a": [("Bo", "Doctor called")], "d": []}


def test_a_browser_may_give_the_token_as_a_password(page, served, files):
    board, _, address = served
    files.admit("a", NOON - 10, bed="1")
    board.monitor.cycle()
    assert page.request.get(address).status == 401
    signed_in = page.context.browser.new_page(http_credentials={"username": "", "password": TOKEN})
    signed_in.goto(address)
    expect(signed_in.locator("#patient h2")).to_have_text("Bed 1")


def test_the_handover_keeps_the_alarms_of_those_who_have_left(page, two_alarms, files, clock):
    assert page.url.endswith("#stay=a")
    page.locator("form button").click()
    expect(page.locator("#saved")).to_contain_text("saved")
    assert page.get_by_label("Your name").input_value() == ""
    files.admit("d", NOON - 70, bed="4", end_minute=NOON)
    two_alarms.monitor.take(1)
    page.get_by_role("link", name="1 open alarm of patients who have left").click()
    rows = page.locator(".handover-row")
    expect(rows).to_contain_text(
        [re.compile("Bed 4.*has left.*Not acknowledged"), re.compile("Bed 1.*by Bo")]
    )

    clock.minute += 9 * 1440
    expect(rows).to_have_text([re.compile(r"Bed 4.*Wed, (Dec 31|31 Dec).*9\sdays ago")])
    rows.click()
    page.get_by_label("Your name").fill("Cy")
    page.get_by_role("button", name="Acknowledge for Bed 4").click()
    expect(page.locator("#to-handover")).to_have_text("Alarms")
    page.goto(page.url.replace("stay=d", "stay=typo"))
    expect(page.locator("#headline")).to_contain_text("The monitor has no such stay")


def test_old_values_and_odd_rows_are_named_and_a_phone_has_room(page, served, files):
    board, server, address = served
    for name in "ab":
        files.admit(name, NOON - 310, bed="7")
    files.chart("a", NOON - 300, heart_rate=80)
    files.chart("b", NOON - 300, temperature=37)
    files.chart("b", NOON - 20, heart_rate=120)
    files.chart("stranger", NOON, heart_rate=80, map=70)
    files.add("attributes", {"encounter_id": "b", "name": "admitted_from", "stay_id": "x"})
    files.add("observations", *(observed("a", f"day {n}", "map", 70) for n in range(25)))
    risk_is_heart_rate(board.monitor).cycle()
    board.monitor.models[0].drift = [Drift(0, "missing", None, 1, 0.02)]
    page.clock.install()
    page.set_viewport_size({"width": 360, "height": 640})
    page.goto(f"{address}?token={TOKEN}")
    vitals = page.locator(".vitals")
    expect(vitals).to_have_text(["HR 120 · T 37 (5 h) · 20 min ago", "HR 80 · 5 h ago"])
    expect(page.locator(".vitals .old")).to_have_text(["T 37 (5 h)", "HR 80", "5 h ago"])
    expect(page.locator(".shared")).to_have_count(2)
    assert page.locator("main").bounding_box()["y"] < 640 / 5

    page.locator("#problems summary").click()
    expect(page.locator("#drift")).to_contain_text(
        "missing in 100% of hours, and in 2% in training"
    )
    lines = page.locator("#feed-problems li")
    expect(lines).to_contain_text(["Bed 7 has two open stays", "2 rows for stranger"])
    page.get_by_role("button", name="Show more of the 15 older").click()
    expect(lines).to_have_count(27)
    page.locator(".bed").first.click()
    expect(page.locator("#unused")).to_contain_text("names a stay that the feed lacks")
    controls = page.locator("header a, summary, form input, form button").all()
    assert min(control.bounding_box()["height"] for control in controls) >= 44

    server.should_exit = True
    expect(page.locator("#fault")).to_contain_text("The monitor does not answer")
    page.clock.fast_forward(3 * 3_600_000)
    expect(page.locator("#heart_rate")).to_contain_text("3 h ago")
