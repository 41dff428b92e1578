FROM debian:bookworm-slim AS build
WORKDIR /source
# The packages come first, so that a change of source does not install them again.
COPY deploy/install-packages deploy/packages.txt deploy/
RUN deploy/install-packages build dist
COPY . .
RUN make -j"$(nproc)" dist && mkdir /opt/throng && \
    tar -xzf build/throng-*.tar.gz -C /opt/throng --strip-components=1

FROM debian:bookworm-slim
# PoCL is the device where there is no GPU. Older NVIDIA container toolkits mount the driver, but not the
# file that tells the OpenCL loader of it.
RUN apt-get update && \
    apt-get install -y --no-install-recommends pocl-opencl-icd curl tini && \
    rm -rf /var/lib/apt/lists/* && \
    echo libnvidia-opencl.so.1 > /etc/OpenCL/vendors/nvidia.icd && \
    useradd --uid 10001 --user-group --home-dir /data throng && \
    install -d -o throng -g throng /data
COPY --from=build /opt/throng /opt/throng

ENV PATH=/opt/throng/bin:$PATH \
    THRONG_LISTEN=0.0.0.0:8080 \
    THRONG_DATA=/data/store \
    XDG_CACHE_HOME=/data/cache \
    POCL_CACHE_DIR=/data/cache/pocl \
    CUDA_CACHE_PATH=/data/cache/nvidia \
    NVIDIA_DRIVER_CAPABILITIES=compute,utility
USER 10001:10001
WORKDIR /data
VOLUME /data
EXPOSE 8080
HEALTHCHECK --interval=15s --timeout=5s --start-period=60s \
    CMD curl --fail --silent --insecure --noproxy '*' \
    "http${THRONG_TLS_CERT:+s}://127.0.0.1:${THRONG_LISTEN##*:}/readyz" || exit 1
# tini reaps the compilers that a killed worker leaves behind.
ENTRYPOINT ["tini", "--", "throng"]
CMD ["serve"]
