"""The HTML page, as somebody who was sent it uses it: on the screen, by keyboard and on paper."""

import json
import os
import re
import xml.etree.ElementTree as ElementTree

import pytest
from checks import real_file
from page import Page, start_chromium
from rig import fattree, run
from selenium.webdriver.common.keys import Keys

MARKUP = '</script></pre></noscript><img src=x> "\\N &lt;'
OVERVIEW = "InfiniBand fabric"
A4 = {"paperWidth": 8.27, "paperHeight": 11.69}


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    with start_chromium(tmp_path_factory.mktemp("profile")) as started:
        yield started


@pytest.fixture
def visit(browser, tmp_path):
    """Opens the page that ibwalk writes with these options. An error in its script fails the test."""

    def open_page(*options, fragment=""):
        result = run("ibwalk", *options, "--format", "html", "-o", tmp_path / "map.html")
        assert result.code in (0, 4), result.err
        return Page(browser, tmp_path / "map.html", fragment)

    yield open_page
    assert browser.get_log("browser") == []


@pytest.fixture
def tree(tmp_path):
    """Hosts 1 to 12 on leaves with LIDs 13 to 15, under two spines."""
    return fattree(tmp_path, 12, 8)


def edited(path, *changes):
    text = path.read_text()
    for old, new in changes:
        text, count = re.subn(old, lambda _, new=new: new, text, flags=re.DOTALL)
        assert count, old
    path.write_text(text)
    return path


def degraded(host):
    return f'mlx5_0" lid {host} 4xHDR', f'mlx5_0" lid {host} 1xHDR'


def without_record(name):
    return rf'vendid=(?:(?!\n\n).)*?\n(?:Ca|Switch)[^\n]*"{name}".*?(?:\n\n|\Z)', ""


def test_the_verdict_and_the_findings_are_ibdoctors_and_stand_on_top(visit, tree):
    edited(tree, degraded(1))
    findings = run("ibdoctor", "--from", tree, "--json").json()["findings"]
    page = visit("--from", tree)
    assert page.text("h1") == "Faults in the fabric: 1 warning"
    assert page.texts("article h3") == [f"{each['summary']} [{each['check']}]" for each in findings]
    assert page.text("article .remedy") == "Do: " + findings[0]["remedy"]
    assert page.is_in_sight("article") and page.one("article").rect["y"] < page.one("#map").rect["y"]
    assert page.texts("#map .adapter.warning") == ["!"]
    page.click("article", "")
    assert page.place() == ["leaf0001", "1"] and findings[0]["remedy"] in page.text("[aria-current]")


def test_a_clean_page_says_what_was_not_checked(visit, tree):
    page = visit("--from", tree)
    assert page.text("h1") == "Clean: no fault in the fabric"
    assert re.search(r"Not checked\s.*link-errors", page.text("#report"), re.DOTALL)
    assert (
        page.texts(".tag")
        == page.texts("#map :is(.switch, .adapter):is(.error, .warning, .unseen, .gap, .no-lid)")
        == []
    )


def test_a_viewer_without_scripts_still_shows_the_findings(visit, browser, tree):
    edited(tree, degraded(1), ("node00001 mlx5_0", MARKUP))
    browser.execute_cdp_cmd("Emulation.setScriptExecutionDisabled", {"value": True})
    try:
        page = visit("--from", tree)
    finally:
        browser.execute_cdp_cmd("Emulation.setScriptExecutionDisabled", {"value": False})
    text = page.script("return document.body.innerText")
    assert text.startswith("Faults in the fabric") and "Do: " in text and "Not checked: " in text
    assert "</script></pre></noscript><img" in text and page.script("return document.images.length") == 0


def test_names_stay_text(visit, tree, tmp_path):
    edited(tree, ("node00002 mlx5_0", MARKUP), ("leaf0001", "a&port=2#%41+FABRIC_DATA"))
    page = visit("--from", tree.rename(tmp_path / "<img src=x>FABRIC_DATA.topo"))
    assert "<img src=x>FABRIC_DATA.topo" in page.text("#source")
    assert page.matches("IMG") == [MARKUP]
    assert page.matches("a&port=2#%41+") == ["a&port=2#%41+FABRIC_DATA"]
    page.click("#panel", "a&port")
    assert page.texts(".ports td:nth-child(2)")[1] == f"{MARKUP} port 1"
    assert page.script("return document.images.length") == 0


