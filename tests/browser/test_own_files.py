import asyncio
import importlib
from concurrent.futures import ThreadPoolExecutor

from playwright.sync_api import expect
from starlette.datastructures import Headers
from starlette.formparsers import MultiPartParser

from benchmarks import logs
from ctxviz import files
from ctxviz.cost import calls


def test_a_chat_picked_from_an_export_is_on_every_page(server, visit):
    export = logs.zipped({"conversations.json": logs.chatgpt_export(chats=12, turns=9)})
    title = files.load(export).listing[7].title
    visitor = visit(server)
    page = visitor.page
    visitor.upload("export.zip", export)
    expect(page.get_by_role("dialog")).to_contain_text("12 chats")
    visitor.enter("Search the titles", title)
    visitor.click("Put it on the desk")
    expect(page.locator(".cv-notice.cv-good")).to_contain_text(title)
    expect(visitor.headline).to_contain_text("Turn 9")
    sent = page.get_by_text("tokens sent in 9 requests").last.inner_text().split()[0]
    for name in ("Compare", "Cost"):
        visitor.go(name)
        expect(page.get_by_test_id("stMain")).to_contain_text(sent)
    visitor.go("Cache")
    expect(page.locator(".js-plotly-plot .trace").first.locator(".point")).to_have_count(9)


def test_a_long_agent_log_dropped_on_the_page_stays_usable(server, visit):
    visitor = visit(server)
    page = visitor.page
    dropped = page.evaluate_handle(
        "text => { const data = new DataTransfer(); data.items.add(new File([text], 'log')); return data }",
        logs.claude_code_log(2000).decode(),
    )
    visitor.headline.dispatch_event("drop", {"dataTransfer": dropped})
    expect(page.locator(".cv-notice.cv-good")).to_contain_text("Claude Code")
    expect(page.locator(".cv-timeline")).to_contain_text("the largest of each")
    expect(page.locator(".cv-key")).to_contain_text("billed of 200,000")
    expect(page.locator(".st-key-side")).to_contain_text("The largest request is")
    before = page.locator(".cv-card").count()
    assert before < 20
    page.locator(".cv-fold button").first.click()
    expect(page.locator(".cv-card").nth(before + 30)).to_be_attached()
    visitor.tab("What filled it")
    expect(page.locator(".cv-table").filter(visible=True).first).to_contain_text("$")


def test_several_logs_give_their_bill_and_a_row_opens_its_chat(server, visit):
    visitor = visit(server)
    dialog = visitor.page.get_by_role("dialog")

    def drop(**contents):
        given = [{"name": n, "mimeType": "text/plain", "buffer": data} for n, data in contents.items()]
        dialog.locator("input[type=file]").set_input_files(given)

    visitor.upload("first.json", logs.chatgpt_export(3, turns=1))
    visitor.enter("Search the titles", "no such title")
    drop(second=logs.chatgpt_export(4, turns=1))
    expect(dialog).to_contain_text("4 chats")
    expect(dialog.get_by_role("button", name="Put it on the desk")).to_be_visible()

    both = {"one": logs.claude_code_log(20), "other": logs.codex_log(20)}
    drop(**both)
    table = calls.table_of(chat for data in both.values() for chat in files.load(data).chats)
    expect(dialog).to_contain_text(table.totals.sentence())
    expect(dialog.locator(".js-plotly-plot")).to_be_visible()
    with visitor.page.expect_download() as download:
        dialog.get_by_role("button", name="Download this table").click()
    price = dialog.locator(".cv-logs td:last-child").first.inner_text()
    assert download.value.path().read_text("utf-8-sig").splitlines()[1].endswith(f",{price}")
    dialog.locator(".cv-logs button").first.click()
    expect(visitor.page.locator(".cv-notice.cv-good")).to_contain_text("shown as recorded")


def test_an_upload_is_never_spooled_to_disk():
    importlib.import_module("ctxviz.ui.opening")
    head = b'--edge\r\nContent-Disposition: form-data; name="file"; filename="log"\r\n\r\n'

    async def body():
        yield head + b"x" * 5_000_000 + b"\r\n--edge--\r\n"

    parser = MultiPartParser(Headers({"Content-Type": "multipart/form-data; boundary=edge"}), body())
    with ThreadPoolExecutor() as thread:  # Playwright may be holding this thread's event loop
        form = thread.submit(asyncio.run, parser.parse()).result()
    assert form["file"].file.name is None
