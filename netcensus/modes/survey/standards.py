"""Which standards a site's headers, security.txt and robots.txt keep. See docs/methods/survey.md."""

import re
from datetime import UTC, datetime
from typing import Final

from netcensus.content.mime import media_type
from netcensus.content.robotstxt import Rules, rules_naming
from netcensus.model.fetching import SUCCESSES, FetchResult, Headers

# The product tokens of robots that gather pages to train or to feed language models, in lower case.
AI_CRAWLERS: Final = frozenset(
    {
        *("gptbot", "chatgpt-user", "oai-searchbot"),
        *("claudebot", "claude-web", "claude-user", "claude-searchbot", "anthropic-ai"),
        *("google-extended", "google-cloudvertexbot", "applebot-extended"),
        *("meta-externalagent", "meta-externalfetcher", "facebookbot"),
        *("perplexitybot", "perplexity-user", "cohere-ai", "cohere-training-data-crawler", "mistralai-user"),
        *("ccbot", "bytespider", "amazonbot", "ai2bot", "diffbot", "duckassistbot", "youbot", "omgili", "omgilibot"),
    }
)
# For each header, one of the comma-separated values that a browser acts on.
SECURITY_HEADERS: Final = {
    "content-security-policy": re.compile(
        r"(?:^|;)\s*+(?:[a-z]++-src|frame-ancestors|base-uri|form-action|sandbox|upgrade-insecure-requests"
        r"|block-all-mixed-content|require-trusted-types-for|trusted-types)\b"
    ),
    "permissions-policy": re.compile(r"^[a-z][a-z0-9-]*+=(?:\(|\*|self|\")"),
    "referrer-policy": re.compile(
        r"^(?:no-referrer(?:-when-downgrade)?|same-origin|(?:strict-)?origin(?:-when-cross-origin)?)$"
    ),
    "x-content-type-options": re.compile(r"^nosniff$"),
    "x-frame-options": re.compile(r"^(?:deny|sameorigin)$"),
}

_AGE: Final = re.compile(r'("?)0*+[1-9][0-9]*+\1')
_QUOTED: Final = re.compile(r'"[^"]*+"')
_LONGEST_SECURITY_TXT: Final = 65_536  # Twice what RFC 9116 lets a reader refuse.
_FIELD: Final = re.compile(r"(?:- )?(contact|expires):(.*)", re.I | re.ASCII)  # A signature may put `- ` before a line.
_CONTACT: Final = re.compile(r"(?:mailto:[^\s@]++@|tel:|https://|(?!https?:|mailto:)[a-z][a-z0-9+.-]*+:)\S++", re.I)


def has_hsts(headers: Headers) -> bool:
    """By RFC 6797: only the first header counts, no directive may come twice, and an age of zero withdraws it."""
    policy = next(iter(headers.get("strict-transport-security", ())), "")
    directives = [directive.partition("=") for directive in policy.lower().split(";") if directive.strip()]
    values = {name.strip(): value.strip() for name, _, value in directives}
    return len(values) == len(directives) and _AGE.fullmatch(values.get("max-age", "")) is not None


def advertises_http3(headers: Headers) -> bool:
    """Drafts such as `h3-29` do not count, since browsers no longer speak them."""
    services = [item.strip() for value in headers.get("alt-svc", ()) for item in _QUOTED.sub("", value).split(",")]
    return "clear" not in services and any(service.startswith("h3=") for service in services)


def security_headers(headers: Headers) -> list[str]:
    """Those that are sent with a value that protects, sorted. HSTS is not among them: see `has_hsts`."""
    return [
        name
        for name, protects in SECURITY_HEADERS.items()
        if any(protects.search(item.strip()) for value in headers.get(name, ()) for item in value.lower().split(","))
    ]


def is_security_txt(result: FetchResult) -> bool:
    """What RFC 9116 requires: plain text, a contact that is a URI, and one date of expiry, which has not passed."""
    if result.status not in SUCCESSES or media_type(result.headers.get("content-type"))[0] != "text/plain":
        return False
    text = result.body[:_LONGEST_SECURITY_TXT].decode("utf-8-sig", errors="replace")
    if text.lstrip().startswith("<"):
        return False
    fields: dict[str, list[str]] = {"contact": [], "expires": []}
    for line in text.partition("-----BEGIN PGP SIGNATURE-----")[0].splitlines():
        if field := _FIELD.match(line.strip()):
            fields[field[1].lower()].append(field[2].strip())
    if len(fields["expires"]) != 1 or not any(map(_CONTACT.fullmatch, fields["contact"])):
        return False
    try:
        expires = datetime.fromisoformat(fields["expires"][0].upper())
    except ValueError:
        return False
    return expires.replace(tzinfo=expires.tzinfo or UTC).timestamp() > result.started_at


def excludes_ai_crawlers(robots_txt: str) -> bool:
    """Whether a group that names one of them shuts it out of the root. A rule for `*` is not about them."""
    return any(not Rules(rules).allow("http://site.invalid/") for rules in rules_naming(robots_txt, AI_CRAWLERS))
