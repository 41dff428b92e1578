# Throng on this machine's CPU. It reads its tokens from a file `tokens` beside this one.
services:
  throng:
    build: ../..
    image: throng
    restart: unless-stopped
    ports:
      - "127.0.0.1:8080:8080"
    environment:
      THRONG_TOKEN_FILE: /run/secrets/tokens
    secrets:
      - tokens
    volumes:
      - data:/data
    read_only: true
    tmpfs:
      - /tmp
    cap_drop:
      - ALL
    security_opt:
      - no-new-privileges:true

secrets:
  tokens:
    file: ./tokens

volumes:
  data:
