"""Twelve SwitchX switches among 216 devices go from 9.1.5000 to 9.2.8000, by script, against a stand-in mstflint."""

import json
import re
import shlex
import threading

import pytest
from checks import validated
from firmware import CONNECTX6, SWITCHX, make_image, make_zip
from rig import RIG, fattree, host_id, ibsim, run, switch_id

PSID = "MT_1010210021"
OLD = ("firmware 1-204 0x1003 2.42.5000 MT_1090110018", f"firmware 205-216 0xc738 9.1.5000 {PSID}")
PCI = "0000:3b:00.0"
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
        state = dict(devices=devices, calls=[], release="4.20", root=str(folder), scenario=fabric.env["MADTAP"])
        self.state.write_text(json.dumps(state))

    @staticmethod
    def board(device, device_id):
        version = device["version"]
        return dict(guid=device["guid"], psid=device["psid"], flash=version, running=version, device_id=device_id)

    def change(self, address, **fields):
        state = json.loads(self.state.read_text())
        state["devices"].setdefault(address, {}).update(fields)
        self.state.write_text(json.dumps(state))

    def device(self, address):
        return json.loads(self.state.read_text())["devices"][address]

    def install(self, lid, device_id, name, parent):
        """Puts an adapter of the plan into this host."""
        [device] = [device for device in self.plan["devices"] if device["lid"] == lid]
        self.change(parent, **self.board(device, device_id), name=name)
        folder = self.folder / "class/infiniband" / name
        folder.mkdir(parents=True)
        (folder / "node_guid").write_text(":".join(re.findall("....", device["guid"][2:])) + "\n")
        (self.folder / "devices" / parent).mkdir(parents=True)
        (folder / "device").symlink_to(f"../../../devices/{parent}")

    def step(self, *arguments, stdin="", wait=30, timer=0):
        env = {"MSTFLINT": RIG / "fake-mstflint", "FAKE_MSTFLINT": self.state, "IBFW": self.folder / "ibfw"}
        env |= {"IBFW_WAIT": wait, "IBFW_SYSFS": self.folder, "MTCR_SWRESET_TIMER": timer}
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


@pytest.fixture
def one_adapter(subnet, tmp_path):
    """An update of a ConnectX-6, with the name that Debian and Ubuntu give it."""
    subnet.scenario(*OLD, "firmware 7-7 0x101b 20.39.1002 MT_0000000223")
    saved = tmp_path / "fabric.json"
    snapshot = subnet.run("ibwalk", "--firmware", "--json").json()
    [node] = [node for node in snapshot["nodes"] if node["description"].startswith("node00007 ")]
    node["device_id"] = 0x101B
    saved.write_text(json.dumps(snapshot))
    update = Update(subnet, tmp_path, "--from", saved, make_image(tmp_path / "fw.bin", *CONNECTX6))
    update.install(7, "0x101b", "ibp59s0", PCI)
    return update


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
        ({"ignores": "burn"}, "reported success, but the flash of"),
        ({"flash": "9.3.1260", "running": "9.3.1260"}, "would not burn 9.2.8000 unasked"),
        ({"flash": "9.1.7000"}, "has 9.1.7000 pending"),
        ({"asks": ["shift"]}, "asked a question that this script leaves to you"),
        ({"asks": ["not_failsafe"]}, "asked a question that this script leaves to you"),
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
    [first], [second] = update.addresses(1), update.addresses(2)
    update.change(second, flash="9.4.5070", running="9.4.5070")
    assert update.step("burn").code == 1
    assert [update.device(each)["flash"] for each in (first, second)] == ["9.2.8000", "9.4.5070"]


@pytest.mark.parametrize(
    "question, agreed, flash",
    [("shift", [], "9.3.1260"), ("rom", ["version"], "9.2.8000"), ("not_failsafe", ["version"], "9.3.1260")],
)
def test_a_downgrade_says_yes_to_the_version_alone(two_spines, subnet, question, agreed, flash):
    subnet.scenario(OLD[0], f"firmware 205-215 0xc738 9.2.8000 {PSID}", f"firmware 216-216 0xc738 9.3.1260 {PSID}")
    update = two_spines("--allow-downgrade")
    update.change("lid-216", asks=[question])
    result = update.step("burn", stdin="y\n" * 3)
    assert (update.device("lid-216")["agreed"], update.device("lid-216")["flash"]) == (agreed, flash)
    assert (result.code, "leaves to you" in result.err) == ((0, False) if flash == "9.2.8000" else (1, True))


@pytest.mark.parametrize("pending", [{"flash": "20.39.2048"}, {"flash": "20.41.1000"}, {"is_pending": True}])
def test_a_pending_image_is_replaced_only_on_request(one_adapter, pending):
    one_adapter.change(PCI, **pending)
    stopped = one_adapter.step("adapters")
    assert stopped.code == 1 and "--replace-pending" in stopped.err and one_adapter.calls("ir") == []
    assert one_adapter.step("adapters", "--replace-pending").code == 0
    assert (one_adapter.device(PCI)["flash"], len(one_adapter.calls("ir"))) == ("20.40.1000", 1)
    assert one_adapter.step("adapters", "--replace-pending").code == 0
    assert len(one_adapter.calls("ir")) == 1


