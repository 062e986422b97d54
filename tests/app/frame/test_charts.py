"""What the charts paint, pixel by pixel."""

from PySide6.QtGui import QColor

from pairfit.charts.chart import Chart, Series, linear_axis
from pairfit.search.belief import PolicyEntry
from pairfit_app.charts.plots import ChartView
from pairfit_app.charts.session_charts import PolicyChart, track_chart
from pairfit_app.controls.theme import colours


def painted(view, *wanted):
    """For each colour, its pixels as (rightwards, upwards)."""
    view.resize(300, 200)
    image = view.grab().toImage()
    places = [(x, y) for x in range(image.width()) for y in range(image.height())]
    colours_rgb = (QColor(each).rgb() for each in wanted)
    return [[(x, -y) for x, y in places if image.pixel(x, y) == rgb] for rgb in colours_rgb]


def test_a_line_lies_where_its_values_are_and_goes_with_its_chart(qapp):
    view, axis = ChartView(), linear_axis("", 0, 10, 5)
    lines = [Series("right", (0, 4), (8, 8)), Series("left", (6, 10), (2, 2))]
    view.show_chart(Chart("", axis, axis, lines))
    right, left = painted(view, colours().right, colours().left)
    assert max(x for x, _ in right) < min(x for x, _ in left)
    assert 0.5 < (right[0][1] - left[0][1]) / view.height() < 0.6
    view.show_chart(Chart("", axis, axis, lines[:1]))
    assert painted(view, colours().left) == [[]]


def test_the_likeliest_setting_has_the_tallest_bar(qapp):
    view = PolicyChart()
    view.show_policy([PolicyEntry((1,) * 5, 0.25), PolicyEntry((4,) * 5, 0.75)])
    other, likeliest = painted(view, colours().unaided, colours().personalised)
    assert 2.8 < len(likeliest) / len(other) < 3.2
    assert min(likeliest) > min(other)


def test_the_digit_track_is_drawn_from_before_its_first_triplet(qapp):
    view = ChartView()
    view.show_chart(track_chart([], None))
    assert painted(view, colours().accent) == [[]]
    view.show_chart(track_chart([-8, -10], -9))
    assert painted(view, colours().accent)[0]
