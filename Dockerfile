# One image serves as the worker of the container sandboxes, and as the whole server:
#   docker run -i --rm --read-only --network none --cap-drop ALL -v ~/code:/code:ro fumehood:0.1.0 --root /code
# BASE is any image of the Debian family with Python 3.11 or later and its venv module.
ARG BASE=python:3.12-slim

FROM ${BASE} AS build
ENV PIP_DISABLE_PIP_VERSION_CHECK=1 PIP_NO_CACHE_DIR=1 PIP_PROGRESS_BAR=off
RUN headers=$(python3 -c 'import sysconfig; print(sysconfig.get_path("include"))') \
    && apt-get update -qq \
    && apt-get install -y -qq --no-install-recommends gcc libc6-dev $([ -e "$headers/Python.h" ] || echo python3-dev)
COPY requirements/run.txt /tmp/
RUN python3 -m venv /tmp/builder \
    && /tmp/builder/bin/pip download --require-hashes --no-deps --dest /tmp/wheels -r /tmp/run.txt \
    && /tmp/builder/bin/pip install --no-index --no-deps --no-compile /tmp/wheels/*
COPY . /tmp/source
# The lock also holds the build tools. Installing from its files by name leaves those out.
RUN /tmp/builder/bin/pip wheel --no-deps --no-build-isolation --wheel-dir /tmp/wheels /tmp/source \
    && python3 -m venv /opt/fumehood \
    && /opt/fumehood/bin/pip install --no-index --find-links /tmp/wheels fumehood \
    && ls /opt/fumehood/lib/*/site-packages/fumehood/toolkit/walk.*.so \
    && echo /plugins > "$(echo /opt/fumehood/lib/*/site-packages)/plugins.pth"

FROM ${BASE}
# Slim images come without bytecode, and nothing can be written once a container runs.
RUN python3 -m compileall -q -x '/(test|site-packages)/' "$(python3 -c 'import os; print(os.path.dirname(os.__file__))')"
COPY --from=build /opt/fumehood /opt/fumehood
ENV PATH=/opt/fumehood/bin:$PATH
USER 65534:65534
ENTRYPOINT ["/opt/fumehood/bin/python", "-I", "-m", "fumehood.cli"]
