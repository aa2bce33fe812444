"""Where edits may be sent."""

from contextlib import suppress
from ipaddress import ip_address
from urllib.parse import urlsplit

from converters.errors import SegueError

TOKEN_VARIABLE = "SEGUE_OTLP_TOKEN"
_PATH = "/v1/logs"


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    with suppress(ValueError):
        return ip_address(host).is_loopback
    return host == "localhost"


def logs_url(endpoint: str) -> str:
    """Its errors never repeat the endpoint, which may hold a password."""
    try:
        parts = urlsplit(endpoint)
        sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        sound = False
    if not sound or not all("!" <= character <= "~" for character in endpoint):
        raise SegueError("The endpoint is not a URL.", "Give one such as https://collector.example.com:4318.")
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise SegueError("The endpoint may hold no password or query.", f"Put a token in {TOKEN_VARIABLE}.")
    if parts.scheme == "http" and not is_loopback(endpoint):
        raise SegueError("The endpoint must use HTTPS, unless it is on loopback.", "Change its scheme.")
    return f"{parts.scheme}://{parts.netloc}{parts.path.rstrip('/').removesuffix(_PATH)}{_PATH}"
