"""A folder that stands in for a host's /sys."""

from collections.abc import Mapping
from pathlib import Path


def adapter_files(number: int) -> dict[str, str]:
    """A healthy ConnectX-6, as the kernel shows it."""
    return {
        "node_guid": f"b859:9f03:0000:{16 * (number + 1):04x}",
        "board_id": "MT_0000000223",
        "fw_ver": "20.39.1002",
        "hca_type": "MT4123",
        "device/current_link_speed": "16.0 GT/s PCIe",
        "device/current_link_width": "16",
        "device/max_link_speed": "16.0 GT/s PCIe",
        "device/max_link_width": "16",
        "ports/1/link_layer": "InfiniBand",
        "ports/1/state": "4: ACTIVE",
        "ports/1/phys_state": "5: LinkUp",
        "ports/1/rate": "200 Gb/sec (4X HDR)",
        "ports/1/lid": hex(number + 2),
        "ports/1/sm_lid": "0x1",
        "ports/1/counters/link_downed": "0",
    }


def write_host(folder: Path, adapters: int = 2, changes: Mapping[str, str] | None = None) -> Path:
    """`changes` has paths below class/infiniband, such as "mlx5_1/ports/1/state"."""
    files = {f"mlx5_{n}/{name}": text for n in range(adapters) for name, text in adapter_files(n).items()}
    for name, text in {**files, **(changes or {})}.items():
        path = folder / "class" / "infiniband" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text + "\n")
    return folder


def write_function(folder: Path, name: str, address: str, changes: Mapping[str, str] | None = None) -> None:
    """Adds one PCI function with its RDMA device, linked as the kernel links them. `changes` has its own paths."""
    number = len(list((folder / "class" / "infiniband").glob("*")))
    pci = folder / "devices" / "pci0000:00" / address
    device = pci / "infiniband" / name
    device.mkdir(parents=True)
    (device / "device").symlink_to(pci)
    for link, target in ((Path("class/infiniband", name), device), (Path("bus/pci/devices", address), pci)):
        (folder / link).parent.mkdir(parents=True, exist_ok=True)
        (folder / link).symlink_to(target)
    for path, text in {**adapter_files(number), "device/class": "0x020700", **(changes or {})}.items():
        (device / path).parent.mkdir(parents=True, exist_ok=True)
        (device / path).write_text(text + "\n")


def write_nvlink_bridge(folder: Path) -> None:
    """The four functions that manage the NVSwitches of a B200 board."""
    for function in range(4):
        changes = {"hca_type": "MT4129", "board_id": "MT_0000001121", "ports/1/rate": "100 Gb/sec (2X HDR)"}
        write_function(folder, f"mlx5_{function}", f"0000:05:00.{function}", {**changes, "device/vpd": "SMDL=SW_MNG"})
