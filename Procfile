release: relbot migrate
web: gunicorn --config python:bot.web.gunicorn_config --workers 1
worker: relbot worker
