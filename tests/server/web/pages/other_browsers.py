"""Firefox and WebKit as Debian ships them. Playwright drives only its own builds, so WebDriver drives these."""

import base64
import json
import os
import shutil
import socket
import subprocess
import time
from contextlib import ExitStack, contextmanager, suppress

import httpx
import pytest

from retouchlab_server.web.serving import LOOPBACK, claim_port

PATIENCE_SECONDS = 90
KEYS = {"Backspace": "\ue003", "Tab": "\ue004", "Enter": "\ue006", "Space": " ", "End": "\ue010", "Home": "\ue011"}
KEYS |= {"ArrowLeft": "\ue012", "ArrowRight": "\ue014"}
# With these, Firefox resolves no name and makes no request of its own.
FIREFOX_PREFERENCES = {
    "marionette.port": 0,
    "network.dns.disabled": True,
    "network.trr.mode": 5,
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
    "app.normandy.enabled": False,
    "browser.newtabpage.enabled": False,
    "browser.region.network.url": "",
    "datareporting.policy.dataSubmissionEnabled": False,
    "dom.push.connection.enabled": False,
    "media.gmp-manager.updateEnabled": False,
    "dom.ipc.processPrelaunch.enabled": False,
}
# Each command's path in WebDriver, and its name in Marionette, which is the same protocol over a plain socket.
MARIONETTE_NAMES = {
    "url": "Navigate",
    "execute/sync": "ExecuteScript",
    "actions": "PerformActions",
    "window/rect": "SetWindowRect",
    "screenshot": "TakeScreenshot",
}
PLACE = """const found = document.querySelector(arguments[0]);
found?.scrollIntoView({ block: "nearest" });
const box = found?.getBoundingClientRect();
return box?.width ? [box.x + box.width * arguments[1], box.y + box.height / 2].map(Math.round) : null;"""


def eventually(find):
    """The first result that is true. A program that is still starting raises OSError or an HTTP error."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while time.monotonic() < deadline:
        with suppress(OSError, httpx.ConnectError):
            if found := find():
                return found
        time.sleep(0.03)
    raise TimeoutError


class Window:
    """Real key presses and clicks, in a window of a laptop's size."""

    def __init__(self, send):
        self._send = send
        send("window/rect", {"width": 1366, "height": 768})

    def open(self, address):
        self._send("url", {"url": address})

    def run(self, script, *arguments):
        return self._send("execute/sync", {"script": script, "args": arguments})

    def wait_for(self, selector, across=0.5):
        """The place of an element, once it is in view."""
        return eventually(lambda: self.run(PLACE, selector, across))

    def text(self, selector):
        self.wait_for(selector)
        return self.run("return document.querySelector(arguments[0]).textContent", selector)

    def click(self, selector, across=0.5, times=1):
        x, y = self.wait_for(selector, across)
        clicks = [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")] * times
        self._act("pointer", [{"type": "pointerMove", "x": x, "y": y, "duration": 0}, *clicks])

    def press(self, *keys):
        self._act("key", [{"type": way, "value": KEYS.get(key, key)} for key in keys for way in ("keyDown", "keyUp")])

    def screenshot(self):
        return base64.b64decode(self._send("screenshot", None))

    def _act(self, kind, actions):
        self._send("actions", {"actions": [{"type": kind, "id": kind, "actions": actions}]})


@contextmanager
def started(name, *arguments, home, stdout=subprocess.DEVNULL, **variables):
    """A program that sees nothing of the user's own desktop, settings or proxy."""
    program = shutil.which(name) or pytest.skip(f"{name} is not on the PATH")
    environment = {"PATH": os.environ["PATH"], "HOME": str(home), "NO_AT_BRIDGE": "1", **variables}
    environment |= dict.fromkeys(("DBUS_SESSION_BUS_ADDRESS", "DBUS_SYSTEM_BUS_ADDRESS"), "disabled:")
    with subprocess.Popen([program, *arguments], env=environment, stdout=stdout, stderr=subprocess.DEVNULL) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextmanager
def firefox(home):
    lines = (f"user_pref({json.dumps(name)}, {json.dumps(value)});" for name, value in FIREFOX_PREFERENCES.items())
    (home / "user.js").write_text("\n".join(lines))
    options = "--headless", "--marionette", "--no-remote", "--profile", home
    with started("firefox-esr", *options, home=home, MOZ_DISABLE_NONLOCAL_CONNECTIONS="1"):
        port = int(eventually((home / "MarionetteActivePort").read_text))
        with socket.create_connection((LOOPBACK, port), PATIENCE_SECONDS) as line, line.makefile("rb") as replies:

            def receive():
                return json.loads(replies.read(int(b"".join(iter(lambda: replies.read(1) or b":", b":")))))

            def ask(name, body):
                message = json.dumps([0, 0, f"WebDriver:{name}", body or {"full": False}]).encode()
                line.sendall(b"%d:%s" % (len(message), message))
                *_, error, result = receive()
                assert not error, error
                return result.get("value")

            receive()
            ask("NewSession", {"capabilities": {}})
            yield Window(lambda command, body: ask(MARIONETTE_NAMES[command], body))


@contextmanager
def webkit(home):
    with ExitStack() as stack:
        options = "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1400x900x24"
        screen = stack.enter_context(started("Xvfb", *options, home=home, stdout=subprocess.PIPE))
        display, port = f":{int(screen.stdout.readline())}", claim_port(LOOPBACK, 0)[1]
        stack.enter_context(started("WebKitWebDriver", f"--port={port}", home=home, DISPLAY=display))
        address = f"http://{LOOPBACK}:{port}"
        driver = stack.enter_context(httpx.Client(base_url=address, timeout=PATIENCE_SECONDS, trust_env=False))

        def ask(path, body):
            reply = driver.request("GET" if body is None else "POST", path, json=body)
            assert reply.is_success, reply.text
            return reply.json()["value"]

        session = f"session/{eventually(lambda: ask('session', {'capabilities': {}}))['sessionId']}"
        stack.callback(driver.delete, session)
        yield Window(lambda command, body: ask(f"{session}/{command}", body))
