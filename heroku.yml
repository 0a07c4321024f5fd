# The Procfile's processes, in an image that has git: Heroku's own run image has none.
build:
  docker:
    web:
      dockerfile: Dockerfile
      target: procfile
release:
  image: web
  command:
    - relbot migrate
run:
  web: gunicorn --config python:bot.web.gunicorn_config --workers 1
  worker:
    image: web
    command:
      - relbot worker
