"""How Workings names itself to the sites that it calls."""

from urllib.parse import quote

from agent.settings import Settings


def user_agent(settings: Settings) -> str:
    """Wikimedia asks for the operator's contact here, and allows more requests when it is given."""
    contact = quote(settings.contact or "a chat agent", safe=" @:/?=&+%,;<>")
    return f"Workings/0.1 ({contact}) python-urllib3/2"
