"""The ward page, in headless Chromium."""

import socket
import threading

import pytest
import uvicorn
from playwright.sync_api import expect

from browsers import chromium
from sepsismart.serving.access import Access
from sepsismart.serving.app import create_app
from serving.wards import NOON, observed, risk_is_heart_rate

MARKUP = "<img src=x>"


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
    server = uvicorn.Server(uvicorn.Config(create_app(board, Access()), log_level="warning"))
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
    page.goto(address)

    expect(page.locator("#notice")).to_contain_text("For research only")
    expect(page.locator(".bed > b")).to_contain_text([f"Bed {MARKUP}", "Bed 3", "Bed 1"])
    expect(page.locator(".bed .risk")).to_have_text(
        ["14%ALARM", "Stalerisk unknown", "8.0%below threshold"]
    )
    expect(page.locator("#feed-problems")).to_contain_text("line 2: event_minute is not a time")
    expect(page.locator("#trace .point")).to_have_count(3)
    expect(page.locator("#key")).to_contain_text("threshold, 10%")
    expect(page.locator("#heart_rate")).to_contain_text("140 /min20 min ago")
    expect(page.locator("#sofa")).to_contain_text("SOFA 1")  # A mean pressure under 70.
    expect(page.locator("#unused li")).to_have_text(
        ["pulse, 1 row: the code names no concept", "spo2, 1 row: above the plausible range"]
    )
    expect(page.locator("#reasons li")).to_have_count(5)

    page.get_by_label("Your name").fill("Ana")
    page.get_by_label("Note").fill(MARKUP)
    page.get_by_role("button", name="Acknowledge").click()
    expect(page.locator("#history")).to_contain_text("Acknowledged by Ana")
    expect(page.locator("#acknowledge")).to_be_hidden()
    assert board.alarms(0, 9)[0].acknowledgement.note == MARKUP and not page.locator("img").count()

    page.set_viewport_size({"width": 360, "height": 700})
    page.get_by_text("Bed 1").click()
    expect(page.locator("h2")).to_have_text("Bed 1")
    expect(page.locator("#beds")).to_be_hidden()
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    files.chart("a", NOON, heart_rate=97)
    board.monitor.cycle()
    expect(page.locator("#heart_rate")).to_contain_text("97 /min0 min ago")
    assert errors == [] and all(url.startswith(address) for url in requests)

    server.should_exit = True
    expect(page.locator("#fault")).to_contain_text("The monitor does not answer")
    expect(page.locator(".risk")).to_have_text(["Stalerisk unknown"] * 4)
