import pytest
from playwright.sync_api import expect

from tests.chromium import settle

pytestmark = pytest.mark.browser


def test_a_lever_lowers_the_forecast_and_the_curve_downloads(app, page):
    page.goto(f"{app.url}/costs")
    settle(page)
    daily = page.get_by_test_id("stMetricValue").nth(1)
    expect(daily).to_have_text("$13.00")
    page.get_by_role("slider", name="Batch discount").press("ArrowRight")
    expect(daily).to_have_text("$12.87")

    page.get_by_role("tab", name="By length").click()
    expect(page.get_by_test_id("stVegaLiteChart")).to_be_visible()
    settle(page)
    with page.expect_download() as download:
        page.get_by_role("button", name="Download CSV").click()
    assert "20,With levers,0.01287" in download.value.path().read_text(encoding="utf-8-sig").splitlines()
