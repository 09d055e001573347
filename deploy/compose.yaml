# Two replicas behind nginx, on one machine. docs/deployment.md has the steps.
name: fumehood

x-hardened: &hardened
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped

x-replica: &replica
  <<: *hardened
  image: fumehood:0.1.0
  user: "65534:65534"
  command:
    - serve
    - --http=0.0.0.0:8000
    - --behind-tls-proxy
    - --url=${FUMEHOOD_URL:?such as https://fumehood.example.com/mcp}
    - --policy=/etc/fumehood/policy.toml
  volumes:
    - .:/etc/fumehood:ro # the folder, since a mounted file would not follow an editor's rename
    - ${FUMEHOOD_FILES:?the folder that holds code/ and inbox/}:/srv/fumehood:ro
  mem_limit: 4g
  pids_limit: 256
  stop_grace_period: 75s
  healthcheck:
    test: [CMD, python, -Ic, "from urllib.request import urlopen; urlopen('http://127.0.0.1:8000/readyz')"]
    interval: 10s
    start_period: 30s

services:
  one: *replica
  two: *replica
  proxy:
    <<: *hardened
    image: nginx:1.28-alpine
    user: "101:101"
    ports: ["443:8443"]
    tmpfs: [/tmp]
    volumes:
      - ./nginx.conf:/etc/nginx/nginx.conf:ro
      - ${FUMEHOOD_TLS:?the folder that holds tls.crt and tls.key}:/etc/tls:ro
    depends_on:
      one: { condition: service_healthy }
      two: { condition: service_healthy }
