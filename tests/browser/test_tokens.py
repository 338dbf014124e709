from playwright.sync_api import expect

from ctxviz.providers import vocab
from ctxviz.ui.tokens.pieces import PAGE
from tests.browser.driver import PHONE

BOX = "Type or paste any text"


def pieces(visitor):
    return visitor.page.get_by_role("region", name="o200k_base pieces").locator(".cv-piece")


def test_typed_text_becomes_pieces_with_ids_and_stays_text(server, visit):
    visitor = visit(f"{server}/tokens", size=PHONE)
    typed = "<b>hi</b>![x](y)<|endoftext|>🎂"
    ids = vocab.encode("o200k_base", typed)
    visitor.enter(BOX, typed)
    expect(visitor.headline).to_contain_text(f"as {len(ids)} tokens")
    assert "".join(pieces(visitor).locator("bdi").all_inner_texts()) == typed
    assert " ".join(pieces(visitor).locator("small").all_inner_texts()).split() == list(map(str, ids))
    expect(visitor.page.get_by_text(f"As a request, it is {len(ids) + 7} tokens")).to_be_visible()

    visitor.page.reload()
    expect(visitor.page.get_by_label(BOX)).to_have_value(typed)
    expect(visitor.headline).to_contain_text(f"as {len(ids)} tokens")

    visitor.enter(BOX, "")
    expect(visitor.headline).to_contain_text("tokens, not letters")
    visitor.tab("Other languages")
    expect(visitor.page.get_by_role("cell", name="Khmer")).to_be_visible()
    expect(visitor.page.get_by_role("cell", name="Emoji")).to_be_visible()


def test_a_long_paste_is_counted_whole_and_drawn_a_page_at_a_time(server, visit):
    visitor = visit(f"{server}/tokens")
    visitor.enter(BOX, "Ten chars." * 10_000)
    expect(visitor.headline).to_contain_text("100,000 characters")
    expect(pieces(visitor)).to_have_count(PAGE)
    visitor.tab("How many fit")
    expect(visitor.page.get_by_text("Not one copy of this text fits")).to_be_visible()
    visitor.click("Send to the desk as a message")
    expect(visitor.page.get_by_role("alert")).to_contain_text("was not added")
    visitor.enter(BOX, "x" * 200_001)
    expect(visitor.page.get_by_role("alert")).to_contain_text("the limit is 200,000")


def test_copies_fill_the_window_and_go_to_the_desk(server, visit):
    visitor = visit(f"{server}/tokens")
    visitor.enter("Window, in tokens", 4000)
    visitor.enter(BOX, "z" * 951)
    visitor.tab("How many fit")
    expect(visitor.page.get_by_text("fit on the desk, in a window of 4,000")).to_be_visible()
    visitor.enter("Copies", 10)
    expect(visitor.page.get_by_text("more than fit")).to_be_visible()
    visitor.enter("Copies", 1)
    visitor.click("Send to the desk as a message")
    expect(visitor.page.locator(".cv-user").last).to_contain_text("zzzz")
    expect(visitor.page.get_by_text("The desk now counts with o200k_base")).to_be_visible()
