"""What Word, Excel and PowerPoint files share: each is a zip archive of XML."""

from io import BytesIO
from zipfile import ZipFile

from agent.tools.documents.limits import MAX_UNPACKED_BYTES, MB, UnreadableError, too_large

_OLD_CONTAINER = bytes.fromhex("d0cf11e0a1b11ae1")  # Office 97-2003, and all encrypted files


def check_archive(data: bytes, max_xml_bytes: int) -> None:
    """Refuse before unpacking. `zipfile` never reads past the size that an entry states."""
    if data.startswith(_OLD_CONTAINER):
        if "EncryptedPackage".encode("utf-16-le") in data:
            raise UnreadableError(
                "is protected and needs a password to open. Save a copy with no password."
            )
        raise UnreadableError(
            "is in the unsupported format of Office 97-2003. Save it in the current one."
        )
    with ZipFile(BytesIO(data)) as archive:
        entries = archive.infolist()
    if sum(entry.file_size for entry in entries) > MAX_UNPACKED_BYTES:
        raise too_large(f"it unpacks to more than {MAX_UNPACKED_BYTES // MB} MB")
    if sum(e.file_size for e in entries if e.filename.endswith(".xml")) > max_xml_bytes:
        raise too_large(f"its text unpacks to more than {max_xml_bytes // MB} MB")
