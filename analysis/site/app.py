"""The site's addresses. Each starts with its language, and none changes anything."""

import base64
import hashlib
import re
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import partial
from typing import Any, Final
from urllib.parse import quote, urlencode, urlsplit

from flask import Flask, Response, g, redirect, request
from werkzeug.exceptions import HTTPException
from werkzeug.wrappers import Response as BaseResponse

from netcensus.snapshot.withheld import Withheld

from ..language import LOCALES, Language
from ..names import readable
from ..search.index import Index
from . import downloads
from .catalogue import Catalogue
from .database import SiteDatabase
from .finding import Finder, host_name
from .linking import with_links
from .listings import LISTINGS, Selection
from .refusal import Refusal
from .sandbox import Limits, Sandbox
from .searching import Searcher
from .templating import SCRIPT, Templates

SCRIPT_HASH: Final = base64.b64encode(hashlib.sha256(SCRIPT.encode()).digest()).decode()
HEADERS: Final = {
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'unsafe-inline'; img-src data:; form-action 'self'; base-uri 'none'; "
        f"frame-ancestors 'none'; script-src 'sha256-{SCRIPT_HASH}'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}
MEDIA_TYPES: Final = {"html": "text/html", "csv": "text/csv", "json": "application/json"}
# The listing that holds the row of each kind of profile.
PROFILES: Final = {"site": "sites", "domain": "domains", "provider": "providers"}


def create_app(
    database: SiteDatabase, limits: Limits | None = None, names: Collection[str] = (), withheld: Withheld | None = None
) -> Flask:
    """With `names`, only requests for those hosts are answered. `withheld` is what the file was prepared for."""
    app = Flask(__name__, static_folder=None)
    site = SiteApp(database, limits or Limits(), names, withheld)
    lang = f"/<any({', '.join(LOCALES)}):lang>"
    listing = f"{lang}/<any({', '.join(map(repr, LISTINGS))}):name>"
    views: dict[str, Callable[..., Any]] = {
        "/": site.start,
        "/robots.txt": site.robots,
        f"{lang}/": site.report,
        f"{lang}/<path:path>": site.report,
        listing: site.listing,
        f"{listing}.csv": site.listing_csv,
        f"{lang}/<any({', '.join(PROFILES)}):kind>/<path:name>": site.profile,
        f"{lang}/search": site.search,
        f"{lang}/query": site.query,
        f"{lang}/query.csv": site.query_csv,
    }
    for rule, view in views.items():
        app.add_url_rule(rule, view_func=view)
    app.before_request(site.admit)
    app.after_request(_secure)
    app.register_error_handler(Refusal, site.refuse)
    app.register_error_handler(HTTPException, site.fail)
    return app


class SiteApp:
    def __init__(
        self, database: SiteDatabase, limits: Limits, names: Collection[str], withheld: Withheld | None
    ) -> None:
        self._database = database
        self._finder = Finder(database)
        self._catalogue = Catalogue(database)
        self._sandbox = Sandbox(database.path, limits, self._catalogue.definitions)
        self._names = names
        self._searcher = Searcher(Index.of(database.path.parent.parent, withheld))
        self._templates = {lang: Templates(database, self._finder, lang) for lang in LOCALES}

    def admit(self) -> None:
        first = request.path.split("/")[1]
        g.lang = first if first in LOCALES else request.accept_languages.best_match(LOCALES, "en")
        # Otherwise a page elsewhere could read a private site, by pointing a name of its own at loopback.
        if self._names and urlsplit(f"//{request.host}").hostname not in self._names:
            raise Refusal(400, "host")
        if self._database.manifest["is_brief"] and request.endpoint in ("query", "query_csv"):
            raise Refusal(503, "brief")

    def start(self) -> BaseResponse:
        return redirect(f"/{g.lang}/")

    def robots(self) -> Response:
        """The orders and filters of the lists are an endless site to a crawler."""
        return Response("User-agent: *\nDisallow: /*?\nDisallow: /*.csv\n", mimetype="text/plain")

    def report(self, lang: str, path: str = "index.html") -> Response:
        content = self._database.report_file(lang, path)
        if content is None:
            raise Refusal(404, "missing")
        if path.endswith(".html"):
            page = with_links(content.decode(), self._database, self._templates[lang].link)
            bar = self._render("bar", current="report")
            content = re.sub("<body[^>]*>", lambda body: body[0] + bar, page, count=1).encode()
        elif path.endswith(".csv") and (reader := self._reader()):
            content = downloads.for_spreadsheet(content, reader)
        return Response(content, mimetype=MEDIA_TYPES.get(path.rpartition(".")[2], "text/plain"))

    def listing(self, lang: str, name: str) -> str:
        return self._render("listing", current=name, selection=self._selection(name))

    def listing_csv(self, lang: str, name: str) -> Response:
        columns, rows = self._selection(name).download()
        return self._csv(name, columns, ([row[column] for column in columns] for row in rows))

    def profile(self, lang: str, kind: str, name: str) -> str | BaseResponse:
        listing, templates = LISTINGS[PROFILES[kind]], self._templates[lang]
        came_from = None
        if find := {"site": self._finder.site, "domain": self._finder.domain}.get(kind):
            name = host_name(name)
            if (found := find(name)) and found != name:
                return redirect(templates.link(kind, found, asked=name))
            asked = host_name(request.args.get("asked", ""))
            came_from = asked if asked and asked != name and find(asked) == name else None
        rows = self._database.rows(f"FROM {listing.table} WHERE {listing.shown[0]} = $name", name=name)
        if not rows and kind == "site":  # A host that gave no resource still has its outcomes to show.
            rows = self._database.rows("SELECT host FROM discovered WHERE host = $name LIMIT 1", name=name)
        if not rows:
            raise Refusal(404, "unknown", name=readable(name))
        values = {"kind": kind, "name": name, "came_from": came_from, "row": rows[0]}
        return self._render("profile", current=PROFILES[kind], sections=templates.sections(kind), **values)

    def search(self, lang: str) -> tuple[str, int]:
        values, status = self._searcher.answer(request.args)
        return self._render("search", current="search", **values), status

    def query(self, lang: str) -> tuple[str, int]:
        sql = request.args.get("sql", "")
        values = {"sql": sql, "draft": request.args.get("draft"), "limits": self._sandbox.limits}
        page = partial(self._render, "query", current="query", catalogue=self._catalogue, **values)
        try:
            return page(answer=self._sandbox.run(sql) if sql.strip() else None, refusal=None), 200
        except Refusal as refusal:
            return page(answer=None, refusal=refusal), refusal.status

    def query_csv(self, lang: str) -> Response:
        answer = self._sandbox.run(request.args.get("sql", ""))
        return self._csv(f"query-first-{len(answer.rows)}-rows" if answer.cut else "query", answer.columns, answer.rows)

    def refuse(self, refusal: Refusal) -> tuple[str, int]:
        return self._render("refusal", current=None, refusal=refusal), refusal.status

    def fail(self, error: HTTPException) -> tuple[str, int, list[tuple[str, str]]]:
        status = error.code or 500
        reason = {404: "missing", 405: "read_only"}.get(status, "failed")
        return *self.refuse(Refusal(status, reason)), error.get_headers()

    def _render(self, template: str, **values: Any) -> str:
        rest = quote(request.path.removeprefix(f"/{g.lang}")) if request.path.startswith(f"/{g.lang}/") else "/"
        here = rest + (f"?{urlencode(request.args)}" if request.args else "")
        return self._templates[g.lang].render(template, here=here, **values)

    def _selection(self, name: str) -> Selection:
        return Selection(self._database, self._finder, name, request.args)

    def _reader(self) -> Language | None:
        """The language of the spreadsheet that a CSV file is for. None if it is for a program."""
        language = self._templates[g.lang].language
        wanted = request.args.get("format") or downloads.usual_format(language)
        if wanted not in downloads.FORMATS:
            raise Refusal(400, "choice", name="format", value=wanted[:50], choices=", ".join(downloads.FORMATS))
        return language if wanted == "spreadsheet" else None

    def _csv(self, name: str, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> Response:
        headers = {"Content-Disposition": f"attachment; filename={name}.csv"}
        return Response(downloads.csv_bytes(columns, rows, self._reader()), mimetype="text/csv", headers=headers)


def _secure(response: Response) -> Response:
    response.headers.update(HEADERS)
    return response
