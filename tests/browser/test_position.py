from playwright.sync_api import expect

from ctxviz.ui.position.measured import shipped


def test_a_reminder_puts_the_lost_detail_at_the_end_of_the_request(server, visit):
    visitor = visit(f"{server}/position")
    finding = visitor.page.locator(".cv-places")
    expect(finding).to_contain_text("is not sent")
    visitor.page.get_by_text("Repeat a reminder at the end").click()
    expect(finding).to_contain_text("is near the end")
    expect(visitor.page.locator(".cv-request-end p").last).to_contain_text("Reminder: ")
    expect(visitor.page.get_by_text("2307.03172")).to_be_visible()


def test_with_no_model_a_measured_result_is_shown_with_its_source(server, visit):
    visitor = visit(f"{server}/position")
    results, _ = shipped()
    assert results.tally().trials >= 15
    source = visitor.page.get_by_text(f"Measured on {results.date}")
    expect(source).to_be_in_viewport(ratio=0.99)
    expect(source).to_contain_text(" ".join(results.caveats))
    visitor.unfold("How the shipped results were measured")
    expect(visitor.page.locator(".cv-say", has_text=results.finding)).to_be_visible()
    expect(visitor.page.get_by_text("ctxviz needle --look-alikes")).to_be_visible()
    expect(visitor.page.get_by_role("button", name="Run the test")).to_have_count(0)
