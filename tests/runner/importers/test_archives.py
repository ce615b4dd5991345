import gzip
import io
import lzma
import random
import tarfile
import zipfile

import pytest
import zstandard

from runner.importers import archives
from tests.harbor_jobs import by_task, records
from tests.sites import contents

KINDS = ("tar.xz", "tar.gz", "tar.zst", "zip")
COMPRESS = {"tar.xz": lzma.compress, "tar.gz": gzip.compress, "tar.zst": zstandard.compress, "tar": bytes}


def packed(kind, files):
    buffer = io.BytesIO()
    if kind == "zip":
        with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as zipped:
            for name, data in files.items():
                zipped.writestr(name, data)
        return buffer.getvalue()
    with tarfile.open(fileobj=buffer, mode="w") as tar:
        for name, data in files.items():
            info = tarfile.TarInfo(name)
            info.size = len(data)
            tar.addfile(info, io.BytesIO(data))
    return COMPRESS[kind](buffer.getvalue())


@pytest.fixture
def files(job):
    job.trial("a", 1)
    job.trial("b", 0)
    return contents(job.path.parent)


@pytest.fixture
def refusal(site, tmp_path):
    def attempt(kind, data):
        (archive := tmp_path / f"runs.{kind}").write_bytes(data)
        errors = site.run("import", archive, code=1).stderr
        assert records(site) == []
        return errors.removeprefix(f"error: {archive}: ")

    return attempt


@pytest.mark.parametrize("kind", KINDS)
def test_an_archive_gives_what_its_folder_gives(site, job, files, tmp_path, kind):
    (archive := tmp_path / f"runs.{kind}").write_bytes(packed(kind, files))
    site.run("import", archive)
    [run] = records(site)
    assert (run["source"]["path"], by_task(run, "score")) == ("first", {"a": 1, "b": 0})
    assert "1 unchanged" in site.run("import", job.path).stdout


@pytest.mark.parametrize("kind", KINDS)
def test_a_cut_archive_is_refused(refusal, files, kind):
    data = packed(kind, files)
    assert refusal(kind, data[: len(data) // 2]).startswith("cannot be unpacked")
    assert refusal(kind, b"<html>Not found</html>").startswith("cannot be unpacked")


@pytest.mark.parametrize("kind", ["tar", "tar.zst"])
def test_damage_between_two_files_does_not_pass_for_the_end(refusal, files, kind):
    data = packed("tar", files)
    header = data.index(b"first/b__0000002/config.json")
    for damaged in (data[:header], data[:header] + b"x" * 512 + data[header + 512 :]):
        assert "cut short or garbled" in refusal(kind, COMPRESS[kind](damaged))


def test_a_wrong_checksum_is_noticed(refusal, files):
    data = packed("tar.gz", files)
    assert "CRC check failed" in refusal("tar.gz", data[:-8] + b"\0\0\0\0" + data[-4:])


@pytest.mark.parametrize("kind", ["tar.gz", "zip"])
def test_a_path_that_leads_outside_is_refused(refusal, files, tmp_path, kind):
    for name in ("../escaped", "a\\..\\..\\escaped", str(tmp_path / "escaped")):
        assert "leads outside it" in refusal(kind, packed(kind, files | {name: b"x"}))
    assert not (tmp_path / "escaped").exists()


@pytest.mark.parametrize("kind", KINDS)
def test_a_bomb_is_refused(refusal, monkeypatch, kind):
    monkeypatch.setattr(archives, "ALWAYS_ALLOWED_BYTES", 1_000_000)
    assert refusal(kind, packed(kind, {"zeros": bytes(3_000_000)})).startswith("expands to more than")


def test_links_are_left_out_and_problems_name_the_archive(site, job, files, tmp_path):
    (job.path / "link").symlink_to(tmp_path)
    (job.path / "b__0000002/result.json").write_text("{")
    with tarfile.open(archive := tmp_path / "runs.tar.gz", "w:gz") as tar:
        tar.add(job.path, "first")
    errors = site.run("import", archive, code=1).stderr
    assert "left out 1 link or device" in errors
    assert f"error: {archive}/first/b__0000002/result.json: " in errors
    assert by_task(records(site)[0], "score") == {"a": 1}


@pytest.mark.parametrize("kind", ["tar.gz", "zip"])
def test_a_flood_of_empty_members_is_refused(refusal, monkeypatch, kind):
    monkeypatch.setattr(archives, "MAX_NEAR_EMPTY", 20)
    assert "next to nothing in them" in refusal(kind, packed(kind, dict.fromkeys(map(str, range(21)), b"")))


def test_a_long_list_of_members_or_a_huge_header_is_not_read(refusal, monkeypatch):
    monkeypatch.setattr(archives, "MAX_ZIP_MEMBERS", 20)
    assert "more than 20 members" in refusal("zip", packed("zip", {f"{n:050000}": b"" for n in range(21)}))
    assert "a header of over 1 MB" in refusal("tar.gz", packed("tar.gz", {"a": b"", "n" * 2_000_000: b""}))


def test_padding_does_not_let_a_bomb_through(refusal, monkeypatch):
    monkeypatch.setattr(archives, "ALWAYS_ALLOWED_BYTES", 1_000_000)
    files = {"zeros": bytes(20_000_000), "padding": random.Random(1).randbytes(100_000)}
    assert refusal("tar.gz", packed("tar.gz", files)).startswith("expands to more than")
