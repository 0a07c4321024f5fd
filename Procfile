release: relbot migrate
web: gunicorn --config python:bot.web.gunicorn_config
worker: relbot worker
