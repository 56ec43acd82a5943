"""Twelve SwitchX switches among 216 devices go from 9.1.5000 to 9.2.8000, by script, against a stand-in mstflint."""

import json
import shlex
import threading

import pytest
from checks import validated
from firmware import SWITCHX, make_image, make_zip
from rig import RIG, fattree, ibsim, run, switch_id

PSID = "MT_1010210021"
OLD = ("firmware 1-204 0x1003 2.42.5000 MT_1090110018", f"firmware 205-216 0xc738 9.1.5000 {PSID}")
HOSTILE = "'$(touch owned)`touch owned`;\\"


@pytest.fixture(scope="module")
def subnet(tmp_path_factory):
    """204 hosts on 8 leaves, and 4 spines."""
    path = fattree(tmp_path_factory.mktemp("fabric"), 204, 56)
    text = path.read_text().replace("devid=0xd2f0", "devid=0xc738").replace("devid=0x101b", "devid=0x1003")
    path.write_text(text.replace("spine0002", HOSTILE).replace("node00030", HOSTILE))
    with ibsim(path) as running:
        yield running


class Update:
    """A plan, its script, and the flash chips that the script works on."""

    def __init__(self, fabric, folder, *arguments):
        self.fabric, self.folder, self.state = fabric, folder, folder / "state.json"
        self.plan = validated(fabric.run("ibfw", "plan", "--json", *arguments).json())
        (folder / "plan.json").write_text(json.dumps(self.plan))
        (folder / "update.sh").write_text(fabric.run("ibfw", "plan", "--script", *arguments).out)
        # The simulator's library must not be preloaded into the shell.
        settings = " ".join(shlex.quote(f"{name}={value}") for name, value in fabric.env.items())
        (folder / "ibfw").write_text(f'#!/bin/sh\ncd {fabric.folder} && exec env {settings} ibfw "$@"\n')
        (folder / "ibfw").chmod(0o755)
        self.switches = [device for device in self.plan["devices"] if device["kind"] == "switch"]
        devices = {f"lid-{device['lid']}": self.board(device, "0xc738") for device in self.switches}
        self.state.write_text(json.dumps({"devices": devices, "calls": [], "scenario": fabric.env["MADTAP"]}))

    @staticmethod
    def board(device, device_id):
        version = device["version"]
        return dict(guid=device["guid"], psid=device["psid"], flash=version, running=version, device_id=device_id)

    def change(self, address, **fields):
        state = json.loads(self.state.read_text())
        state["devices"].setdefault(address, {}).update(fields)
        self.state.write_text(json.dumps(state))

    def step(self, *arguments, stdin="", wait=30):
        env = {"MSTFLINT": RIG / "fake-mstflint", "FAKE_MSTFLINT": self.state, "IBFW": self.folder / "ibfw"}
        env |= {"IBFW_WAIT": wait, "IBFW_SYSFS": self.folder}
        settings = {name: str(value) for name, value in env.items()}
        return run("sh", "update.sh", *arguments, cwd=self.folder, stdin=stdin, env=settings)

    def calls(self, command):
        return [call for call in json.loads(self.state.read_text())["calls"] if call[-1] == command]

    def addresses(self, wave):
        lids = {device["guid"]: device["lid"] for device in self.switches}
        return [f"lid-{lids[guid]}" for guid in self.plan["waves"][wave - 1]["devices"]]


@pytest.fixture
def two_spines(subnet, tmp_path):
    """Makes an update of the last two spines alone."""
    subnet.scenario(OLD[0], f"firmware 205-214 0xc738 9.2.8000 {PSID}", f"firmware 215-216 0xc738 9.1.5000 {PSID}")
    image = make_image(tmp_path / "fw.bin", *SWITCHX)
    return lambda *options: Update(subnet, tmp_path, image, *options)


