# {{ mark }}.
x-study: &study
  build:
    context: .
    dockerfile: Containerfile
    args:
      RETOUCHLAB_SOURCE: "${RETOUCHLAB_SOURCE:?Set it to the address from which retouchlab is cloned}"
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
    environment:
      STUDY_HOST: study
    volumes:
      - ./Caddyfile:/etc/caddy/Caddyfile:ro
      - certificates:/data
  study:  # It publishes no port, so the way in is through Caddy.
    <<: *study
  backup:
    <<: *study
    command: [sh, -c, "while true; do retouchlab backup /study --scheduled; sleep 3600; done"]

volumes:
  certificates:
  state:
