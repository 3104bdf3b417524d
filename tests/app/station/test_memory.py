import keyring

from duotrack.capture.live.rig import LiveRig
from duotrack.model.address import Address
from duotrack.model.frames import Role
from duotrack.model.spec import SourceSpec
from duotrack.station import memory
from duotrack.storage.user.passwords import forget_password, keep_password, recall_password

# They differ only in what is hidden.
SPECS = tuple(SourceSpec(address=f"rtsp://cam.invalid/x?password=s3cret&lens={lens}") for lens in "ab")


def test_a_restored_rig_has_its_passwords_until_they_are_no_longer_to_be_kept(password_store):
    memory.remember_rig(LiveRig(SPECS))
    assert memory.lacks_password(memory.last_rig())
    assert memory.remember_passwords(SPECS, keep=True)
    assert (restored := memory.last_rig()) == SPECS
    assert memory.remember_passwords(restored, keep=False)
    assert password_store == {} and memory.lacks_password(memory.last_rig())


def test_a_password_that_the_first_release_kept_is_found_and_can_be_deleted(password_store):
    password_store[shown := "rtsp://cam/x?password=***&lens=a"] = "rtsp://cam/x?password=s3cret&lens=a"
    recalled = recall_password(Address.parse(shown), Role.VISIBLE)
    assert (recalled.shown, recalled.url()) == (shown, password_store[shown])
    forget_password(Address.parse(shown))
    assert password_store == {}


def test_a_store_that_fails_in_its_own_way_counts_as_none(password_store, monkeypatch):
    def fail(*_):
        raise type("error", (Exception,), {})(1312, "CredWrite")

    for name in ("get_password", "set_password", "delete_password"):
        monkeypatch.setattr(keyring, name, fail)
    address = SPECS[0].address
    assert not keep_password(address, Role.VISIBLE)
    assert recall_password(Address.parse(address.shown), Role.VISIBLE).lacks_password
    forget_password(address)
