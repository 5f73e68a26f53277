"""The zip that a saved run is kept in. It may be anyone's, so nothing is inflated past a bound."""

import zlib
from collections.abc import Mapping
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

MAX_BYTES = 300_000_000  # of the file, and of its members together


def zipped(members: Mapping[str, bytes]) -> bytes:
    with ZipFile(data := BytesIO(), "w") as archive:
        for name, content in members.items():
            is_compressed = name.endswith(".packed") and content.startswith(b"z")
            # A ZipInfo has a fixed date, so the same run makes the same file.
            archive.writestr(ZipInfo(name), content, ZIP_STORED if is_compressed else ZIP_DEFLATED, 1)
    return data.getvalue()


def unzipped(data: bytes) -> dict[str, bytes]:
    """Raises ValueError, with the cause, if the archive is damaged."""
    try:
        with ZipFile(BytesIO(data)) as archive:
            infos = archive.infolist()
            if sum(info.file_size for info in infos) > MAX_BYTES:
                raise ValueError(f"it unpacks to more than the limit of {MAX_BYTES // 10**6} MB")
            if any(info.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for info in infos):
                raise ValueError("it is compressed in another way")
            members = {}
            for info in infos:
                with archive.open(info) as member:
                    members[info.filename] = member.read(info.file_size + 1)  # to the end, where its CRC is checked
            return members
    except (BadZipFile, zlib.error, EOFError, RuntimeError, OverflowError) as error:
        raise ValueError("it is cut short, or some of its bytes have changed") from error
