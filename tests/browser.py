"""A real dashboard in a real Chromium, for the tests and for the screenshot script."""

import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from urllib.parse import parse_qsl, urlencode, urlsplit

import psutil
from playwright.sync_api import expect, sync_playwright

CHROMIUM = next(
    filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
)
QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-gpu",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
PATIENCE = 120_000


@contextmanager
def dashboard(project=None, command=(sys.executable, "-m", "rpcore"), options=(), **keywords):
    """Yields the address."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    arguments = [*command, "dashboard", "--no-browser", "--port", str(port), *options]
    arguments += [str(project)] if project else []
    with subprocess.Popen(arguments, **keywords) as server:
        try:
            while server.poll() is None:
                with socket.socket() as client:
                    if client.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.kill()


def server_at(address):
    """The process that `dashboard` started."""
    port = str(urlsplit(address).port)
    return next(child for child in psutil.Process().children() if port in child.cmdline())


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        expect.set_options(timeout=PATIENCE)
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)


class Tab:
    """One user. Any request that would leave the machine is blocked and recorded."""

    def __init__(self, browser, address, width=1280, height=720, scheme="light", beside=None):
        """`beside` is another tab of the same browser."""
        context = (
            beside.page.context
            if beside
            else browser.new_context(
                viewport={"width": width, "height": height}, color_scheme=scheme
            )
        )
        self.address, self.page, self.outside = address, context.new_page(), []
        self.page.set_default_timeout(PATIENCE)
        self.page.on("request", lambda request: self._record(request.url))
        self.main = self.page.get_by_test_id("stMain")

    def _record(self, url):
        if url.startswith("http") and urlsplit(url).hostname != "127.0.0.1":
            self.outside.append(url)

    def open(self, path="", **query):
        return self.begin(path, **query).settle()

    def begin(self, path="", **query):
        """Open a page without waiting for its work."""
        self.page.goto(f"{self.address}/{path}?{urlencode(query)}")
        self.page.get_by_test_id("stPageLink").first.wait_for()
        return self

    def settle(self):
        """Wait until neither the script nor a background job has run for a moment."""
        self.page.evaluate("window.busyAt = Date.now()")
        self.page.wait_for_function(
            """() => {
            const app = document.querySelector('[data-testid=stApp]');
            const busy = '[data-testid=stProgress], [data-testid=stSkeleton], [data-stale=true]';
            if (app?.dataset.testScriptState !== 'notRunning' || document.querySelector(busy))
                window.busyAt = Date.now();
            return Date.now() - window.busyAt > 600;
        }""",
            polling=50,
        )
        assert self.page.get_by_test_id("stException").count() == 0, self.text
        return self

    @property
    def text(self):
        return self.main.inner_text().replace("\u2060", "")

    @property
    def answer(self):
        return self.main.locator("h3").first.inner_text().replace("\u2060", "")

    def go(self, *titles):
        for title in titles:
            self.page.get_by_role("link", name=title, exact=True).first.click()
            self.settle()
        return self

    def reload(self):
        self.page.reload()
        self.page.get_by_test_id("stPageLink").first.wait_for()
        return self.settle()

    def back(self):
        self.page.go_back()
        return self.settle()

    @property
    def query(self):
        return dict(parse_qsl(urlsplit(self.page.url).query))

    def press(self, name):
        self.page.get_by_role("button", name=name).first.click()
        return self.settle()

    def cancel_button(self):
        """A page has one, but the browser shows it twice for a moment as it moves to the top."""
        buttons = self.page.get_by_role("button", name="Cancel")
        expect(buttons).to_have_count(1)
        return buttons.last

    def choose(self, label, option):
        box = self.page.get_by_role("combobox", name=label).first
        box.click()
        box.fill(option)
        self.page.get_by_role("option", name=option).first.click()
        self.page.keyboard.press("Escape")
        return self.settle()

    def switch(self, option):
        self.page.get_by_role("radio", name=option, exact=True).click()
        return self.settle()

    def drop(self, label, *paths):
        uploader = self.page.get_by_test_id("stFileUploader").filter(has_text=label)
        with self.page.expect_response(lambda response: response.request.method == "PUT"):
            uploader.locator("input[type=file]").set_input_files(paths)

    def upload(self, label, *paths):
        self.drop(label, *paths)
        self.page.wait_for_timeout(300)
        return self.settle()

    def download(self, name, path):
        with self.page.expect_download() as started:
            self.page.get_by_role("button", name=name).first.click()
        started.value.save_as(path)
        return path
