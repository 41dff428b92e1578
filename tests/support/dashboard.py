"""The dashboard in a browser's page, driven as a user would: by the names of its controls."""

import base64
import io
import re
from pathlib import Path

import matplotlib.image
from playwright.sync_api import expect

READ_CHART = """canvas => {
    const chart = Chart.getChart(canvas);
    const datasets = chart.data.datasets.map(({ label, data }) => ({ label, data }));
    return { datasets, scale: chart.scales.y.type, ticks: chart.scales.x.ticks.map(({ label }) => label) };
}"""


class Dashboard:
    def __init__(self, page, url):
        self.page = page
        self.url = url
        self._console = []
        self._foreseen = []
        page.on("console", self._overhear)
        page.on("pageerror", lambda error: self._console.append(error.stack))

    def _overhear(self, message):
        if message.type in ("error", "warning"):
            self._console.append(message.text)

    def foresee(self, words):
        """The browser logs every refused request, even one that a test brings about."""
        self._foreseen.append(words)

    def complaints(self):
        return [line for line in self._console if not any(words in line for words in self._foreseen)]

    def open(self, path):
        self.page.goto(f"{self.url}/#/{path}")
        return self.page

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def follow(self, name):
        self.page.get_by_role("link", name=name).first.click()

    def card(self, title):
        return self.page.get_by_role("region", name=title, exact=True)

    def field(self, pointer):
        return self.page.locator(f'[data-pointer="{pointer}"]')

    def await_state(self, state):
        expect(self.page.locator(".heading .badge")).to_have_text(state)

    def shown_id(self):
        """Of the job or the sweep that the page has moved to."""
        expect(self.page).to_have_url(re.compile(r"#/(jobs|sweeps)/\w+"))
        return re.search(r"#/\w+/(\w+)", self.page.url)[1]

    def chart(self, card):
        """What Chart.js holds for the card's first canvas, once that is drawn."""
        canvas = card.locator("canvas[aria-label]").first
        expect(canvas).to_be_visible()
        expect(card).not_to_have_attribute("aria-busy", "true")
        return canvas.evaluate(READ_CHART)

    def picture(self, card):
        """The pixels of a world or a map, as [row, column, channel], each from 0 to 1."""
        canvas = card.locator(".picture canvas[aria-label]")
        expect(canvas).to_be_visible()
        expect(card).not_to_have_attribute("aria-busy", "true")
        url = canvas.evaluate("canvas => canvas.toDataURL()")
        return matplotlib.image.imread(io.BytesIO(base64.b64decode(url.partition(",")[2])))

    def points(self, title):
        return self.chart(self.card(title))["datasets"][0]["data"]

    def download(self, name):
        with self.page.expect_download() as arrival:
            self.page.get_by_role("link", name=name, exact=True).click()
        return Path(arrival.value.path()).read_text()