def test_the_whole_update(subnet, tmp_path):
    subnet.scenario(*OLD)
    image = make_image(tmp_path / "fw.bin", *SWITCHX).read_bytes()
    packed = make_zip(tmp_path / f"fw[1]\x1b\n{HOSTILE}.zip", {"notes.txt": b"text", f"-[é]*{HOSTILE}.bin": image})
    update = Update(subnet, tmp_path, packed, "-C", "ibsim0")
    waves = update.plan["waves"]
    assert (len(update.plan["devices"]), [device["action"] for device in update.switches]) == (216, ["burn"] * 12)
    assert [wave["kind"] for wave in waves] == ["trial", *["rolling"] * 6, "this_machine"]
    assert (len(waves[0]["devices"]), waves[-1]["drain"]) == (1, "node[00001-00028]")
    script = (tmp_path / "update.sh").read_text()
    assert "version 4.20 or older" in script and "\x1b" not in script
    assert run("shellcheck", "--severity=warning", tmp_path / "update.sh").out == ""

    for _ in range(2):
        burnt = update.step("burn")
        assert burnt.code == 0, burnt
        assert (len(update.calls("burn")), update.calls("swreset")) == (12, [])
    pending = subnet.run("ibfw", "verify", tmp_path / "plan.json")
    assert pending.code == 1 and pending.out.count("may only be awaiting a reboot") == 12

    for number, wave in enumerate(waves, 1):
        done = update.step("reset", number, stdin="yes\n")
        assert done.code == 0 and f"Hosts to drain: {wave['drain']}" in done.out, done
    assert update.step("reset", 3).code == 0
    in_order = [f"{address},ibsim0,1" for number in range(1, 9) for address in update.addresses(number)]
    assert [call[1] for call in update.calls("swreset")] == in_order
    assert update.step("verify").out == "Verified: 12 devices and 428 links, all as planned.\n"
    assert not list(tmp_path.glob("owned"))


@pytest.mark.parametrize(
    "change, words",
    [
        ({"guid": "0x0002c90300000001"}, "is now 0x0002c90300000001"),
        ({"psid": "HP_0280210019"}, "has PSID HP_0280210019"),
        ({"fails": "query"}, "cannot query"),
        ({"fails": "burn"}, "do not reset it"),
        ({"flash": "9.3.1260"}, "would not burn 9.2.8000 unasked"),
    ],
)
def test_burn_stops_at_the_first_surprise(two_spines, change, words):
    update = two_spines()
    [first] = update.addresses(1)
    update.change(first, **change)
    stopped = update.step("burn")
    assert stopped.code == 1 and words in stopped.err
    devices = json.loads(update.state.read_text())["devices"]
    assert "9.2.8000" not in (devices["lid-215"]["flash"], devices["lid-216"]["flash"])


def test_burn_asks_the_fabric_where_mstflint_shows_no_guid(two_spines):
    update = two_spines()
    update.change("lid-215", guid="N/A")
    assert update.step("burn").code == 0
    script = update.folder / "update.sh"
    script.write_text(script.read_text().replace("lid-215 0x0c42a10300000d70", "lid-215 0x0c42a10300000d80"))
    assert "lid-215 is now 0x0c42a10300000d70" in update.step("burn").err


def test_the_script_passes_keys_and_partition_on_and_holds_no_key(two_spines, tmp_path):
    keys = tmp_path / f"m_key {HOSTILE}"
    keys.write_text("0x5ec2e7\n")
    update = two_spines("--keys", keys, "--pkey", "ffff")
    assert "5ec2e7" not in (tmp_path / "update.sh").read_text()
    (tmp_path / "ibfw").write_text('#!/bin/sh\nprintf "%s\\n" "$@"\n')
    assert update.step("verify").out.splitlines() == ["verify", "-", f"--keys={keys}", "--pkey=0xffff"]
    piped = update.fabric.run("ibfw", "plan", "--script", "--keys", "-", tmp_path / "fw.bin")
    assert piped.code == 2 and "give --keys a file" in piped.err


def test_burn_refuses_an_image_that_has_changed(two_spines, tmp_path):
    update = two_spines()
    make_image(tmp_path / "fw.bin", "fs2", "0xc738", "9.3.1260", PSID)
    assert "its checksum is not the planned one" in update.step("burn").err
    assert update.calls("burn") == []


def test_the_script_passes_the_limits_on(two_spines, tmp_path):
    update = two_spines("-t", 900, "--retries", 4, "--smp-window", 2, "--gmp-window", 8)
    (tmp_path / "ibfw").write_text('#!/bin/sh\necho "$@"\n')
    assert update.step("verify").out == "verify - --timeout=900 --retries=4 --smp-window=2 --gmp-window=8\n"


def test_only_a_planned_downgrade_is_forced(two_spines, subnet):
    subnet.scenario(OLD[0], f"firmware 205-214 0xc738 9.2.8000 {PSID}", f"firmware 215-216 0xc738 9.3.1260 {PSID}")
    update = two_spines()
    assert (update.step("burn").code, update.calls("burn")) == (0, [])
    update = two_spines("--allow-downgrade")
    update.change(update.addresses(2)[0], flash="9.4.5070")
    assert update.step("burn").code == 1
    assert [call[-2] for call in update.calls("burn")] == ["-y", "--no"]


