"""As an OAuth resource server, against an independent OpenID provider."""

import base64
import contextlib
import hmac
import json
import socket
import time

import anyio
import httpx2
import jwt
import mcp
import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec, rsa
from mcp.client.auth.extensions.client_credentials import ClientCredentialsOAuthProvider
from mcp.client.streamable_http import streamable_http_client

from fumehood.transports.http import provider as key_source
from fumehood.transports.http.refusal import Refusal
from tests.http.harness import HttpClient, free_port, is_listening, node_24, running, serving, stateless, write_tokens
from tests.support import eventually

KEYS = {name: rsa.generate_private_key(65537, 2048) for name in ("old", "new")}
CURVE_KEY = ec.generate_private_key(ec.SECP256R1())
LIST = stateless("tools/list")
POLICY = """
[auth]
issuer = "{issuer}"
groups_claim = "realm.roles"
scopes = ["examine"]
[[access]]
groups = ["engineering"]
tools = ["codeStats"]
[[access]]
groups = ["hiring"]
tools = ["readFile"]
"""


@contextlib.contextmanager
def providing(folder, port, *key_names):
    keys = [jwt.algorithms.RSAAlgorithm.to_jwk(KEYS[name], as_dict=True) | {"kid": name} for name in key_names]
    keys.append(jwt.algorithms.ECAlgorithm.to_jwk(CURVE_KEY, as_dict=True) | {"kid": "curve"})
    keys = [{name: value for name, value in key.items() if name != "key_ops"} for key in keys]
    (folder / "keys.json").write_text(json.dumps({"keys": keys}), "utf-8")
    with running(node_24("provider.js", port, folder / "keys.json"), folder / "provider.log") as process:
        eventually(lambda: is_listening(port) or process.poll())
        assert process.poll() is None, (folder / "provider.log").read_text("utf-8")
        yield f"http://127.0.0.1:{port}"


def issued(issuer, name, audience, scope="examine"):
    form = {"grant_type": "client_credentials", "resource": audience, "scope": scope}
    return httpx2.post(f"{issuer}/token", data=form, auth=(name, "secret"), trust_env=False).json()["access_token"]


@pytest.fixture(scope="module")
def issuer(tmp_path_factory):
    with providing(tmp_path_factory.mktemp("provider"), free_port(), "old") as url:
        yield url


@pytest.fixture(scope="module")
def served(issuer, tmp_path_factory):
    folder = tmp_path_factory.mktemp("served")
    (folder / "policy.toml").write_text(POLICY.format(issuer=issuer), "utf-8")
    with serving(folder / "log", "--policy", folder / "policy.toml", cwd=folder) as server:
        yield server
    assert "Traceback" not in server.log


@pytest.fixture
def claims(issuer, served):
    return jwt.decode(issued(issuer, "alice", served.url), options={"verify_signature": False})


def signed(claims, key=KEYS["old"], algorithm="RS256", kid="old"):
    return jwt.encode({name: value for name, value in claims.items() if value}, key, algorithm, {"kid": kid})


def test_groups_in_the_token_decide_the_tools(issuer, served):
    assert served.token is None
    assert list(served.client(issued(issuer, "alice", served.url)).tools()) == ["codeStats"]
    assert list(served.client(issued(issuer, "bob", served.url)).tools()) == ["readFile"]


def test_the_challenge_leads_to_the_metadata(issuer, served):
    client, path = HttpClient(served.port), "/.well-known/oauth-protected-resource"
    assert client.http(LIST).headers["WWW-Authenticate"] == (
        f'Bearer realm="fumehood", resource_metadata="http://127.0.0.1:{served.port}{path}/mcp", scope="examine"'
    )
    for metadata in (client.get(path).messages[0], client.get(f"{path}/mcp").messages[0]):
        assert (metadata["resource"], metadata["authorization_servers"]) == (served.url, [issuer])


class Forgetful:
    async def get_tokens(self):
        return None

    async def set_tokens(self, tokens):
        pass

    get_client_info, set_client_info = get_tokens, set_tokens


def test_the_python_sdk_signs_in_from_the_challenge(issuer, served):
    auth = ClientCredentialsOAuthProvider(served.url, Forgetful(), "bob", "secret", issuer=issuer)

    async def use():
        async with (
            httpx2.AsyncClient(auth=auth, trust_env=False) as http,
            mcp.Client(streamable_http_client(served.url, http_client=http)) as client,
        ):
            return [tool.name for tool in (await client.list_tools()).tools]

    assert anyio.run(use) == ["readFile"]


