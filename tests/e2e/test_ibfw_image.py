"""ibfw image beside mstflint, and on files as they are shipped, damaged and mistaken."""

import hashlib
import lzma
import random
import re
import struct

import pytest
from checks import validated
from firmware import CONNECTX4, CONNECTX6, QUANTUM, SWITCHX, make_image, make_zip
from rig import run

BOARDS = [SWITCHX, CONNECTX4, CONNECTX6, QUANTUM]


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    folder = tmp_path_factory.mktemp("samples")
    return {board: make_image(folder / board[3], *board) for board in BOARDS}


def images(*paths):
    return validated(run("ibfw", "image", "--json", *paths).json())["images"]


@pytest.mark.parametrize("board", BOARDS)
def test_agrees_with_mstflint_on_whole_images(samples, board):
    stock = dict(re.findall(r"^([^:\n]+): +(\S+)", run("mstflint", "-i", samples[board], "query").out, re.MULTILINE))
    [ours] = images(samples[board])
    assert (ours["format"], ours["version"], ours["psid"]) == (stock["Image type"], stock["FW Version"], stock["PSID"])
    assert ours["date"].split("-") == stock["FW Release Date"].split(".")[::-1]
    assert ours["sha256"] == hashlib.sha256(samples[board].read_bytes()).hexdigest()
    assert (ours["integrity"], run("mstflint", "-i", samples[board], "verify").code) == ("ok", 0)
    table = run("ibfw", "image", samples[board])
    assert table.code == 0 and re.search(rf"{board[2]} +{board[3]} +{ours['model']} +2023-11-28 +ok", table.out)


