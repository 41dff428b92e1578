"""Grids, worlds and maps, judged by their pixels."""

import numpy as np
import pytest
from playwright.sync_api import expect

from support.samples import herd_job, program_job, town_job


def is_reddish(pixels):
    return pixels[..., 0] > pixels[..., 2] + 0.2


def test_every_cell_of_a_grid_has_its_own_colour(dashboard, client):
    side = 200
    dashboard.open(f"jobs/{client.submit(town_job(side)).id}")
    pixels = dashboard.picture(dashboard.card("Town"))
    cell = len(pixels) // side
    ys, xs = np.indices((side, side))

    assert (is_reddish(pixels[::cell, ::cell])[::-1] == (xs > ys)).all()


def test_a_world_keeps_its_proportions_and_plays(dashboard, client):
    dashboard.open(f"jobs/{client.submit(herd_job()).id}")
    card = dashboard.card("Herd")

    def share_of_field_behind_wolf():
        pixels = dashboard.picture(card)
        assert pixels.shape[1] / pixels.shape[0] == pytest.approx(2, rel=0.03)
        return np.nonzero(is_reddish(pixels))[1].mean() / pixels.shape[1]

    assert share_of_field_behind_wolf() == pytest.approx(4.5 / 20, abs=0.01)
    expect(card.locator(".key span")).to_have_text(["sheep", "wolf"])
    dashboard.press("Play")
    expect(card.locator("output")).to_have_text("3")
    expect(card.get_by_role("button", name="Play")).to_be_focused()
    assert share_of_field_behind_wolf() == pytest.approx(14.5 / 20, abs=0.01)

    card.get_by_role("slider").press("ArrowLeft")
    expect(card.locator("output")).to_have_text("2")
    lines = dashboard.chart(dashboard.card("Counts"))["datasets"]
    assert {line["label"]: [point["y"] for point in line["data"]] for line in lines} == {
        "sheep": [9, 8, 7],
        "wolf": [1, 2, 3],
    }


def test_a_curve_of_x_and_y_is_no_world(dashboard, client):
    job = client.submit(program_job("record(:fit, x: [1, 2, 3], y: [1, 4, 9])"))
    dashboard.open(f"jobs/{job.id}")

    assert dashboard.points("Fit") == [{"x": x, "y": x * x} for x in (1, 2, 3)]


def test_a_map_in_degrees_is_as_wide_as_the_ground(dashboard, client):
    """At 60 degrees north, a degree of longitude is half as long as one of latitude."""
    places = {"a": (0, 60), "b": (0.02, 60), "c": (0.02, 60.01)}
    nodes = [{"node_id": name, "x_coord": x, "y_coord": y} for name, (x, y) in places.items()]
    links = [{"from_node_id": a, "to_node_id": b, "length": 0.69, "directed": False} for a, b in ("ab", "bc")]
    job = client.submit({"kind": "traffic", "params": {"links": links, "nodes": nodes, "ticks": 10}})
    dashboard.open(f"jobs/{job.id}")
    is_drawn = dashboard.picture(dashboard.card("Map"))[..., 3] > 0
    height, width = is_drawn.shape

    assert width == pytest.approx(height, rel=0.01)
    assert is_drawn[-12, width // 2] and is_drawn[height // 2, -12]
    assert not is_drawn[: height // 2, : width // 2].any()
