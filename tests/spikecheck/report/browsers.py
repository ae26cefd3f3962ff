"""Chromium and Firefox behind one interface, so that each test is written once.

Playwright cannot drive a stock Firefox, and Mozilla's Marionette needs no driver besides the browser.
"""

import gc
import re

DESKTOP, PHONE = (1280, 800), (360, 740)
PAPER = (688, 1016)  # A4 within the page's margins, in pixels
_PRELUDE = """
const all = (selector) => [...document.querySelectorAll(selector)];
const one = (selector) => document.querySelector(selector);
const seen = (selector) => all(selector).filter((item) => item.checkVisibility());
const box = (item) => item.getBoundingClientRect();
"""
_SETTLED = "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(() => done(true))))"


class Browser:
    """What the two share. Expressions may use the helpers of the prelude."""

    def __call__(self, expression):
        return self._run(f"{_PRELUDE} return {expression};")

    def click(self, selector):
        self(f"one({selector!r}).scrollIntoView({{block: 'center'}})")
        self._click(selector)

    def choose(self, value):
        self(f"(one('select').value = {value!r}, one('select').dispatchEvent(new Event('input', {{bubbles: true}})))")

    def back(self):
        self("new Promise((done) => (addEventListener('popstate', () => done(true), {once: true}), history.back()))")
        self(_SETTLED)

    def to_paper(self):
        """As for printing: the page is told while it is still on the screen, and is then laid out for paper."""
        self("dispatchEvent(new Event('beforeprint'))")
        self._print_media()
        assert self("[matchMedia('print').matches, innerWidth]") == [True, PAPER[0]]


class Chromium(Browser):
    program = "chromium"

    def __init__(self, path, folder):
        from playwright.sync_api import sync_playwright

        self._playwright = sync_playwright().start()
        self._browser = self._playwright.chromium.launch(executable_path=path)
        self._pages, self._noise, self._file = {}, [], ""

    def _new_page(self, scripts):
        page = self._browser.new_page(java_script_enabled=scripts)
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda message: self._noise.append(message))
        page.on("request", lambda request: request.url.startswith(self._file) or self._noise.append(request.url))
        return page

    def open(self, address, size, *, scripts, dark):
        if scripts not in self._pages:  # a new page takes longer than most tests
            self._pages[scripts] = self._new_page(scripts)
        self._page, self._file = self._pages[scripts], re.split("[?#]", address)[0]
        self._page.goto("about:blank")
        self._page.emulate_media(media="screen", color_scheme="dark" if dark else "light")
        self._page.set_viewport_size({"width": size[0], "height": size[1]})
        self._page.goto(address)

    def _run(self, body):
        return self._page.evaluate(f"() => {{ {body} }}")

    def _click(self, selector):
        self._page.click(selector)

    def _print_media(self):
        self._page.emulate_media(media="print")
        self._page.set_viewport_size({"width": PAPER[0], "height": PAPER[1]})

    def type(self, text):
        self._page.fill("input", text)

    def reload(self):
        self._page.reload()

    def noise(self):
        """What was logged or requested since the last call."""
        noise, self._noise = self._noise, []
        return noise

    def close(self):
        self._playwright.stop()


class Firefox(Browser):
    program = "firefox-esr"

    def __init__(self, path, folder):
        from marionette_driver.marionette import Marionette

        # The size and the medium of a tab can only be set from the browser's own window.
        options = {"app_args": ["-remote-allow-system-access"], "prefs": {"ui.useOverlayScrollbars": 1}}
        self._driver = Marionette(bin=path, port=0, headless=True, gecko_log=str(folder / "firefox.log"), **options)
        self._driver.start_session()
        self._driver.set_window_rect(width=DESKTOP[0] + 100, height=DESKTOP[1] + 200)

    def _window(self, body):
        with self._driver.using_context("chrome"):
            return self._driver.execute_script(f"const tab = gBrowser.selectedBrowser; {body}")

    def _emulate(self, size, **settings):
        style = "min-width: {0}px; max-width: {0}px; min-height: {1}px; max-height: {1}px".format(*size)
        changes = [f"tab.browsingContext.{name} = {value};" for name, value in settings.items()]
        self._window(f"tab.style.cssText = '{style}'; {' '.join(changes)} tab.getBoundingClientRect();")

    def open(self, address, size, *, scripts, dark):
        self._driver.navigate("about:blank")
        self._driver.set_pref("layout.css.prefers-color-scheme.content-override", 0 if dark else 1)
        self._emulate(size, mediumOverride="''", allowJavascript=int(scripts))
        self._driver.navigate(address)

    def _run(self, body):
        return self._driver.execute_script(body)

    def _click(self, selector):
        self._driver.find_element("css selector", selector).click()

    def _print_media(self):
        self._emulate(PAPER, mediumOverride="'print'")
        self(_SETTLED)

    def type(self, text):
        self("one('input').select()")
        self._driver.find_element("css selector", "input").send_keys(text)

    def reload(self):
        self._driver.refresh()

    def noise(self):
        """The page's errors since the last call. A request would be one, since the page's policy forbids it."""
        errors = self._window("""
            const logged = Services.console.getMessageArray().filter((entry) => entry instanceof Ci.nsIScriptError);
            Services.console.reset();
            const errors = logged.filter((entry) => entry.logLevel === entry.error);
            return errors.filter((entry) => entry.sourceName.startsWith("file:")).map((entry) => entry.errorMessage);
        """)
        # Firefox lays a long page out while it reads it, and complains of a formula that it has only half read.
        return [error for error in errors if "Incorrect number of children" not in error]

    def close(self):
        self._driver.quit(in_app=False)
        self._driver.cleanup()
        del self._driver
        gc.collect()  # its profile is removed by a finalizer, which would fail at the interpreter's exit
