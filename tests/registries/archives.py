"""Packs files into archives. The same files always give the same bytes."""

import gzip
import io
import json
import tarfile
import zipfile

from tests.loopback import Reply


def tar(files: dict[str, str]) -> bytes:
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        for name, text in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(text.encode())
            archive.addfile(member, io.BytesIO(text.encode()))
    return packed.getvalue()


def tar_gz(files: dict[str, str]) -> bytes:
    return gzip.compress(tar(files), mtime=0)


def zipped(files: dict[str, str]) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, text in files.items():
            archive.writestr(zipfile.ZipInfo(name), text)
    return packed.getvalue()


def json_reply(document) -> Reply:
    return Reply(body=json.dumps(document).encode(), headers={"Content-Type": "application/json"})
