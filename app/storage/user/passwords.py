"""Camera passwords, kept in the system's password store or not at all.

The whole address is stored under its shown form, which is all that settings and recordings ever hold.
"""

from contextlib import suppress

from duotrack.model.address import Address
from duotrack.model.frames import Role

_SERVICE = "duotrack"
# Each store raises its own: on Windows it is `pywintypes.error`, which is no `KeyringError`.
_STORE_ERRORS = Exception


def _keys(address: Address, role: Role) -> tuple[str, str]:
    """Two addresses may differ only in what is hidden, so each is kept for its own camera as well."""
    return f"{role.label} {address}", str(address)


def keep_password(address: Address, role: Role) -> bool:
    """Returns False where the address has a password and the system has nowhere safe to keep it."""
    if not address.has_password:
        return True
    import keyring  # Slow to import, and seldom needed.

    with suppress(_STORE_ERRORS):
        if keyring.get_keyring().priority >= 1:  # Less is keyring's own mark of an unsafe store, such as a plain file.
            for key in _keys(address, role):
                keyring.set_password(_SERVICE, key, address.reveal())
            return True
    return False


def recall_password(address: Address, role: Role) -> Address:
    """The address with its stored password, if it lacks one and there is one."""
    if address.lacks_password:
        import keyring

        with suppress(_STORE_ERRORS):
            for key in _keys(address, role):
                if whole := keyring.get_password(_SERVICE, key):
                    return Address(whole, address.shown)
    return address


def forget_password(address: Address) -> None:
    if address.has_password or address.lacks_password:
        import keyring

        for key in {key for role in Role for key in _keys(address, role)}:
            with suppress(_STORE_ERRORS):
                keyring.delete_password(_SERVICE, key)
