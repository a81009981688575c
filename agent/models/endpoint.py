"""Where requests go and which secrets go with them. This file alone decides who gets a key."""

import hashlib
import ipaddress
import re
from base64 import b64encode
from dataclasses import dataclass, field
from urllib.parse import SplitResult, parse_qsl, unquote, urlsplit

from agent.models.base import ModelError
from agent.models.providers import (
    PROVIDERS,
    ModelChoice,
    Provider,
    provider_named,
    variable,
    without_credentials,
)


@dataclass(frozen=True)
class Endpoint:
    provider: Provider
    url: str  # with no credentials; empty when the address is missing or unreadable
    key: str = field(default="", repr=False)
    login: str = field(default="", repr=False)  # "name:password", from the address
    query: str = field(default="", repr=False)  # from the address, where some gateways want a key
    key_variable: str | None = None  # the variable whose key may be sent to this address

    @property
    def id(self) -> str:
        """Tells servers apart without giving their address away."""
        if self.provider.id == "builtin":  # its port changes with each start
            return "builtin"
        return f"{self.provider.id}-{hashlib.sha256(self.url.encode()).hexdigest()[:10]}"

    @property
    def subject(self) -> str:
        """The server, as the subject of a sentence."""
        unnamed = {"builtin": "The built-in model", "custom": "The server"}
        return unnamed.get(self.provider.id, self.provider.label)

    @property
    def on_this_machine(self) -> bool:
        host = urlsplit(self.url).hostname or ""
        try:
            address = ipaddress.ip_address(host)
        except ValueError:
            return host == "localhost"
        return address.is_loopback or address.is_unspecified

    def headers(self, listing: bool = False) -> dict[str, str]:
        """The headers that identify the user. Raises when no request could succeed."""
        if not self.url:
            raise ModelError(
                "The server's address is missing or not valid. Give one such as "
                "http://localhost:8000/v1, in the settings or as OPENAI_BASE_URL."
            )
        if not self.key and not self.provider.local and self.url == self.provider.base_url:
            raise ModelError(
                f"{self.subject} needs a key. Paste one in the settings, "
                f"or set {self.provider.key_variable}."
            )
        if not re.fullmatch(r"[!-~]*", self.key):
            raise ModelError("The key holds a space or a character that no key has. Copy it again.")
        headers = {}
        if self.url == self.provider.base_url:
            named = self.provider.header_variables
            headers = {header: variable(name) for header, name in named if variable(name)}
        if listing and (special := self.provider.listing_headers):
            headers |= {header: value.format(key=self.key) for header, value in special}
        elif self.login:
            headers["Authorization"] = f"Basic {b64encode(self.login.encode()).decode()}"
        elif self.key:
            headers["Authorization"] = f"Bearer {self.key}"
        return headers

    def redact(self, text: str) -> str:
        """Servers repeat what they were sent, keys included, whole or with the middle starred."""
        secrets = [self.key, b64encode(self.login.encode()).decode(), *self.login.split(":", 1)]
        secrets += [self.query, *(value for _, value in parse_qsl(self.query))]
        for secret in sorted(filter(None, secrets), key=len, reverse=True):
            # A stand-in key such as "x" must not take letters out of ordinary words.
            pattern = re.escape(secret) if len(secret) > 7 else rf"(?<!\w){re.escape(secret)}(?!\w)"
            text = re.sub(pattern, "[hidden]", text)
        pieces = {self.key[start : start + 8] for start in range(len(self.key) - 7)}

        def hide(word: re.Match[str]) -> str:
            partial = "***" in word[0] or any(piece in word[0] for piece in pieces)
            return "[hidden]" if partial else word[0]

        return re.sub(r"[^\s\"']+", hide, text)


def resolve(choice: ModelChoice) -> Endpoint:
    provider = provider_named(choice.provider)
    from_environment = variable("OPENAI_BASE_URL")
    address = (choice.base_url or "").strip() or provider.base_url or from_environment
    trusted = bool(from_environment) and _base_url(address) == _base_url(from_environment)
    if trusted and address == without_credentials(address):
        address = from_environment
    url, parts = _base_url(address), _split(address)
    if provider.id == "custom":  # a hosted provider has its quirks under any name
        hosted = (row for row in PROVIDERS.values() if row.base_url == url and not row.local)
        provider = next(hosted, provider)

    own_address = url in (provider.base_url, provider.older_url)
    names = [provider.key_variable] if own_address and provider.key_variable else []
    names += ["OPENAI_API_KEY"] if trusted else []
    keys = [choice.key.get_secret_value() if choice.key else "", *map(variable, names)]
    return Endpoint(
        provider,
        url,
        key=next((key.strip().strip("\"'") for key in keys if key.strip()), ""),
        login=unquote(f"{parts.username}:{parts.password or ''}") if "@" in parts.netloc else "",
        query=parts.query,
        key_variable=names[0] if names else None,
    )


def _split(address: str) -> SplitResult:
    """The parts of an address as people type it; all empty when it is not one."""
    if "://" not in address:
        nearby = re.match(r"localhost|[\d.]+(/|$)|[^/]*:\d+(/|$)", without_credentials(address))
        address = f"{'http' if nearby else 'https'}://{address}"
    try:
        parts = urlsplit(address)
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    return parts if valid and not re.search(r"\s", address) else urlsplit("")


def _base_url(address: str) -> str:
    parts = _split(address)
    if not parts.netloc:
        return ""
    path = (parts.path.rstrip("/") or "/v1").removesuffix("/chat/completions")
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2].lower()}{path}"
