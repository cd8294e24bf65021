"""The dashboard through Streamlit's AppTest, which has no browser and no timer."""

import sys
from pathlib import Path

from streamlit.testing.v1 import AppTest

APP = str(Path(__file__).parents[1] / "dashboard" / "app.py")
_TEXTS = "subheader", "markdown", "caption", "info", "warning", "error", "text"


def plain(markdown):
    return markdown.replace("\\", "").replace("\u2060", "")


class App:
    """One browser. `query` is what its address holds."""

    def __init__(self, page, **query):
        self.test = AppTest.from_file(APP, default_timeout=120)
        self.test.query_params["data"] = (
            "own"  # the first run finds the pages, and computes nothing
        )
        self.run()
        self.test.query_params.clear()
        self.go(page, **query)

    @property
    def tab(self):
        return self.test.session_state["tab"]

    def run(self):
        # Streamlit makes the script `__main__`, which later tests' worker processes would run.
        main = sys.modules["__main__"]
        try:
            self.test.run()
        finally:
            sys.modules["__main__"] = main
        assert not self.test.exception, self.test.exception[0].stack_trace

    def settle(self):
        self.run()
        while any(button.label == "Cancel" for button in self.test.button):
            for request in self.tab.requests.values():
                request.job.wait(120)
            self.run()
        return self

    def begin(self, page, **query):
        """Ask for a page, which the next run draws."""
        self.tab.outdated.clear()
        self.test.switch_page(f"views/{page.replace('-', '_')}.py")
        self.test.query_params.update({key: str(value) for key, value in query.items()})
        return self

    def go(self, page, **query):
        return self.begin(page, **query).settle()

    @property
    def query(self):
        return {key: values[-1] for key, values in self.tab.address.items()}

    @property
    def analysis(self):
        return self.tab.shown.analysis

    @property
    def answer(self):
        assert not self.test.error, self.test.error[0].value
        return plain(self.test.subheader[0].value)

    @property
    def text(self):
        """All the words of the page, in their order."""
        return " ".join(plain(e.value) for e in self.test.main if e.type in _TEXTS)

    def widget(self, label):
        found = (e for e in self.test if plain(getattr(e, "label", "")).startswith(label))
        return next(found)

    def set(self, label, value):
        self.widget(label).set_value(value)
        return self.settle()

    def press(self, label):
        self.widget(label).click()
        return self.settle()

    def upload(self, label, *files):
        """Of paths, or of Uploads."""
        contents = [f.read_bytes() if isinstance(f, Path) else f.data for f in files]
        named = [(f.name, data, "text/csv") for f, data in zip(files, contents, strict=True)]
        return self.set(label, named)
