# What the tests of HTTP and deploy/ run: Node.js 24, nginx, Compose, and a Kubernetes API server.
apt_install openssl
programs=$(mktemp -d /var/tmp/fumehood-programs-XXXX)
remove_programs() { rm -rf "$programs"; }
teardown+=(remove_programs)
micromamba create --quiet --yes --prefix "$programs/env" --override-channels --channel conda-forge \
    nodejs=24 nginx docker-compose etcd kubernetes-client kubernetes-server
export FUMEHOOD_TEST_PROGRAMS=$programs/env/bin
