# openTSNE has no wheel for Linux on ARM, so this stage has a compiler.
FROM python:3.14 AS build
COPY requirements.txt .
ARG TORCH_INDEX=https://download.pytorch.org/whl/cpu
RUN python -m venv /venv \
    && /venv/bin/pip install --no-cache-dir --no-deps --index-url "$TORCH_INDEX" "$(grep ^torch== requirements.txt)" \
    && /venv/bin/pip install --no-cache-dir -r requirements.txt

FROM python:3.14-slim
# What is compiled there uses OpenMP.
COPY --from=build /usr/lib/*-linux-gnu/libgomp.so.1 /usr/local/lib/
COPY --from=build /venv /venv
ENV PATH=/venv/bin:$PATH

# Hugging Face Spaces run containers as user 1000.
RUN ldconfig && useradd --create-home --uid 1000 gnnlab
WORKDIR /app

COPY .streamlit .streamlit
COPY app.py .
COPY data data
COPY pages pages
COPY gnnlab gnnlab
RUN python -m compileall -q gnnlab

USER 1000
ENV HOME=/home/gnnlab STREAMLIT_SERVER_HEADLESS=true STREAMLIT_SERVER_BASE_URL_PATH=""
RUN python -m gnnlab warm --quick

EXPOSE 8501
HEALTHCHECK --start-period=30s CMD ["python", "-c", "import os, urllib.request as r; r.urlopen('/'.join(filter(None, ['http://127.0.0.1:8501', os.environ['STREAMLIT_SERVER_BASE_URL_PATH'].strip('/'), '_stcore/health'])), timeout=5)"]
CMD ["python", "-m", "gnnlab", "app", "--host", "0.0.0.0", "--port", "8501"]
