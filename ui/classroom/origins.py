"""Where a request comes from, as far as its connection and its headers can tell."""

from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.requests import HTTPConnection

from ui.classroom.site import Site

# The starts of header names that proxies and tunnels add.
FORWARDING = (
    *("forwarded", "via", "x-forwarded-", "x-real-ip", "x-client-ip", "x-original-", "x-envoy-"),
    *("true-client-ip", "cf-", "fly-", "tailscale-", "ngrok-"),
)


def is_open(site: Site) -> bool:
    """Whether its owner opened this server to the network."""
    return bool(site.settings.public_url) or not _is_loopback(site.listens_on)


def is_local(connection: HTTPConnection, site: Site) -> bool:
    """Headers can be forged, so on a server that was opened, nobody is the local user."""
    return (
        not is_open(site)
        and connection.client is not None
        and _is_loopback(connection.client.host)
        and _is_loopback(_host_name(connection.headers.get("host", "")))
        and not any(name.startswith(FORWARDING) for name in connection.headers)
    )


def is_from_our_page(connection: HTTPConnection, site: Site) -> bool:
    """False when another site's page makes the request, even one on another port of this host."""
    headers = connection.headers
    if "origin" not in headers:  # not a browser, so it has nobody's cookies but its own
        return True
    ours = (
        headers.get("host", ""),
        _first(headers.get("x-forwarded-host", "")),
        urlsplit(site.settings.public_url or "").netloc,
    )
    return headers["origin"].partition("://")[2].lower() in {each.lower() for each in ours if each}


def is_https(connection: HTTPConnection) -> bool:
    forwarded = _first(connection.headers.get("x-forwarded-proto", ""))
    posted_from = connection.headers.get("origin", "").partition(":")[0]
    return "https" in (connection.scope["scheme"], forwarded, posted_from)


def _first(values: str) -> str:
    return values.partition(",")[0].strip()


def _host_name(header: str) -> str:
    name, _, port = header.rpartition(":")
    return (name if port.isdigit() else header).strip("[]").lower()


def _is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
