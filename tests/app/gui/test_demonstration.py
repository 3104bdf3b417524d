import numpy as np

from duotrack.gui import theme
from duotrack.model.frames import Role
from duotrack.model.spoils import Fault
from tests.support.driving import drag, draw_live_target, seek, until
from tests.support.synthetic import fake_rig, is_near, truth
from tracker_core import TRACKERS, Box


def test_spoiling_recomputes_from_there_on_and_is_marked(qtbot, tracking):
    clean = {index: seek(qtbot, tracking, index).results for index in (24, 45)}
    panel = tracking.sidebar.demonstration
    panel.enabled.setChecked(True)
    slider = panel.sliders[Role.VISIBLE, Fault.DARKNESS]
    seek(qtbot, tracking, 25)
    slider.setValue(100)
    spoiled = seek(qtbot, tracking, 45)
    assert spoiled.results[1].weights[Role.VISIBLE] < 0.1 and spoiled.pair.images[Role.VISIBLE].mean() < 20
    assert is_near(spoiled.results[1].box, truth(1.8))
    until(qtbot, tracking, lambda _: tracking.transport.plot.stretches)
    (stretch,) = tracking.transport.plot.stretches
    assert (stretch.name, stretch.start_s) == ("Visible darkness", 1.0)
    assert (seek(qtbot, tracking, 24).results, slider.value()) == (clean[24], 0)
    panel.enabled.setChecked(False)
    assert seek(qtbot, tracking, 45).results == clean[45]


def test_live_spoiling_is_off_until_asked_for(qtbot, window):
    window.opener.open(fake_rig()[0])
    draw_live_target(qtbot, window)
    panel = window.sidebar.demonstration
    darken = panel.keys[0]
    darken.trigger()
    assert not panel.sliders[Role.VISIBLE, Fault.DARKNESS].value()
    panel.enabled.setChecked(True)
    darken.trigger()
    until(qtbot, window, lambda step: step.results[1].weights[Role.VISIBLE] < 0.1)


def test_a_second_tracker_shares_the_box_and_follows_a_redraw(qtbot, tracking):
    seek(qtbot, tracking, 15)
    rival = tracking.sidebar.demonstration.rival
    rival.textActivated.emit("Thermal alone")
    assert seek(qtbot, tracking, 15).results[2].weights == (0, 1)
    rival.textActivated.emit("Fixed weights")
    first = seek(qtbot, tracking, 0).results
    assert list(first) == [1, 3] and first[1].box == first[3].box
    assert seek(qtbot, tracking, 15).results[3].weights == (0.5, 0.5)
    drag(qtbot, tracking.cameras.views[0], Box(30, 30, 50, 50))
    assert is_near(seek(qtbot, tracking, 20).results[3].box, Box(30, 30, 50, 50))
    tracking.controller.station.remove()
    until(qtbot, tracking, lambda _: not tracking.controller.targets)


def test_changing_the_tracker_recomputes_from_there_on(qtbot, tracking):
    before = {index: seek(qtbot, tracking, index).results for index in (30, 9)}
    panel = tracking.sidebar.tracker
    assert panel.trackers.count() == 1 and "weights" not in panel.editors
    panel.advanced.setChecked(True)
    assert panel.trackers.count() == len(TRACKERS)
    seek(qtbot, tracking, 10)
    for text, applies in (("0, 0", False), ("0.9, 0.1", True)):
        panel.editors["weights"].setText(text)
        panel.editors["weights"].editingFinished.emit()
        until(qtbot, tracking, lambda _, applies=applies: bool(panel.problem.text()) != applies)
    assert np.allclose(seek(qtbot, tracking, 30).results[1].weights, (0.9, 0.1))
    assert seek(qtbot, tracking, 9).results == before[9]
    tracking.controller.station.undo()
    assert seek(qtbot, tracking, 30).results == before[30]


def test_each_trackers_form_gives_back_its_defaults(window):
    panel = window.sidebar.tracker
    panel.advanced.setChecked(True)
    for row, name in enumerate(TRACKERS):
        panel.trackers.setCurrentIndex(row)
        panel.trackers.activated.emit(row)
        panel._apply()
        assert (window.controller.choice.name, window.controller.choice.settings, panel.problem.text()) == (
            name,
            {},
            "",
        )


def test_looping_and_the_projector_look(qtbot, tracking):
    seek(qtbot, tracking, 45)
    for each in (tracking.transport.loop, tracking.transport.faster, tracking.transport.play):
        each.trigger()
    until(qtbot, tracking, lambda step: step.pair.index < 45 and step.results)
    assert tracking.controller.state.playing and tracking.transport.speed == 2

    tracking.view.full_screen.trigger()
    assert tracking.isFullScreen() and not (tracking.transport.isVisible() or tracking.sidebar.isVisible())
    text_height = tracking.transport.caption.fontMetrics().height()
    tracking.view.projector.trigger()
    until(qtbot, tracking, lambda _: tracking.transport.plot.curves[0].opts["pen"].width() == theme.line() == 4)
    assert tracking.transport.isVisible() and tracking.palette().window().color().lightness() > 200
    assert tracking.transport.caption.fontMetrics().height() > 1.2 * text_height
    tracking.cancel.trigger()
    assert tracking.sidebar.isVisible() and not tracking.isFullScreen()