@pytest.mark.parametrize(
    "board, psid_at, used",
    [
        (SWITCHX, 0x8C, [range(0x10, 0xFC)]),
        (CONNECTX4, 0x10C4, [range(0x10, 0x60), range(0x1000, 0x10A0), range(0x10A0, 0x17E0)]),
        (CONNECTX6, 0x1E4, [range(0x10, 0x1C0), range(0x1C0, 0x600), range(0x1000, 0x1400)]),
    ],
)
def test_agrees_with_mstflint_on_damaged_images(tmp_path, samples, board, psid_at, used):
    whole, dice = samples[board].read_bytes(), random.Random(1)
    # The unused half of the boot code's CRC counts too.
    boot_seal = 0x15C if board == CONNECTX6 else 0x54
    for at in [psid_at, boot_seal, *(at for part in used for at in dice.sample(part, 60 // len(used)))]:
        flipped = whole[at] ^ 1 << dice.randrange(8)
        (tmp_path / f"flip-{at:x}").write_bytes(whole[:at] + bytes([flipped]) + whole[at + 1 :])
    for size in (100, len(whole) // 2, len(whole) - 4, len(whole) - 1):
        (tmp_path / f"cut-{size}").write_bytes(whole[:size])

    ours = {image["file"]: image for image in images(tmp_path)}
    assert len(ours) > 60 and ours[f"{tmp_path}/flip-{psid_at:x}"]["psid"] is None
    for file, image in ours.items():
        stock = run("mstflint", "-i", file, "verify")
        # mstflint reports a wrong CRC of a whole FS2 image, and still exits with 0.
        is_good = stock.code == 0 and "wrong CRC" not in stock.out
        assert image["integrity"] == ("ok" if is_good else "damaged"), (image, stock.out)
        assert "/cut-" not in file or image["cause"] == "truncated"
    assert run("ibfw", "image", tmp_path).code == 1


def test_reads_an_encrypted_image_as_mstflint_does(tmp_path, samples):
    whole = samples[CONNECTX6].read_bytes()
    path = tmp_path / "encrypted"
    path.write_bytes(whole[:0x160] + random.Random(1).randbytes(0x60) + whole[0x1C0:])
    [image] = images(path)
    assert (image["integrity"], image["cause"]) == ("unchecked", "encrypted")
    assert "is encrypted or damaged" in run("ibfw", "image", path).out
    stock = run("mstflint", "-i", path, "query").out
    assert image["version"] in stock and image["psid"] in stock


@pytest.mark.parametrize("dtoc", ["middle", "none"])
def test_an_fs4_image_need_not_end_in_its_device_data(tmp_path, dtoc):
    path = make_image(tmp_path / "fw.bin", *CONNECTX6, dtoc)
    [image] = images(path)
    assert (image["integrity"], image["version"]) == ("ok", CONNECTX6[2])
    notes = run("ibfw", "plan", "--demo", "--json", path).json()["notes"]
    assert any("needs mstflint version 4.28 or newer" in note for note in notes)
    path.write_bytes(path.read_bytes()[:-4])
    assert images(path)[0]["cause"] == "truncated"


def mfa2(boards):
    """An archive of (PSID, image) pairs, whose index gives each the version 27.222.120."""

    def group(*members):
        body = b"".join(struct.pack(">xBH", kind, len(data)) + data + bytes(-len(data) % 4) for kind, data in members)
        return struct.pack(">xBHHH", 1, 4, len(members) - 1, len(body)) + body

    block, devices, components = b"", b"", b""
    for index, (psid, image) in enumerate(boards):
        devices += group((0x03, b""), (0x2A, psid.encode()), (0x22, struct.pack(">2xH4x", index)))
        place, version = struct.pack(">4xQI", len(block), len(image)), struct.pack(">BBH8x", 27, 222, 120)
        components += group((0x04, place), (0x21, version))
        block += b"#BIN.COMPONENT!#" + image
    packed = lzma.compress(block)

    def index_with(offset):
        package = struct.pack(">HHIIQ8x", len(boards), len(boards), offset, len(packed), len(block))
        return b"MLNX.MFA2.XZ.00!" + group((0x02, package), (0x27, bytes(32))) + devices + components

    return index_with(len(index_with(0))) + packed


def test_lists_the_boards_of_an_mfa2_archive(tmp_path, samples):
    archive = mfa2([(board[3], samples[board].read_bytes()) for board in (QUANTUM, CONNECTX6)])
    (tmp_path / "1").write_bytes(archive)
    (tmp_path / "2").write_bytes(archive[:-20])
    (tmp_path / "3").write_bytes(archive[:-99] + bytes(9) + archive[-90:])
    assert [(image["format"], image["version"], image["psid"], image["cause"]) for image in images(tmp_path)] == [
        ("MFA2", "27.2014.0120", "MT_0000000063", "format_not_checked"),
        ("MFA2", "20.40.1000", "MT_0000000223", "format_not_checked"),
        ("MFA2", None, None, "truncated"),
        ("MFA2", None, None, "bad_checksum"),
    ]
    plan = run("ibfw", "plan", "--demo", tmp_path / "1").out
    assert "burn" not in plan and "has its PSID, but is an MFA2 archive" in plan


def test_goes_by_content_through_zips_and_folders(tmp_path, samples):
    (tmp_path / "deep" / "er").mkdir(parents=True)
    (tmp_path / "deep" / "er" / "loop").symlink_to(tmp_path)
    (tmp_path / "deep" / "er" / "fw-Quantum-rel-27_1_1.zip").write_bytes(samples[SWITCHX].read_bytes())
    make_zip(tmp_path / "a.bin", {"notes.bin": b"text", "d/": b"", "d/é\x1b.txt": samples[QUANTUM].read_bytes()})
    (tmp_path / "README").write_text("These are the images.")
    before = sorted(tmp_path.rglob("*"))
    found = run("ibfw", "image", "--json", tmp_path, tmp_path / "a.bin", cwd=tmp_path, env={"TMPDIR": str(tmp_path)})
    assert found.code == 0 and sorted(tmp_path.rglob("*")) == before
    assert [(image["member"], image["model"]) for image in found.json()["images"]] == [
        ("d/é\\x1b.txt", "Quantum"),
        (None, "SwitchX"),
    ]
    assert [file["cause"] for file in validated(found.json())["skipped"]] == ["foreign"]


def test_says_what_is_wrong_with_a_file(tmp_path, samples):
    whole = samples[CONNECTX6].read_bytes()
    packed = make_zip(tmp_path / "zip", {"fw.bin": whole}).read_bytes()
    entry = packed.index(b"PK\1\2")

    def stating(offset, value):
        """With another value in the member's header, and in its entry of the index."""
        patched = bytearray(packed)
        for at in (offset, entry + offset + 2):
            struct.pack_into("<I", patched, at, value)
        return bytes(patched)

    cases = [
        (b"", 2, "the file is empty"),
        (b"<!DOCTYPE html>", 2, "not a firmware image"),
        (b"MFAR" + bytes(60), 2, "an MFA archive"),
        (bytes.fromhex("f018878ccb7d49439800a02f059aca02"), 2, "a PLDM package"),
        (b"\xff" * 0x20000 + whole, 2, "a raw dump of a flash chip"),
        (make_zip(tmp_path / "zip", {"a.txt": b"text"}).read_bytes(), 2, "holds no firmware image"),
        (make_zip(tmp_path / "zip", {"inner": packed}).read_bytes(), 2, "inside a zip file"),
        (stating(22, 300 << 20), 2, "more than the limit of 256 MiB"),
        (stating(22, 100), 1, "is damaged: it cannot be unpacked"),
        (stating(14, 0), 1, "is damaged: it cannot be unpacked"),
        (packed[:-30], 1, "is truncated: the zip file ends before its index"),
        (whole[:0x400], 1, "is truncated"),
        (whole.replace(b"MT_", b"MX_", 1), 1, "is damaged: the section at 0x1c0 fails its CRC"),
    ]
    for content, code, words in cases:
        (tmp_path / "file").write_bytes(content)
        result = run("ibfw", "image", tmp_path / "file")
        assert result.code == code and words in result.out + result.err, (words, result)

    with open(tmp_path / "file", "wb") as file:
        file.truncate(1 << 40)
    assert "larger than the limit of 256 MiB" in run("ibfw", "image", tmp_path / "file").err
    assert "No such file" in run("ibfw", "image", tmp_path / "absent").err