def test_replacing_a_pending_image_may_leave_nothing_to_burn_or_have_no_effect(one_adapter):
    one_adapter.change(PCI, running="20.40.1000", flash="20.41.1000", ignores="ir")
    assert "still has 20.41.1000 pending" in one_adapter.step("adapters", "--replace-pending").err
    one_adapter.change(PCI, ignores=None)
    assert "already holds 20.40.1000" in one_adapter.step("adapters", "--replace-pending").out
    assert one_adapter.calls("burn") == []


@pytest.mark.parametrize("pending", ["9.1.7000", "9.3.1260"])
def test_an_old_chip_that_cannot_withdraw_a_pending_image_is_burnt_over_it_on_request(two_spines, pending):
    update = two_spines()
    update.change("lid-215", flash=pending)
    assert "--replace-pending" in update.step("burn").err and update.device("lid-215")["flash"] == pending
    assert update.step("burn", "--replace-pending").code == 0
    assert update.device("lid-215")["flash"] == "9.2.8000"


def test_firmware_that_cannot_withdraw_a_pending_image_has_to_run_it_first(one_adapter):
    one_adapter.change(PCI, flash="20.39.2048", fails="ir")
    stopped = one_adapter.step("adapters", "--replace-pending")
    assert stopped.code == 1 and "plan with the image of 20.39.2048" in stopped.err
    assert one_adapter.device(PCI)["flash"] == "20.39.2048"


def test_the_advice_on_keys_works(two_spines, tmp_path):
    update = two_spines()
    update.change("lid-215", m_key="0x5ec2e7")
    stopped = update.step("burn")
    assert stopped.code == 1 and "/etc/mft/mft.conf" in stopped.err and "/var/cache/opensm/" in stopped.err
    advised = "".join(re.findall(r"^ +(\w+ =.*\n)", stopped.err, re.MULTILINE))

    guid, cache, conf = update.device("lid-215")["guid"], tmp_path / "var/cache/opensm", tmp_path / "etc/mft/mft.conf"
    for folder in (cache, conf.parent):
        folder.mkdir(parents=True)
    (cache / "guid2lid").write_text(f"{guid} 0x00d7 0x00d7\n\n")
    (cache / "guid2mkey").write_text(f"{guid} 0x5ec2e7\n\n")
    conf.write_text(advised.replace("sm_config_dir =", "sm_config_dir = /var/cache/opensm/"))
    assert update.step("burn").code == 1
    conf.write_text(advised)
    assert update.step("burn").code == 0


def test_an_mstflint_that_has_dropped_the_chip_is_named_as_the_cause(two_spines):
    update = two_spines()
    update.state.write_text(update.state.read_text().replace('"4.20"', '"4.21"'))
    stopped = update.step("burn")
    assert stopped.code == 1 and "SwitchX needs mstflint version 4.20 or older" in stopped.err


def test_the_wait_begins_when_the_switch_acts_on_its_reset(two_spines):
    update = two_spines()
    assert update.step("burn").code == 0
    assert "MTCR_SWRESET_TIMER" in update.step("reset", 1, "--yes", timer=256).err and update.calls("swreset") == []
    done = update.step("reset", 1, "--yes", timer=5, wait=3)
    assert done.code == 0 and "reboots in 5 seconds" in done.out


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

    update.install(7, "0x1003", "mlx4_0", PCI)
    assert "reboot this host" in update.step("adapters").out
    assert update.calls("burn") == [["-d", PCI, "-i", str(tmp_path / "fw.bin"), "--no", "burn"]]

    update.install(8, "0x1003", "mlx5_2", "mlx5_core.sf.2")
    stopped = update.step("adapters")
    assert stopped.code == 1 and "is on no PCI device" in stopped.err


def test_a_renamed_adapter_goes_by_its_pci_address(one_adapter):
    done = one_adapter.step("adapters")
    assert done.code == 0 and f"mstfwreset -d {PCI} reset" in done.out
    assert one_adapter.device(PCI)["flash"] == "20.40.1000"


def test_the_stand_in_refuses_a_name_as_mstflint_does(one_adapter):
    real = run("mstflint", "-d", "ibp999s0", "query")
    fake = run(RIG / "fake-mstflint", "-d", "ibp999s0", "query", env={"FAKE_MSTFLINT": str(one_adapter.state)})
    assert (fake.code, fake.out, fake.err.splitlines()[0]) == (real.code, real.out, real.err.splitlines()[0])


def test_a_wave_waits_for_the_host_that_must_stay_up(tmp_path):
    path = fattree(tmp_path, 16, 8)
    path.write_text(path.read_text().replace("devid=0xd2f0", "devid=0xc738"))
    with ibsim(path) as fabric:
        fabric.scenario(f"firmware 17-22 0xc738 9.2.8000 {PSID}", f"firmware 18-18 0xc738 9.1.5000 {PSID}")
        image = make_image(tmp_path / "fw.bin", *SWITCHX)
        update = Update(fabric, tmp_path, image, "--switches", "--keep-up", "node00005,node00009")
        assert update.step("burn").code == 0
        fabric.console(f"Unlink {host_id(9)}")
        refused = update.step("reset", 1, "--yes")
        assert (refused.code, update.calls("swreset")) == (1, [])
        assert "node00009 must stay up during this wave" in refused.out

        fabric.console(f"ReLink {host_id(9)}")
        assert fabric.run("ibfw", "verify", tmp_path / "plan.json", "--wave", 1, "--before", "--wait", 30).code == 0
        done = update.step("reset", 1, "--yes")
        assert done.code == 0 and "Hosts that must be in service: node00009\n" in done.out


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
