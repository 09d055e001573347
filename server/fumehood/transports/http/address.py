"""Where the server listens, what clients call it, and which of them may reach it unencrypted."""

import ipaddress
import socket
import ssl
from dataclasses import dataclass
from functools import lru_cache
from urllib.parse import urlsplit

from fumehood.toolkit.errors import FumehoodError

ENDPOINT = "/mcp"


class AddressError(FumehoodError):
    """The server cannot listen as it was asked to, or should not."""


@lru_cache(64)
def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


@lru_cache(64)
def host_of(url: str) -> str:
    """In lower case and without a port, or empty if there is none."""
    try:
        return urlsplit(url).hostname or ""
    except ValueError:
        return ""


def is_secure(url: str) -> bool:
    host = host_of(url)
    return bool(host) and (url.startswith("https://") or (url.startswith("http://") and is_loopback(host)))


@dataclass(frozen=True)
class Address:
    host: str
    port: int
    public_url: str | None = None
    certificate: str | None = None
    key: str | None = None
    behind_proxy: bool = False

    def __post_init__(self) -> None:
        if self.key and not self.certificate:
            raise AddressError("--tls-key needs --tls-cert.")
        if not is_loopback(self.host) and not (self.certificate or self.behind_proxy):
            raise AddressError(
                f"On {self.host}, tokens and files would cross the network unencrypted. Give --tls-cert and "
                "--tls-key, or --behind-tls-proxy if a proxy provides TLS."
            )
        if not self.public_url and (self.behind_proxy or self.host in ("0.0.0.0", "::")):
            raise AddressError("Say where clients find this server, as in --url https://fumehood.example.com/mcp.")
        if self.public_url and not (is_secure(self.public_url) and self.public_url.endswith(ENDPOINT)):
            raise AddressError(f"--url must begin with https:// and end in {ENDPOINT}.")

    @property
    def url(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return self.public_url or f"http{'s' if self.certificate else ''}://{host}:{self.port}{ENDPOINT}"

    @property
    def is_local(self) -> bool:
        """Whether only this machine is meant to reach it."""
        return is_loopback(self.host) and is_loopback(host_of(self.url)) and not self.behind_proxy

    def listen(self) -> socket.socket:
        try:
            family = socket.AF_INET6 if ":" in self.host else socket.AF_INET
            listener = socket.create_server((self.host, self.port), family=family)
        except OSError as error:
            raise AddressError(f"Cannot listen on {self.host}:{self.port}: {error.strerror}.") from None
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # connections inherit it
        return listener

    def tls(self) -> ssl.SSLContext | None:
        if not self.certificate:
            return None
        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        try:
            context.load_cert_chain(self.certificate, self.key, password="")
        except OSError as error:
            reason = "give a PEM certificate and its unencrypted key" if isinstance(error, ssl.SSLError) else error
            raise AddressError(f"Cannot use the certificate {self.certificate}: {reason}.") from None
        return context