def test_the_page_of_a_large_fabric_shows_its_pods(visit, tmp_path):
    page = visit("--from", fattree(tmp_path, 1200))
    assert [len(page.texts(f".pods section:nth-child({pod}) .adapter")) for pod in (1, 2, 3, 4)] == [400, 400, 400, 0]
    assert page.texts(".pods section:nth-child(2) small")[0] == "node[00401-00420]"


def test_the_search_takes_every_spelling_that_show_takes(visit, tree, tmp_path):
    edited(
        tree,
        ("lid 12 lmc 0", "lid 40 lmc 2"),
        ('mlx5_0" lid 12 ', 'mlx5_0" lid 40 '),
        ("leaf0002", "MF0;edge2:MQM8700/U1"),
        ("spine0002", "MF0;big:MCS8500/L02/U2"),
        ("node00003", "node00003.example.org"),
        ("sysimgguid=0xb8599f0300000050", "sysimgguid=0x1234"),
    )
    (tmp_path / "names").write_text('0x0c42a103000000f0 "Row 3"\n')
    source = ("--from", tree, "--node-name-map", tmp_path / "names")
    spellings = {
        "node00001 mlx5_0": ["NODE00001", " node00001   mlx5_0 ", "node00001.example.org", "H-b8599f0300000010"],
        "node00002 mlx5_0": ["0xb8599f0300000020", "B8599F0300000020", "b859:9f03:0000:0020"],
        "node00003.example.org mlx5_0": ["node00003", "node00003.example"],
        "node00004 mlx5_0 port 1": ["0xb8599f0300000041", "b859:9f03:0000:0041", "lid 4", "node00004:1"],
        "node00005 mlx5_0": ["0x1234"],
        "node00012 mlx5_0 port 1": ["40", "43", "lid 41", "LID=42", "lid-0x29", "lid:43", "0x2b"],
        "leaf0001": ["S-0c42a103000000d0", "c42a103000000d0", "13"],
        "leaf0001 port 3": ["leaf0001 port 3", "leaf0001:3", "lid 13 port 3", "0x0c42a103000000d0:3"],
        "edge2": ["edge2", "MF0;edge2:MQM8700/U1"],
        "edge2 port 5": ["MF0;edge2:MQM8700/U1 port 5", "edge2:5"],
        "big/L02/U2": ["big", "big/L02/U2"],
        "Row 3": ["row 3", "leaf0003"],
        None: ["lid 44", "leaf0001:9", "0xb8599f0300000042", "[", "node[", "(", "\\"],
    }
    wanted = {query: name for name, queries in spellings.items() for query in queries}
    assert visit(*source).first_matches(list(wanted)) == wanted
    taken = {query for query in wanted if run("ibwalk", *source, "show", query).code == 0}
    assert taken == {query for query, name in wanted.items() if name}


def test_a_ports_label_stands_beside_its_number_and_finds_it(visit, browser):
    page = visit("--demo")
    queries = ["rail5 1/24/1", "rail5 24/1", "rail5:24/1", "rail5 port sw24p1", "RAIL5 IB1/24/1"]
    wanted = dict.fromkeys([*queries, "rail5 port 47 (1/24/1)"], "rail5 port 47 (1/24/1)") | {"rail5 33/1": None}
    assert page.first_matches(list(wanted)) == wanted
    assert "rail3 port 48 (1/24/2)" in page.matches("24/2")
    browser.get(page.path.as_uri() + "#rail3:4/1")
    page.wait_for("rail3", "7 (1/4/1)")
    page.click("[aria-current]", "gpu07")
    assert page.texts(".ports td:nth-child(2)")[0] == "rail3 port 7 (1/4/1)"


def test_names_rank_before_lids_and_digits_of_guids(visit, tree):
    page = visit("--from", edited(tree, ("node00009", "n0300x"), ("node00011", "luna-0300"), ("node00012", "gpu-7")))
    assert page.matches("0300") == ["luna-0300 mlx5_0", "n0300x mlx5_0"]
    assert page.matches("13") == ["leaf0001"]
    assert page.matches("7") == ["gpu-7 mlx5_0", "node00007 mlx5_0"]
    assert page.matches("00000c1") == ["gpu-7 mlx5_0"]


