"""A running Prometheus on loopback, and the dashboard's queries as Grafana would send them."""

import json
import re
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from exporter import Exporter, eventually, get
from rig import ROOT

MONITORING = ROOT / "monitoring"
DASHBOARD = json.loads((MONITORING / "dashboard.json").read_text())
VARIABLES = {variable["name"]: variable for variable in DASHBOARD["templating"]["list"]}


@dataclass
class Prometheus:
    address: str

    def api(self, route: str, **parameters: str) -> Any:
        status, body = get(self.address, f"/api/v1/{route}?{urlencode(parameters)}")
        if status != 200:
            raise RuntimeError(body)
        return json.loads(body)["data"]

    def instances(self, chosen: str) -> set[str]:
        """The dashboard's hidden variable, for the exporter that is chosen in its menu."""
        variable = VARIABLES["instances"]
        rows = self.query(variable["query"].removeprefix("query_result"), chosen)
        lines = ("{" + ",".join(f'{name}="{value}"' for name, value in row["metric"].items()) + "}" for row in rows)
        return {found for line in lines for found in re.findall(variable["regex"].strip("/"), line)}

    def query(self, expression: str, instance: str = "") -> Any:
        if "$instances" in expression:
            expression = expression.replace("$instances", "|".join(self.instances(instance)))
        values = {"$__rate_interval": "1m", "$__range": "1m", "$switch": ".*", "$instance": instance}
        for variable, value in values.items():
            expression = expression.replace(variable, value)
        return self.api("query", query=expression)["result"]


@contextmanager
def scraping(folder: Path, jobs: Mapping[str, Mapping[str, Exporter]], rules: Path) -> Iterator[Prometheus]:
    """Each job names its instances."""
    configs = [
        {
            "job_name": job,
            "static_configs": [
                {"targets": [each.address], "labels": {"instance": name}} for name, each in instances.items()
            ],
        }
        for job, instances in jobs.items()
    ]
    intervals = {"scrape_interval": "1s", "evaluation_interval": "1s"}
    settings, log = folder / "prometheus.yml", folder / "log"
    settings.write_text(json.dumps({"global": intervals, "rule_files": [str(rules)], "scrape_configs": configs}))
    options = ["--web.listen-address=127.0.0.1:0", f"--config.file={settings}", f"--storage.tsdb.path={folder}/data"]
    with log.open("w") as file, subprocess.Popen(["prometheus", *options], stderr=file) as process:
        try:
            eventually(lambda: "ready to receive web requests" in log.read_text())
            yield Prometheus(re.findall(r'"Listening on" address=(\S+)', log.read_text())[0])
        finally:
            process.kill()
