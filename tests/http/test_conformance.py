"""The official conformance suite. It fails both on a new failure and on a listed scenario that passes."""

import json
import subprocess

import pytest

from tests.http.harness import node_24

ASKING_FOR_INPUT = """
    basic-elicitation basic-sampling basic-list-roots request-state multiple-input-requests multi-round
    missing-input-response non-tool-request result-type tampered-state capability-check ignore-extra-params
"""
NOT_APPLICABLE = {
    "2025-11-25": [
        *("tools-call-sampling", "tools-call-elicitation", "elicitation-sep1034-defaults", "elicitation-sep1330-enums"),
        *("logging-set-level", "tools-call-with-logging", "resources-subscribe", "resources-unsubscribe"),
    ],
    "2026-07-28": [f"input-required-result-{name}" for name in ASKING_FOR_INPUT.split()],
}
"""docs/deployment.md says why."""


@pytest.mark.parametrize("revision", NOT_APPLICABLE)
def test_every_scenario_that_applies_passes(serve_http, tmp_path, revision):
    suite = node_24("node_modules/.bin/conformance", "server", "--requirements", revision)
    server = serve_http("[auth]\nanonymous = true\n[http]\ncaller_rate = 1000", plugins=["conformance"])
    (tmp_path / "expected.yml").write_text(json.dumps({"server": NOT_APPLICABLE[revision]}), "utf-8")
    command = [*suite, "--url", server.url, "--expected-failures", "expected.yml"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8", check=False, timeout=300)
    assert done.returncode == 0, done.stdout[-5000:] + done.stderr[-2000:]
    assert "✓ tools-call-with-progress" in done.stdout
    assert "Traceback" not in server.log