def test_the_search_takes_the_host_lists_of_cards_and_findings(visit, tree):
    page = visit("--from", tree)
    assert page.matches(page.texts(".switch small")[1]) == [f"node0000{host} mlx5_0" for host in (5, 6, 7, 8)]
    assert len(page.texts("#map .found")) == 4
    assert page.matches("node0000[2,9-10],leaf0001") == ["node00002 mlx5_0", "node00009 mlx5_0", "leaf0001"]
    assert page.matches("node[1-12]") == []


def test_every_name_on_a_directors_cards_is_found_first(visit):
    page = visit("--from", real_file("topologies/director-putty.topo"))
    names = page.texts(".switch > a")
    assert len(names) == 400 and page.first_matches(names) == {name: name for name in names}


def test_a_hosts_number_finds_it_among_thousands_of_guids(visit):
    page = visit("--from", real_file("topologies/selene-compute.topo"))
    page.press("/", "0300")
    assert {name.split()[0] for name in page.texts("#panel td:first-child a")[:8]} == {"luna-0300"}
    assert page.is_in_sight("#map .adapter.found")


def test_a_place_has_an_address_that_opens_it(visit, browser):
    page = visit("--demo")
    page.click("#map", "rail5")
    page.click("#panel", "spine8")
    place, fragment = page.place(), "#" + browser.current_url.split("#")[1]
    assert place[0] == "spine8" and browser.title.startswith("spine8 port")
    assert Page(browser, page.path, fragment).place() == place
    assert page.is_in_sight("[aria-current]") and page.is_in_sight("#map .switch.chosen")
    assert page.texts("nav button") == ["Close"]


def test_an_address_can_be_written_by_hand(visit, browser, tree):
    page = visit("--from", tree, fragment="#leaf0002")
    assert page.place() == ["leaf0002"]
    for fragment, place in {
        "#leaf0001:3": ["leaf0001", "3"],
        "#node=node00002&port=1": ["node00002 mlx5_0", "1"],
        "#search=spine": ["2 matches"],
        "#node=0x99&port=1": ["No match"],
        "#%": ["No match"],
        "#": [OVERVIEW],
    }.items():
        browser.get(page.path.as_uri() + fragment)
        page.wait_for(*place)


@pytest.mark.parametrize("button", ["the browser's", "the panel's"])
def test_back_retraces_every_step(visit, browser, tree, button):
    page = visit("--from", tree)
    page.press("/", "leaf")
    steps = [[OVERVIEW], ["3 matches"]]
    for link in ("leaf0002", "spine0001", "leaf0003", "node00012"):
        page.click("#panel table", link)
        steps.append(page.place())
    for step in reversed(steps[1:-1]):
        browser.back() if button == "the browser's" else page.click("nav", "← Back")
        page.wait_for(*step)
    assert page.one("#search").get_property("value") == "leaf"
    browser.back()
    page.wait_for(OVERVIEW)
    browser.forward()
    page.wait_for("3 matches")


def test_back_returns_to_the_same_place_in_a_long_list(visit, tmp_path):
    page = visit("--from", fattree(tmp_path, 1200))
    page.press("/", "node")
    page.click("#panel", "Show all")
    page.click("#panel", "node00900")
    assert page.place() == ["node00900 mlx5_0"] and page.is_in_sight("#map .adapter.chosen")
    page.click("nav", "← Back")
    page.wait_for("1,200 matches")
    assert page.focused() == "node00900 mlx5_0" and page.is_in_sight("#panel :focus")
    assert page.is_in_sight("#map .adapter.found")


def test_following_a_cable_arrives_at_its_port(visit, tmp_path):
    page = visit("--from", fattree(tmp_path, 400), fragment="#leaf0020")
    link = page.texts(".ports a[title^=spine]")[-1]
    page.click("#panel", link)
    assert page.place() == link.split(" port ") and page.is_in_sight("[aria-current]")
    assert page.one("#wires .chosen").get_attribute("d").count("L") == 1
    page.press(Keys.TAB, Keys.ENTER)
    assert page.place() == ["leaf0020", "40"] and page.is_in_sight("[aria-current]")


