FROM python:3.11-slim

WORKDIR /src
COPY requirements.txt .
RUN pip install --no-cache-dir --requirement requirements.txt
COPY . .
# The development pins are the ones that cover the extra.
RUN pip install --no-cache-dir --constraint requirements-dev.txt '.[oidc]' \
    && useradd --system --create-home handaudit \
    && install -d -o handaudit -m 700 /data

USER handaudit
WORKDIR /data
ENV HANDAUDIT_HOME=/data
VOLUME /data
EXPOSE 8000
HEALTHCHECK --interval=10s --timeout=5s --start-period=30s \
    CMD ["python", "-c", "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/healthz', timeout=4)"]
CMD ["handaudit", "serve", "--host", "0.0.0.0", "--port", "8000"]
