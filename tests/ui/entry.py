"""AppTest runs a script, and app.py is a server."""

from ui.main import draw_app

draw_app()
