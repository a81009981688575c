"""Streamlit serves a download to anyone who has its address. Here it goes only to its owner."""

from cachetools import LRUCache
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

MEDIA = "/media/"


class Downloads:
    def __init__(self) -> None:
        self._offered: LRUCache[tuple[str, str], bool] = LRUCache(20_000)

    def notice(self, owner: str, sent: bytes) -> None:
        """Reads a message on its way to a browser. An address in mere text does not count."""
        if MEDIA.encode() not in sent:
            return
        message = ForwardMsg.FromString(sent)
        element = message.delta.new_element
        images = (image.url for image in element.imgs.imgs)
        on_click = message.backend_operation_response.deferred_file
        for url in (element.download_button.url, on_click.url, *images):
            if MEDIA in url:
                self._offered[owner, _file(url)] = True

    def may_fetch(self, owner: str, path: str) -> bool:
        return not is_download(path) or (owner, _file(path)) in self._offered


def is_download(path: str) -> bool:
    before, found, _ = path.partition(MEDIA)
    return bool(found) and not before.endswith("/static")  # those are the app's fonts


def _file(address: str) -> str:
    return address.partition(MEDIA)[2]
