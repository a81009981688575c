"""Bytes to text."""

import re

from charset_normalizer import from_bytes
from charset_normalizer.utils import any_specified_encoding

from agent.tools.documents.limits import UnreadableError

# What people's programs save. Among all code pages, a short file fits too many by chance.
_UNICODE = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32"]
_WINDOWS = ["cp1252", "cp1251", "cp932", "gb18030", "cp949", "cp950"]


def decode(data: bytes, charset: str | None) -> str:
    declared = charset or any_specified_encoding(data)
    match = from_bytes(data, cp_isolation=_UNICODE + ([declared] if declared else _WINDOWS)).best()
    if match is None:
        raise UnreadableError(
            "is corrupt, or is not text in a known encoding. Save it again as UTF-8."
        )
    return re.sub(r"\r\n?", "\n", str(match))
