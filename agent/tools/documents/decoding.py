"""Bytes to text."""

import re

from charset_normalizer import from_bytes
from charset_normalizer.utils import any_specified_encoding, iana_name

from agent.tools.documents.limits import UnreadableError

# What people's programs save. Among all code pages, a short file fits too many by chance.
_UNICODE = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32"]
_WINDOWS = ["cp1252", "cp1251", "cp932", "gb18030", "cp949"]
# On the web, these labels stand for the larger Windows encodings.
_MEANT = {"latin_1": "cp1252", "ascii": "cp1252", "gb2312": "gb18030", "shift_jis": "cp932"}


def decode(data: bytes, charset: str | None) -> str:
    declared = iana_name(charset or any_specified_encoding(data) or "", strict=False)
    encodings = _UNICODE + ([_MEANT.get(declared, declared)] if declared else _WINDOWS)
    matches = from_bytes(data, cp_isolation=encodings, threshold=1)
    if not matches:
        raise UnreadableError(
            "is corrupt, or is not text in a known encoding. Save it again as UTF-8."
        )
    # The library ranks by looks, and a table can look odd; valid UTF-8 is no accident.
    best = min(matches, key=lambda match: match.encoding != "utf_8")
    return re.sub(r"\r\n?", "\n", str(best))
