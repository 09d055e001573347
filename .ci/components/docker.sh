# A private Docker engine, and a base image from which the tests build ours.
apt_install docker.io mmdebstrap
FUMEHOOD_TEST_ENGINE=$(mktemp -d /var/tmp/fumehood-engine-XXXX)
export FUMEHOOD_TEST_ENGINE DOCKER_HOST=unix://$FUMEHOOD_TEST_ENGINE/docker.sock FUMEHOOD_TEST_BASE=fumehood-base:test
remove_engine() { .ci/engine stop "$FUMEHOOD_TEST_ENGINE" && rm -rf "$FUMEHOOD_TEST_ENGINE"; }
teardown+=(remove_engine)
.ci/engine start "$FUMEHOOD_TEST_ENGINE"
.ci/engine base "$FUMEHOOD_TEST_ENGINE"