def with_public_key_as_secret(claims):
    def part(data):
        return base64.urlsafe_b64encode(data).rstrip(b"=")

    form = serialization.Encoding.PEM, serialization.PublicFormat.SubjectPublicKeyInfo
    body = b".".join(part(json.dumps(each).encode()) for each in ({"alg": "HS256", "kid": "old"}, claims))
    return (body + b"." + part(hmac.digest(KEYS["old"].public_key().public_bytes(*form), body, "sha256"))).decode()


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda claims: signed(claims | {"exp": int(time.time()) - 100}), "it has expired"),
        (lambda claims: signed(claims | {"exp": None}), "it lacks an expiry"),
        (lambda claims: signed(claims | {"nbf": int(time.time()) + 1000}), "not valid yet"),
        (lambda claims: signed(claims | {"aud": "https://other.example/mcp"}), "not its audience"),
        (lambda claims: signed(claims | {"aud": None}), "or an audience"),
        (lambda claims: signed(claims | {"iss": claims["iss"][:-1]}), "another issuer"),
        (lambda claims: signed(claims | {"sub": None}), "names no subject"),
        (lambda claims: signed(claims, KEYS["new"]), "signature is wrong"),
        (lambda claims: signed(claims, KEYS["new"], kid="new"), "no such key"),
        (lambda claims: signed(claims, CURVE_KEY, "ES256"), "not its key's"),
        (lambda claims: signed(claims, None, "none"), "not signed"),
        (with_public_key_as_secret, "not signed"),
        (lambda claims: base64.b64encode(b"[" * 30_000).decode() + ".e30.AA", "not a valid JWT"),
        (lambda claims: base64.b64encode(b'{"alg":"RS256","kid":[]}').decode() + ".e30.AA", "not a valid JWT"),
        (lambda claims: "a.b.c", "not a valid JWT"),
        (lambda claims: "fumehood_guess", "unknown"),
    ],
)
def test_a_bad_token_gets_401_and_the_reason(served, claims, make, reason):
    reply = served.client(make(claims)).http(LIST)
    challenge = reply.headers["WWW-Authenticate"]
    assert reply.status == 401
    assert all(part in challenge for part in ('error="invalid_token"', reason, "resource_metadata="))


def test_other_shapes_of_good_token(served, claims):
    assert served.client(signed(claims, CURVE_KEY, "ES256", "curve")).tools()
    unusual = {"aud": ["other", served.url], "scope": None, "scp": ["examine"], "realm.roles": "hiring"}
    assert list(served.client(signed(claims | unusual)).tools()) == ["readFile"]


def test_too_little_scope_gets_403(issuer, served):
    reply = served.client(issued(issuer, "alice", served.url, scope="")).http(LIST)
    assert reply.status == 403
    assert all(part in reply.headers["WWW-Authenticate"] for part in ('"insufficient_scope"', 'scope="examine"'))


def test_keys_rotate_and_outlive_the_provider(serve_http, tmp_path):
    with providing(tmp_path, port := free_port(), "old") as issuer:
        server = serve_http(POLICY.format(issuer=issuer))
        old = server.client(issued(issuer, "alice", server.url))
        assert old.tools()
    assert server.reload()
    assert old.tools()
    with providing(tmp_path, port, "new"):
        new = server.client(issued(issuer, "alice", server.url))
        eventually(lambda: time.sleep(0.2) or new.http(LIST).status == 200)
    assert old.http(LIST).status == 401


def test_a_withdrawn_key_stops_working_unprompted(tmp_path, monkeypatch):
    monkeypatch.setattr(key_source, "FRESH_SECONDS", 0)

    async def use():
        with providing(tmp_path, port := free_port(), "old") as issuer:
            provider = key_source.Provider(issuer, None)
            assert await provider.key("old")
        with providing(tmp_path, port, "new"):
            await provider.keep_fresh()
            with pytest.raises(Refusal, match="no such key"):
                await provider.key("old")

    anyio.run(use)


def test_a_provider_that_never_answers_costs_only_its_own_callers(serve_http, tmp_path):
    write_tokens(tmp_path / "tokens.json", {"ci": ["engineering"]})
    with socket.create_server(("127.0.0.1", 0)) as silent:
        policy = POLICY.format(issuer=f"http://127.0.0.1:{silent.getsockname()[1]}")
        server = serve_http(policy.replace("[auth]", "[auth]\ntokens = 'tokens.json'"))
        assert server.client("fumehood_ci").tools()
        reply = server.client(signed({"sub": "alice"})).http(LIST)
    assert (reply.status, reply.headers["Retry-After"]) == (503, "5")
    assert "Cannot fetch the keys" in server.log
