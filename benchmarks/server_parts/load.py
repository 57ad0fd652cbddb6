"""The load generator. It speaks HTTP itself, because a full client would take more CPU time than the server."""

import asyncio
import json
import re
import time
from dataclasses import dataclass, field

import numpy as np

CONTENT_LENGTH = re.compile(rb"content-length: *(\d+)", re.IGNORECASE)
WINDOW = {"width": 1366, "height": 650}


class Failed(Exception):
    """A reply other than 200."""


LOST = (OSError, EOFError, Failed)


@dataclass
class Client:
    """One browser's connection, which is kept alive. `seconds` collects each request's time, by name."""

    port: int
    seconds: dict[str, list[float]] = field(default_factory=dict)
    headers: str = ""
    streams: tuple[asyncio.StreamReader, asyncio.StreamWriter] | None = None

    async def request(self, name, method, path, body=None, content_type="application/json"):
        content = b"" if body is None else (body if isinstance(body, str) else json.dumps(body)).encode()
        head = f"{method} {path} HTTP/1.1\r\nHost: 127.0.0.1\r\n{self.headers}Content-Type: {content_type}\r\n"
        start = time.perf_counter()
        try:
            if self.streams is None or self.streams[0].at_eof():
                self.streams = await asyncio.open_connection("127.0.0.1", self.port, limit=2**20)
            reader, writer = self.streams
            writer.write(f"{head}Content-Length: {len(content)}\r\n\r\n".encode() + content)
            reply_head = await reader.readuntil(b"\r\n\r\n")
            reply = await reader.readexactly(int(CONTENT_LENGTH.search(reply_head)[1]))
        except LOST:
            self.close()
            raise
        self.seconds.setdefault(name, []).append(time.perf_counter() - start)
        if reply_head[9:12] != b"200":
            raise Failed(f"{path}: {reply_head[9:12]} {reply[:200]}")
        return reply

    def close(self):
        if self.streams:
            self.streams[1].close()
        self.streams = None


def response_to(step):
    """A typical trial's record, the same for both servers."""
    position = step["position"]
    return {
        "position": position,
        "answers": {"change": 1 + position % 5, "natural": 1 + position % 3} if step["rated"] else {},
        "response_ms": 6200.5 + position,
        "trace": {"toggle_ms": [1200.1, 2400.2, 3300.3, 4100.4]},
        "drawn_width": 440.0,
        "drawn_height": 587.0,
        "pixel_ratio": 2.0,
        "focus_losses": 0,
        "unfocused_ms": 0,
    }


async def enrol(client, person):
    """Enter and consent as the page does, and return the session. Like the page, it can be run again."""
    key = f"browser-of-{person}".ljust(16, "x")
    entered = json.loads(
        await client.request("enter", "POST", "/api/enter", {"link": {"participant": person}, "key": key})
    )
    if "ticket" in entered:
        body = {"ticket": entered["ticket"], "consent": entered["consent"], "key": key, "adult": True, "window": WINDOW}
        entered = json.loads(await client.request("consent", "POST", "/api/consent", body))
    client.headers = f"Authorization: Bearer {entered['token']}\r\n"
    return entered if "steps" in entered else json.loads(await client.request("session", "GET", "/api/session"))


async def save(client, step):
    await client.request("save", "POST", "/api/responses", {"responses": [response_to(step)]})


async def finish(client):
    await client.request("finish", "POST", "/api/finish", {})


def p99_ms(seconds):
    return 1000 * float(np.percentile(seconds, 99))
