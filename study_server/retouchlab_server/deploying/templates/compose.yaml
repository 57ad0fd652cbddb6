# {{ mark }}.
x-study: &study
  build:
    context: .
    dockerfile: Containerfile
    args:
      RETOUCHLAB_SOURCE: "${RETOUCHLAB_SOURCE:?Set it to the git address of retouchlab, as git+https://...}"
  user: "{{ owner }}"
  init: true
  restart: unless-stopped
  environment: [{{ variables | join(", ") }}]
  volumes:
    - type: bind
      source: {{ study.folder | compose }}
      target: /study
    - state:/state

services:
  caddy:
    image: docker.io/library/caddy:2
    restart: unless-stopped
    ports: ["80:80", "443:443"]
    volumes:
      - ./Caddyfile:/etc/caddy/Caddyfile:ro
      - certificates:/data
  study:
    <<: *study
    network_mode: service:caddy  # So Caddy finds it at 127.0.0.1, and nobody else can.
  backup:
    <<: *study
    command: [sh, -c, "while true; do retouchlab backup /study --scheduled; sleep 3600; done"]

volumes:
  certificates:
  state:
