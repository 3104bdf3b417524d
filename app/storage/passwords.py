"""Camera passwords, kept in the system's password store or not at all.

The whole address is stored under its redacted form, which is all that settings and recordings ever hold.
"""

from contextlib import suppress

from app.capture.spec import redact

_SERVICE = "duotrack"


def remember_address(address: str) -> bool:
    """Returns False where the address has a password and the system has nowhere safe to keep it."""
    if redact(address) == address:
        return True
    import keyring  # Slow to import, and seldom needed.

    try:
        if keyring.get_keyring().priority < 1:  # keyring's own mark of a store that is not safe, such as a plain file.
            return False
        keyring.set_password(_SERVICE, redact(address), address)
    except keyring.errors.KeyringError:
        return False
    return True


def recall_address(redacted: str) -> str | None:
    import keyring

    with suppress(keyring.errors.KeyringError):
        return keyring.get_password(_SERVICE, redacted)
    return None


def forget_address(address: str) -> None:
    if redact(address) != address:
        import keyring

        with suppress(keyring.errors.KeyringError):
            keyring.delete_password(_SERVICE, redact(address))
