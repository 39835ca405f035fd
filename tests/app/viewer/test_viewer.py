"""The HTML viewer, in Chromium."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

import eggfold
from eggfold.cli import main
from tests.app.viewer.sample_programs import EXPLORING_DIRECTORY, TAG, TAGGED_PROGRAM

pytestmark = pytest.mark.slow

CHROMIUM_FLAGS = [
    "disable-gpu",
    "disable-quic",
    "no-first-run",
    "disable-background-networking",
    "disable-component-update",
    "disable-sync",
]


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("the viewer is tested in Chromium, which is not on PATH (Debian's chromium)")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=chromium, args=[f"--{flag}" for flag in CHROMIUM_FLAGS]
        )


@pytest.fixture
def html_loader(browser, tmp_path):
    """A function that opens HTML offline. A script error or a request for another URL fails the test."""
    tab = browser.new_page(viewport={"width": 1600, "height": 900}, offline=True)
    path, errors = tmp_path / "visited.html", []
    tab.on("pageerror", errors.append)
    tab.on("console", lambda message: message.type == "error" and errors.append(message.text))
    tab.on("request", lambda request: request.url == path.as_uri() or errors.append(request.url))

    def load_html(html):
        path.write_text(html, "utf-8")
        tab.goto(path.as_uri())
        return tab

    yield load_html
    tab.close()
    assert not errors


@pytest.fixture(scope="module")
def chain_html():
    return eggfold.view((EXPLORING_DIRECTORY / "chain.mlir").read_text()).html()


def test_click_on_value_shows_enodes_costs_and_rules(html_loader, chain_html):
    tab = html_loader(chain_html)
    assert tab.locator(".eclass:not(.use) .enode.chosen").count() == 4
    tab.locator("#before span.value", has_text="%ABCD").first.click()
    assert tab.locator("#inspector .form").count() == 3
    assert tab.locator(".eclass.selected").get_attribute("data-name") == "%ABCD"
    tab.click(".eclass[data-name='%ABCDE']")
    chosen = tab.inner_text("#inspector .form.chosen")
    assert "35,625" in chosen and "dot_general_associate_right" in chosen and "matmuls.py:" in chosen


def test_steps_and_iterations_are_navigable(html_loader, chain_html):
    tab = html_loader(chain_html)
    output = tab.inner_text("#after")
    tab.locator("#steps button").nth(1).click()
    assert tab.inner_text("#after") != output and tab.locator("#before .changed").count() == 2
    node_counts = [tab.locator(".eclass:not(.use) .enode").count()]
    while tab.is_enabled("#previous"):
        tab.click("#previous")
        node_counts.append(tab.locator(".eclass:not(.use) .enode").count())
    assert node_counts == sorted(node_counts, reverse=True) and (node_counts[0], node_counts[-1]) == (20, 4)


def get_scale(tab):
    return tab.evaluate("document.getElementById('canvas').getCTM().a")


def get_card_centre(tab, name):
    box = tab.locator(f".eclass[data-name='{name}'] .card").bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def get_selected_name(tab):
    return tab.locator(".eclass.selected").get_attribute("data-name")


def drag_mouse(tab, start, delta_x, delta_y, button="left"):
    tab.mouse.move(*start)
    tab.mouse.down(button=button)
    tab.mouse.move(start[0] + delta_x, start[1] + delta_y, steps=5)
    tab.mouse.up(button=button)


def scroll_wheel(tab, delta_y):
    """Scroll by `delta_y`, and wait until the canvas transform changes."""
    transform = tab.get_attribute("#canvas", "transform")
    tab.mouse.wheel(0, delta_y)
    expect(tab.locator("#canvas")).not_to_have_attribute("transform", transform)


def test_drag_pans_until_release_outside_graph(html_loader, chain_html):
    tab = html_loader(chain_html)
    frame = tab.locator("#graph").bounding_box()
    x, y = get_card_centre(tab, "%A")
    drag_mouse(tab, (frame["x"] + 5, frame["y"] + 5), 50, -80)
    tab.mouse.move(x, y)
    assert get_card_centre(tab, "%A") == pytest.approx((x + 50, y - 80), abs=1)
    assert tab.evaluate("getSelection().toString()") == ""


def test_right_button_does_not_pan(html_loader, chain_html):
    tab = html_loader(chain_html)
    centre = get_card_centre(tab, "%AB")
    drag_mouse(tab, centre, 50, 30, button="right")
    assert get_card_centre(tab, "%AB") == centre


def test_drag_does_not_select_card_but_next_click_does(html_loader, chain_html):
    tab = html_loader(chain_html)
    x, y = get_card_centre(tab, "%AB")
    drag_mouse(tab, (x, y), 50, 30)
    assert get_card_centre(tab, "%AB") == pytest.approx((x + 50, y + 30), abs=1)
    assert get_selected_name(tab) == "%ABCDE"
    tab.mouse.click(x + 50, y + 30)
    assert get_selected_name(tab) == "%AB"


def test_movement_below_drag_threshold_is_click(html_loader, chain_html):
    tab = html_loader(chain_html)
    drag_mouse(tab, get_card_centre(tab, "%AB"), 2, 1)
    assert get_selected_name(tab) == "%AB"


@pytest.mark.parametrize(("delta_y", "scale_limit"), [(-500, 4), (500, 0.05)])
def test_wheel_zooms_around_pointer_up_to_scale_limit(html_loader, chain_html, delta_y, scale_limit):
    tab = html_loader(chain_html)
    centre, scale = get_card_centre(tab, "%AB"), get_scale(tab)
    tab.mouse.move(*centre)
    scroll_wheel(tab, delta_y)
    assert get_scale(tab) == pytest.approx(scale * 2 ** (-delta_y / 500))
    assert get_card_centre(tab, "%AB") == pytest.approx(centre, abs=2)
    scroll_wheel(tab, 10 * delta_y)
    assert get_scale(tab) == pytest.approx(scale_limit)
    assert get_card_centre(tab, "%AB") == pytest.approx(centre, abs=6)


def test_touchpad_pinch_zooms(html_loader, chain_html):
    tab = html_loader(chain_html)
    scale = get_scale(tab)
    tab.mouse.move(*get_card_centre(tab, "%AB"))
    tab.keyboard.down("Control")
    scroll_wheel(tab, -10)
    assert get_scale(tab) == pytest.approx(scale * 2**0.2)


def test_touch_pinch_zooms_around_midpoint_and_tap_selects(html_loader, chain_html):
    tab = html_loader(chain_html)
    devtools = tab.context.new_cdp_session(tab)
    (x, y), scale = get_card_centre(tab, "%AB"), get_scale(tab)

    def dispatch_touch(event_type, *offsets):
        points = [{"id": index, "x": x + offset, "y": y} for index, offset in enumerate(offsets)]
        devtools.send("Input.dispatchTouchEvent", {"type": event_type, "touchPoints": points})

    dispatch_touch("touchStart", -40, 40)
    for offset in (60, 80):
        dispatch_touch("touchMove", -offset, offset)
    dispatch_touch("touchEnd")
    assert get_scale(tab) == pytest.approx(2 * scale, rel=0.01)
    assert get_card_centre(tab, "%AB") == pytest.approx((x, y), abs=1)
    assert get_selected_name(tab) == "%ABCDE"
    dispatch_touch("touchStart", 0)
    dispatch_touch("touchEnd")
    expect(tab.locator(".eclass.selected")).to_have_attribute("data-name", "%AB")


def test_fit_resets_pan_and_zoom(html_loader, chain_html):
    tab = html_loader(chain_html)
    centre, scale = get_card_centre(tab, "%AB"), get_scale(tab)
    drag_mouse(tab, centre, 50, 30)
    scroll_wheel(tab, -300)
    tab.click("#fit")
    assert get_scale(tab) == pytest.approx(scale, rel=0.01)
    assert get_card_centre(tab, "%AB") == pytest.approx(centre, abs=2)


def test_search_highlights_matches(html_loader, chain_html):
    tab = html_loader(chain_html)
    tab.fill("#search", "%ABC")
    assert tab.locator(".eclass.hit").count() == 3
    tab.fill("#search", "nothing like it")
    assert tab.inner_text("#found") == "no match"


def test_large_graph_initially_shows_subgraph(html_loader):
    body = "".join(f"%v{k + 1} = arith.divsi %v{k}, %v0 : i32\n" for k in range(300))
    tab = html_loader(eggfold.view(f"func.func @f(%v0: i32) -> i32 {{\n{body}return %v300 : i32\n}}").html())
    assert 0 < tab.locator(".eclass").count() < 301 and "301 e-classes" in tab.inner_text("#extent")
    assert not tab.locator(".eclass[data-name='%v150']").count()
    tab.fill("#search", "%v150")
    assert tab.locator(".eclass.selected").get_attribute("data-name") == "%v150"


@pytest.mark.parametrize("command", ["explain", "explore"])
def test_html_in_symbol_name_is_escaped(html_loader, tmp_path, command):
    program, html_path = tmp_path / "<i>$title.mlir", tmp_path / "page.html"
    program.write_text(TAGGED_PROGRAM)
    assert main([command, str(program), "--html", str(html_path)]) == 0
    tab = html_loader(html_path.read_text("utf-8"))
    assert tab.inner_text("#function option") == "@<b>&amp;"
    assert TAG in tab.inner_text("#before") and "<i>$title.mlir" in tab.title()
    tab.locator("#before span.value", has_text="%y").first.click()
    assert TAG in tab.inner_text("#inspector")
    assert not tab.locator("img, i").count()


def test_notebook_html_renders_in_iframe(html_loader):
    workbench = eggfold.Workbench(TAGGED_PROGRAM)
    workbench.run()
    tab = html_loader(f"<meta charset=utf-8>{workbench._repr_html_()}")
    assert "add_zero" in tab.frame_locator("iframe").locator("#steps").inner_text()


def test_eagerly_folded_op_is_listed_as_subsumed(html_loader):
    tab = html_loader(
        eggfold.view("""func.func @f() -> i32 {
          %two = arith.constant 2 : i32
          %four = arith.addi %two, %two : i32
          return %four : i32
        }""").html()
    )
    assert "arith.addi %two, %two" in tab.inner_text("#inspector .form.subsumed")
    assert "arith.constant 4" in tab.inner_text("#inspector .form.chosen")


def test_program_without_functions_is_reported(html_loader):
    assert "no function" in html_loader(eggfold.view("").html()).inner_text("#summary")


def test_op_that_verifies_only_inside_parent_is_rendered():
    text = """func.func @f(%t: tensor<4xindex>) -> tensor<4xindex> {
      %r = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
          outs(%t : tensor<4xindex>) {
      ^bb0(%out: index):
        %i = linalg.index 0 : index
        %zero = arith.constant 0 : index
        %j = arith.addi %i, %zero : index
        linalg.yield %j : index
      } -> tensor<4xindex>
      return %r : tensor<4xindex>
    }"""
    assert "linalg.index" in eggfold.view(text).html()
