FROM python:3.11-slim

WORKDIR /app
COPY requirements.txt .
RUN pip install --no-cache-dir -r requirements.txt && useradd --create-home --uid 1000 ctxviz
COPY app.py .
COPY .streamlit/config.toml .streamlit/
COPY pages pages
COPY ctxviz ctxviz

USER ctxviz
ENV STREAMLIT_SERVER_HEADLESS=true STREAMLIT_SERVER_FILE_WATCHER_TYPE=none STREAMLIT_SERVER_PORT=8501
# In megabytes. The app lowers it further where the container has little memory.
ENV STREAMLIT_SERVER_MAX_UPLOAD_SIZE=50
EXPOSE 8501
HEALTHCHECK --interval=30s --timeout=5s --start-period=20s CMD ["python", "-c", "import os, urllib.request; urllib.request.urlopen(f\"http://127.0.0.1:{os.environ['STREAMLIT_SERVER_PORT']}/_stcore/health\", timeout=4)"]
CMD ["streamlit", "run", "app.py"]
