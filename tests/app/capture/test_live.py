import time

import numpy as np
import pytest

from duotrack.capture.live.feed import Account, Patience
from duotrack.capture.live.offset import thermal_delay_s
from duotrack.capture.pairing import LIVE_TOLERANCE, LivePairer, with_nearest_partners
from duotrack.model.errors import UserError
from duotrack.model.frames import Frame, Pair, Role
from duotrack.model.health import Health
from tests.support.synthetic import fake_rig, wait_for


@pytest.mark.parametrize("rates", [(29.87, 30), (30, 29.87), (25, 50), (30, 25), (30, 8.7)])
def test_20000_frames_at_drifting_rates_stay_paired(rates):
    rng, duration_s = np.random.default_rng(0), 20_000 / max(rates)
    times = [np.arange(rng.random() / rate, duration_s, 1 / rate) for rate in rates]
    times[1] = times[1][(times[1] < 100) | (times[1] > 101)]  # A shutter pause.
    arrivals = sorted((t + rng.uniform(0, 0.002), role) for role in Role for t in times[role].tolist())
    pairer, pairs = LivePairer(), []
    for time_s, role in arrivals:
        pairs += iter(lambda now=time_s: pairer.pop(now), None)
        pairer.push(role, Frame(None, time_s))
        assert pairer.waiting <= 3
    skews = [abs(v.time_s - t.time_s) for v, t in pairs[10:] if v and t]
    assert max(skews) <= 1.02 * LIVE_TOLERANCE / max(rates)
    assert len(skews) > 0.97 * min(map(len, times))
    assert sum(bool(v) + bool(t) for v, t in pairs) + pairer.waiting == len(arrivals)


@pytest.mark.parametrize(
    ("fault", "shown"),
    [
        ("repeat", Health.FROZEN),
        ("silent", Health.STALLED),
        ("block", Health.STALLED),
        ("unplugged", Health.DISCONNECTED),
    ],
)
def test_a_fault_is_shown_and_retried_while_the_other_camera_goes_on(fault, shown):
    rig, (_, thermal) = fake_rig(patience=Patience(0.4, 1.0, 0.2, 0.4))
    with rig:
        rig.wait_until_live()
        thermal.fault = fault
        wait_for(lambda: rig.statuses[Role.THERMAL].health is shown)
        wait_for(lambda: thermal.attempts > 1)
        pair = rig.wait_for_pair(rig.newest.index + 2)
        assert pair.frames[Role.VISIBLE] and pair.frames[Role.THERMAL] is None
        assert thermal.attempts < 6
        thermal.fault = None
        wait_for(lambda: all(rig.newest.frames))


def test_a_shutter_pause_is_not_a_disconnection():
    rig, (_, thermal) = fake_rig((30, 8.7))
    with rig:
        rig.wait_until_live()
        thermal.fault = "repeat"
        time.sleep(2)
        assert rig.statuses[Role.THERMAL].health is Health.FROZEN
        thermal.fault = None
        wait_for(lambda: rig.statuses[Role.THERMAL].health is Health.LIVE)
    assert thermal.attempts == 1


def waving(delay_s, seeds=(1, 1)):
    def frame(time_s, seed):
        x = np.interp(time_s, np.arange(0, 6, 0.3), np.random.default_rng(seed).choice([10, 30, 50], 20))
        return np.tile(200 * np.exp(-(((np.arange(64) - x) / 6) ** 2)), (48, 1)).astype(np.uint8)

    frames = [(Frame(frame(t, seeds[0]), t), Frame(frame(t - delay_s, seeds[1]), t)) for t in np.arange(0, 5, 1 / 30)]
    return [Pair(index, each[0].time_s, each, each) for index, each in enumerate(frames)]


def test_the_delay_is_measured_from_shared_motion_only():
    assert thermal_delay_s(waving(0.18)) == pytest.approx(0.18, abs=0.015)
    with pytest.raises(UserError, match="same motion"):
        thermal_delay_s(waving(0, seeds=(1, 2)))


@pytest.mark.parametrize("streams", [1, 2])
def test_a_rejected_password_is_retried_ever_more_slowly_and_never_locks_the_account(streams):
    account, tries = Account(), [[0.0] for _ in range(streams)]
    for _ in range(12 * streams):
        own = min(tries, key=lambda times: times[-1])
        own.append(own[-1] + account.book_retry(own[-1], len(own), 30))
    every = sorted(time_s for own in tries for time_s in own)
    assert all(own[1] == 30 and np.diff(own)[-1] > 1800 for own in tries)
    assert min(np.subtract(every[4:], every[:-4])) > 1800


def test_nearly_every_frame_of_two_jittery_cameras_has_a_partner_for_export():
    rng = np.random.default_rng(0)
    times = [
        np.sort(np.arange(3000) / rate + start + rng.exponential(0.01, 3000))
        for rate, start in ((25, 0), (25.003, 0.02))
    ]
    pairer, rows = LivePairer(), []
    for time_s, role, number in sorted((t, r, n) for r in Role for n, t in enumerate(times[r].tolist())):
        for pair in iter(lambda now=time_s: pairer.pop(now), None):
            rows.append([frame.image if frame else -1 for frame in pair])
        pairer.push(role, Frame(number, time_s))
    live = np.array(rows)
    whole = (partnered := with_nearest_partners(live, times))[(partnered >= 0).all(axis=1)]
    assert (live >= 0).all(axis=1).sum() < 0.92 * 3000 and len(whole) > 0.99 * 3000
    assert np.abs(times[0][whole[:, 0]] - times[1][whole[:, 1]]).max() < 0.04