def test_the_panel_is_one_key_from_the_search(visit, tmp_path):
    page = visit("--from", fattree(tmp_path, 1200))
    page.press(Keys.TAB, "leaf0031", Keys.TAB)
    assert page.focused() == "leaf0031"
    page.press(Keys.ENTER, Keys.TAB)
    assert (page.place(), page.focused()) == (["leaf0031"], "node00601 mlx5_0 port 1")
    page.press("/", "node00007", Keys.ENTER)
    assert page.place() == ["node00007 mlx5_0"]
    page.press(Keys.ESCAPE)
    assert page.place() == ["1 match"]
    page.press(Keys.ESCAPE)
    assert page.place() == [OVERVIEW]


def test_the_search_keeps_up_with_a_key_that_is_held(visit, browser, tree):
    page = visit("--from", tree)
    page.press("/", " " * 250, "spine0002")
    assert page.texts("#panel td a") == ["spine0002"]
    assert all("Throttling navigation" in entry["message"] for entry in browser.get_log("browser"))


def test_nodes_that_were_never_seen_do_not_look_sound(visit, tree):
    page = visit("--from", edited(tree, without_record("node00002 mlx5_0"), without_record("spine0002")))
    assert page.text("h1").startswith("Unknown") and page.texts(".tag") == ["Not all was seen"]
    assert page.texts("#panel td:first-child") == ["node00002 mlx5_0", "spine0002"]
    assert page.texts(".switch.hatched > a") == ["spine0002"]
    assert page.texts("#map .adapter.unseen") == ["?"]
    page.one("#map .adapter.unseen").click()
    assert "not seen: leaf0001 port 2: the file has no record of node00002" in page.text("#panel")
    page.click("#map", "spine0002")
    assert "no link" not in page.text(".ports") and "the file has no record of spine0002" in page.text("#panel")


def test_a_silent_node_has_a_square(visit, tree, tmp_path):
    snapshot = run("ibwalk", "--from", edited(tree, without_record("node00002 mlx5_0")), "--json").json()
    snapshot["nodes"] = [node for node in snapshot["nodes"] if node["guid"] != "0xb8599f0300000020"]
    next(node for node in snapshot["nodes"] if node["name"] == "leaf0001")["ports"][1]["peer"] = None
    snapshot["gaps"][0].update(cause="no_answer", detail="nothing answers")
    (tmp_path / "silent.json").write_text(json.dumps(snapshot))
    page = visit("--from", tmp_path / "silent.json")
    page.one("#map .adapter.unseen").click()
    assert page.place() == ["leaf0001", "2"] and "nothing answers" in page.text("[aria-current]")


def test_a_port_without_a_lid_is_marked_even_where_the_fault_is_accepted(visit, tree, tmp_path):
    edited(tree, ("lid 2 lmc 0", "lid 0 lmc 0"), ('mlx5_0" lid 2 ', 'mlx5_0" lid 0 '))
    assert visit("--from", tree).texts("#map .adapter.error") == ["!"]
    (tmp_path / "ignore").write_text("port-not-active node00002\n")
    page = visit("--from", tree, "--ignore", tmp_path / "ignore")
    assert page.texts("#map .adapter.no-lid") == ["×"] and "Ignore file" in page.text("#report")
    page.click("#map", "leaf0001")
    assert page.texts(".ports td:nth-child(2)")[1] == "node00002 mlx5_0 port 1 no LID"


def test_a_part_never_passes_for_the_whole(visit, tree, tmp_path):
    part = ("--from", tree, "--hosts", "node0000[1-2]", "--rail", "mlx5_0")
    page = visit(*part)
    assert page.text("h1") == "Clean: no fault in the fabric between node[00001-00002] on rail mlx5_0"
    assert page.texts(".tag") == ["Only a part of the fabric"]
    assert page.matches("node00009") == [] and "only a part" in page.text("#panel")
    run("ibwalk", *part, "--json", "-o", tmp_path / "part.json")
    page = visit("--from", tmp_path / "part.json")
    assert "in a part of the fabric" in page.text("h1") and "Only a part of the fabric" in page.texts(".tag")


