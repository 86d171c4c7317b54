FROM python:3.11.11-slim-bookworm

# LightGBM needs OpenMP.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends libgomp1 \
    && rm -rf /var/lib/apt/lists/*

# scripts/install.sh says what these two do.
ARG TORCH_INDEX=
ARG CUDA=
WORKDIR /source
COPY pyproject.toml README.md LICENSE ./
COPY constraints constraints
COPY scripts/install.sh scripts/
COPY label_config label_config
COPY models models
COPY backend backend
RUN PIP_NO_CACHE_DIR=1 PIP_ROOT_USER_ACTION=ignore bash scripts/install.sh python postgres

RUN useradd --create-home --uid 1000 litscreen && install -d -o litscreen /data
USER litscreen
WORKDIR /data
VOLUME /data
ENV LITSCREEN_DATA_DIR=/data XDG_CACHE_HOME=/data/cache PYTHONUNBUFFERED=1
EXPOSE 9090
CMD ["litscreen", "serve", "--host", "0.0.0.0", "--port", "9090"]