def test_reset_needs_the_burn_the_wave_before_and_the_drain(two_spines):
    update = two_spines()
    assert "run 'burn' first" in update.step("reset", 1, "--yes").err
    assert update.step("burn").code == 0
    assert "wave 2 is not safe" in update.step("reset", 2, "--yes").err
    for reply in ("", "no\n"):
        assert "not confirmed" in update.step("reset", 1, stdin=reply).err
    assert [update.step(*wrong).code for wrong in (["reset", 3], ["reset"], ["reset", "all"], [])] == [2] * 4
    assert update.calls("swreset") == []

    update.change(update.addresses(1)[0], fails="swreset")
    assert "did not accept the reset" in update.step("reset", 1, "--yes").err


def test_reset_needs_every_cable_between_switches_and_can_be_taken_up_again(tmp_path):
    path = fattree(tmp_path, 16, 8)
    path.write_text(path.read_text().replace("devid=0xd2f0", "devid=0xc738"))
    with ibsim(path) as fabric:
        fabric.scenario(f"firmware 17-22 0xc738 9.1.5000 {PSID}")
        update = Update(fabric, tmp_path, make_image(tmp_path / "fw.bin", *SWITCHX), "--switches", "-t", 100)
        assert update.step("burn").code == 0
        assert update.step("reset", 1, "--yes").code == 0
        leaf, spine = update.addresses(2)
        update.change(spine, fails="swreset")
        assert "did not accept the reset" in update.step("reset", 2, "--yes").err
        update.change(spine, fails=None)

        # The leaf that was reset is away. The spine may go all the same, but not while the other spine lacks a cable.
        fabric.console(f"Unlink {switch_id(int(leaf[4:]))}")
        cable = f"{switch_id(17)}[{6 if spine == 'lid-21' else 5}]"
        fabric.console(f"Unlink {cable}")
        resets = len(update.calls("swreset"))
        refused = update.step("reset", 2, "--yes")
        assert (refused.code, len(update.calls("swreset"))) == (1, resets)
        assert "the link from leaf0001 port" in refused.out and "wave 2 is not safe" in refused.err

        fabric.console(f"ReLink {cable}")
        ready = fabric.run("ibfw", "verify", tmp_path / "plan.json", "--wave", 2, "--before", "--wait", 30, "--json")
        assert validated(ready.json())["verified"]
        resumed = update.step("reset", 2, "--yes", wait=0)
        assert "it may be rebooting" in resumed.out and "wave 2 is not back" in resumed.err
        assert [call[1] for call in update.calls("swreset")[resets:]] == [spine]


def test_adapters_are_burnt_on_their_own_hosts(subnet, tmp_path):
    subnet.scenario(*OLD)
    update = Update(subnet, tmp_path, make_image(tmp_path / "fw.bin", "fs2", "0x1003", "2.43.7028", "MT_1090110018"))
    assert "with 'adapters' on: node[00001-00029,00031-00204]" in update.step("burn").out
    assert "no adapter of this host" in update.step("adapters").out

    [device] = [device for device in update.plan["devices"] if device["lid"] == 7]
    update.change("mlx4_0", **update.board(device, "0x1003"))
    (tmp_path / "class/infiniband/mlx4_0").mkdir(parents=True)
    (tmp_path / "class/infiniband/mlx4_0/node_guid").write_text("b859:9f03:0000:0070\n")
    assert "reboot this host" in update.step("adapters").out
    assert update.calls("burn") == [["-d", "mlx4_0", "-i", str(tmp_path / "fw.bin"), "--no", "burn"]]


def test_verify_outlasts_a_link_that_is_late(two_spines, subnet, tmp_path):
    update = two_spines()
    subnet.scenario(OLD[0], f"firmware 205-216 0xc738 9.2.8000 {PSID}")
    late = f"{switch_id(int(update.addresses(2)[0][4:]))}[3]"
    verify = ["ibfw", "verify", tmp_path / "plan.json", "--wave"]
    subnet.console(f"Unlink {late}")
    assert subnet.run(*verify, 1, "--wait", 30).code == 0
    down = subnet.run(*verify, 2)
    assert down.code == 1 and "port 3 is down" in down.out
    repair = threading.Timer(0.7, subnet.console, [f"ReLink {late}"])
    repair.start()
    assert subnet.run(*verify, 2, "--wait", 30).code == 0
    repair.join()