def test_the_page_names_its_source_and_date(visit, tree, tmp_path):
    os.utime(tree, (1_700_000_000, 1_700_000_000))
    page = visit("--from", tree)
    source = page.text("#source")
    assert source.startswith("From fattree-12-8.topo, an ibnetdiscover dump")
    assert "the file was last changed 2023-11-14 22:13 UTC" in source and re.search(r"page made 2\d{3}-", source)
    assert str(tmp_path) not in page.path.read_text()
    tree.write_bytes(b"#\r\n# Topology file: generated on Tue Mar  3 09:15:02 2020\r\n" + tree.read_bytes())
    assert "dated Tue Mar 3 09:15:02 2020, local time" in visit("--from", tree).text("#source")

    snapshot = run("ibwalk", "--demo=4", "--json").json() | {"source": "live", "taken_at": "2026-03-01T03:10:59Z"}
    (tmp_path / "night.json").write_text(json.dumps(snapshot))
    assert re.match(
        r"From night.json, a walk from \w+.* taken 2026-03-01 03:10 UTC",
        visit("--from", tmp_path / "night.json").text("#source"),
    )
    assert visit("--demo=4").texts(".tag") == ["Simulated"]


def test_print_holds_the_verdict_and_every_switch(visit, tmp_path):
    page = visit("--from", fattree(tmp_path, 4000))
    sheets = run("pdftotext", page.printed(**A4), "-").out.split("\f")[:-1]
    assert len(sheets) > 2 and sheets[0].startswith("Clean: no fault in the fabric")
    assert set(page.texts(".switch > a")) <= set(" ".join(sheets).split())


def test_print_holds_the_findings_that_the_screen_folds_away(visit, tmp_path):
    lids = range(1, 200, 20)
    page = visit("--from", edited(fattree(tmp_path, 200), *map(degraded, lids)))
    hosts = {f"node{lid:05}" for lid in lids}
    assert not hosts <= set(page.text("#report").split())
    assert hosts <= set(run("pdftotext", page.printed(**A4), "-").out.split())


def names_and_wires(pdf, name):
    """On the sheet with the name: the box of each word, and the ends of the lines of the longest stroke."""
    sheets = ElementTree.fromstring(run("pdftotext", "-bbox", pdf, "-").out).findall(".//{*}page")
    number = max(index for index, sheet in enumerate(sheets) if name in (word.text for word in sheet))
    boxes = {word.text: [float(word.get(key)) for key in ("xMin", "yMin", "xMax", "yMax")] for word in sheets[number]}
    drawing = ElementTree.fromstring(run("pdftocairo", "-svg", "-f", number + 1, "-l", number + 1, pdf, "-").out)
    strokes = [path for path in drawing.findall(".//{*}path") if "stroke-width" in str(path.attrib)]
    wires = max(strokes, key=lambda path: path.get("d").count("M"))
    a, b, c, d, e, f = map(float, re.findall(r"-?[\d.]+", wires.get("transform")))
    points = [tuple(map(float, pair)) for pair in re.findall(r"[ML] (\S+) (\S+)", wires.get("d"))]
    return boxes, [(a * x + c * y + e, b * x + d * y + f) for x, y in points]


@pytest.mark.parametrize(("hosts", "paper"), [(12, A4), (12, {"landscape": True}), (400, A4), (800, {})])
def test_printed_cables_end_at_their_switches(visit, tmp_path, hosts, paper):
    page = visit("--from", fattree(tmp_path, hosts, 8 if hosts == 12 else 40))
    on_screen = page.one("#wires .plain").get_attribute("d")
    if hosts == 800:  # too many to draw, but for those of the chosen switch
        page.click("#map", "leaf0040")
    boxes, ends = names_and_wires(page.printed(**paper), "leaf0002")
    spines = page.texts(".switch > a[title^=spine]")
    leaves = ["leaf0040"] if hosts == 800 else page.texts(".switch > a[title^=leaf]")

    def is_below(end, box):
        return box[0] < end[0] < box[2] and 0 < end[1] - box[3] < 8

    def is_above(end, box):  # a leaf's card is wider than its name
        return 0 < end[0] - box[0] < 70 and 0 < box[1] - end[1] < 8

    joined = {
        (
            next((name for name in spines if is_below(upper, boxes[name])), None),
            next((name for name in leaves if is_above(lower, boxes[name])), None),
        )
        for upper, lower in zip(ends[::2], ends[1::2], strict=True)
    }
    assert joined == {(spine, leaf) for spine in spines for leaf in leaves}
    assert page.one("#wires .plain").get_attribute("d") == on_screen
