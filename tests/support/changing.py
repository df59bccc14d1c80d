"""A site that answers conditional requests, and whose pages a test changes between censuses."""

import zlib

from tests.support.web import NOT_FOUND


class ChangingSite:
    """`pages` holds whole responses by target. Each gets an ETag, unless it has a Last-Modified."""

    def __init__(self, web, host, pages):
        self.pages, self.home, self.sent = pages, f"http://{host}", []
        web.site(host, self._answer)

    def _answer(self, hit):
        if not (response := self.pages.get(hit.target)):
            return NOT_FOUND
        if b"\r\nLast-Modified: " in response:
            unchanged = f"Last-Modified: {hit.headers.get('if-modified-since')}\r\n".encode() in response
        else:
            tag = f'"{zlib.crc32(response)}"'
            unchanged = hit.headers.get("if-none-match") == tag
            response = response.replace(b"\r\n", f"\r\nETag: {tag}\r\n".encode(), 1)
        if unchanged:
            return b"HTTP/1.1 304 Not Modified\r\n\r\n"
        self.sent.append(hit.target)
        return response
