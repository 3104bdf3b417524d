from urllib.parse import unquote, urlsplit

import pytest

from duotrack.model.address import Address, redact


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("rtsp://u:a b@c/d@cam/x", "rtsp://u:***@cam/x"),
        ("RTSP://ops@site:pw@cam:554", "RTSP://ops@site:***@cam:554"),
        ("rtsp://night shift:pw@cam", "rtsp://night shift:***@cam"),
        ("user:a/b@cam/x", "user:***@cam/x"),
        ("rtsp://cam/x?password=a&b", "rtsp://cam/x?password=***"),
        (
            "rtsp://cam/user=u&password=a_b&channel=2&stream=0.sdp",
            "rtsp://cam/user=u&password=***&channel=2&stream=0.sdp",
        ),
        ("rtsp://cam/x?password=***&b", "rtsp://cam/x?password=***"),
        ("rtsp://u:pw@cam/x?token=t", "rtsp://u:***@cam/x?token=***"),
        ("rtsp://cam:554/x?password=a@b", "rtsp://cam:***"),
    ],
)
def test_a_password_is_hidden_however_it_is_typed(typed, shown):
    address = Address.parse(typed)
    assert (str(address), repr(address), f"{address}", address.reveal()) == (shown, shown, shown, typed)
    assert address.has_password and not address.lacks_password
    assert Address.parse(shown).lacks_password and Address.parse(shown).shown == shown


@pytest.mark.parametrize("text", ["rtsp://ops@cam:554/x", "usb:0", r"C:\me@home\a.mp4", "/night 12:30/me@home/a.mp4"])
def test_what_has_no_password_is_shown_whole(text):
    assert Address.parse(text).shown == text


@pytest.mark.parametrize("password", ["a%41", "***", "a/b#c?d@e:f", "ü ß"])
def test_a_password_from_its_own_field_reaches_the_camera_letter_for_letter(password):
    for typed in ("rtsp://ops@site:***@cam/x", "rtsp://ops@site@cam/x"):
        url = urlsplit(Address.parse(typed).with_password(password).url())
        assert (unquote(url.username), unquote(url.password), url.hostname) == ("ops@site", password, "cam")


def test_an_at_sign_in_a_query_does_not_move_the_host():
    for typed in ("rtsp://cam:554/x?password=a@b", "rtsp://u:p@cam/x?password=a@b"):
        assert Address.parse(typed).url() == typed


def test_text_from_elsewhere_is_hidden_and_ours_is_left_readable():
    assert redact("Cannot open 'rtsp://a b:c d@cam/x'") == "Cannot open 'rtsp://a b:***@cam/x'"
    ours = "rtsp://u:***@cam/1?pwd=*** and rtsp://u:***@cam/2 cannot be reached."
    assert redact(ours) == ours and redact("Write KEY=VALUE.") == "Write KEY=VALUE."
    assert redact("Cannot open rtsp://cam/user=u_password=a b") == "Cannot open rtsp://cam/user=u_password=***"
