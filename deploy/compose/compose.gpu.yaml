# Adds every NVIDIA GPU:  docker compose -f compose.yaml -f compose.gpu.yaml up -d
services:
  throng:
    environment:
      THRONG_DEVICES: gpu # so that a missing driver stops the start, where the CPU would take over unseen
    deploy:
      resources:
        reservations:
          devices:
            - driver: nvidia
              count: all
              capabilities: [gpu, compute, utility]
