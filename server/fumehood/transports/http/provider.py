"""An identity provider's signing keys. Only the policy says where they are fetched from, never a token."""

import contextlib
import http.client
import json
import logging
import math
import time
import urllib.error
import urllib.request
from typing import Any
from urllib.parse import urlsplit

import anyio
import anyio.to_thread
import jwt

from fumehood.transports.http.address import is_secure
from fumehood.transports.http.refusal import Refusal, invalid_token

log = logging.getLogger(__name__)

FETCH_SECONDS = 5
DOCUMENT_BYTES = 1 << 20
RETRY_SECONDS = 5
"""The least time between fetches, however many tokens name an unknown key."""
FRESH_SECONDS = 300
STALE_SECONDS = 86_400
"""How long the last keys still serve while the provider cannot be reached."""


class _SecureRedirects(urllib.request.HTTPRedirectHandler):
    def redirect_request(self, *arguments: Any) -> urllib.request.Request | None:
        return super().redirect_request(*arguments) if is_secure(arguments[-1]) else None


def _get(url: str) -> dict[str, Any]:
    if not is_secure(url):
        raise ValueError(f"{url} is not https")
    request = urllib.request.Request(url, headers={"Accept": "application/json", "User-Agent": "fumehood"})
    with urllib.request.build_opener(_SecureRedirects).open(request, timeout=FETCH_SECONDS) as response:
        document = json.loads(response.read(DOCUMENT_BYTES))
    if not isinstance(document, dict):
        raise ValueError(f"{url} is not a JSON object")
    return document


class Provider:
    def __init__(self, issuer: str, jwks_url: str | None) -> None:
        self.issuer, self.jwks_url = issuer, jwks_url
        self._keys: dict[str | None, dict[str, Any]] = {}
        self._fetched = self._tried = -math.inf
        self._fetching = anyio.Lock()

    async def key(self, key_id: str | None) -> dict[str, Any]:
        """A JWK. Only a token with an unknown key ever waits for the provider."""
        if not self._holds(key_id):
            await self._refresh(RETRY_SECONDS)
        if self._holds(key_id):
            return self._keys[key_id]
        if self._fetched < self._tried:
            raise Refusal(503, "The identity provider cannot be reached to check this token. Retry later.")
        raise invalid_token("the provider has no such key")

    async def keep_fresh(self) -> None:
        """Call often. This is how a key that the provider has withdrawn stops working."""
        await self._refresh(RETRY_SECONDS if self._fetched < self._tried else FRESH_SECONDS)

    def _holds(self, key_id: str | None) -> bool:
        return key_id in self._keys and time.monotonic() < self._fetched + STALE_SECONDS

    async def _refresh(self, unless_within: float) -> None:
        async with self._fetching:
            if time.monotonic() < self._tried + unless_within:
                return
            try:
                with anyio.fail_after(FETCH_SECONDS):
                    self._keys = await anyio.to_thread.run_sync(self._fetch, abandon_on_cancel=True)
            except (OSError, ValueError, http.client.HTTPException) as error:
                if self._fetched >= self._tried:
                    log.warning("Cannot fetch the keys of %s: %s", self.issuer, str(error) or "no answer in time")
                self._tried = time.monotonic()
            else:
                self._fetched = self._tried = time.monotonic()

    def _fetch(self) -> dict[str | None, dict[str, Any]]:
        listed = _get(self.jwks_url or self._discover()).get("keys")
        keys: dict[str | None, dict[str, Any]] = {}
        for key in listed if isinstance(listed, list) else ():
            with contextlib.suppress(jwt.PyJWTError, AttributeError, TypeError):  # one odd key must not cost the rest
                if key.get("use", "sig") == "sig" and jwt.PyJWK(key).key_type != "oct":
                    keys[key.get("kid")] = key
        if not keys:
            raise ValueError("it lists no public signing key")
        return keys | {None: next(iter(keys.values()))} if len(keys) == 1 else keys

    def _discover(self) -> str:
        """By OpenID Connect Discovery, or else RFC 8414."""
        base = urlsplit(self.issuer.rstrip("/"))
        try:
            metadata = _get(f"{base.geturl()}/.well-known/openid-configuration")
        except urllib.error.HTTPError:
            metadata = _get(base._replace(path=f"/.well-known/oauth-authorization-server{base.path}").geturl())
        if metadata.get("issuer") != self.issuer:
            raise ValueError(f"it calls itself {metadata.get('issuer')}, and auth.issuer must be exactly that")
        return str(metadata.get("jwks_uri"))
