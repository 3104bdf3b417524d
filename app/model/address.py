"""Where a source is, in a form that cannot print its password.

People paste passwords unescaped, so any character may be in one. Where an address can be read in two ways, whatever is
secret in either is hidden.
"""

import re
from dataclasses import dataclass
from typing import Any, Self
from urllib.parse import quote, unquote, unquote_to_bytes

from pydantic_core import CoreSchema, core_schema

HIDDEN = "***"

_SCHEME = r"(?:rtsps?|rtmps?|https?):[/\\]+"
_KEY = r"(?:password|passwd|passphrase|pwd|pass|psw|token|secret|auth|key)="
_FLAGS = re.IGNORECASE | re.DOTALL
_LOCAL = re.compile(r"[/\\]|\.\.?[/\\]|[a-z]:[/\\]", _FLAGS)
# From the first colon to the last "@". The scheme may have been forgotten.
_LOGIN = re.compile(rf"(?P<scheme>\s*{_SCHEME})?+(?P<user>[^:]*):(?P<secret>.*)@", _FLAGS)
_HIDDEN_ALREADY = r"\*\*\*(?:&[\w.-]+=[\w.,:/-]*)*\Z"
_CHANNEL = r"[&_](?:channel|subtype|stream|camera)=\d{1,3}(?:\.sdp)?"
# To the end, but for the numbers that tell one camera's streams apart.
_QUERY = re.compile(rf"{_KEY}(?!{_HIDDEN_ALREADY})(?P<secret>.+?)(?:{_CHANNEL})*\Z", _FLAGS)
_BEFORE_QUERY = re.compile(rf"[^:]*://(?:.*@)?[\w.:\[\]-]+(?=[/?][^@]*?{_KEY})", _FLAGS)
_IN_TEXT = re.compile(rf"({_SCHEME}[^:\n]*:)(?!\*\*\*).*(?=@)|([?&_]\w*{_KEY})(?!\*\*\*)\S.*", re.IGNORECASE)


def redact(text: str) -> str:
    """For text from elsewhere, such as a library's error, that may quote an address."""
    return _IN_TEXT.sub(lambda found: (found[1] or found[2]) + HIDDEN, text)


def _without_secrets(text: str) -> str:
    found = () if _LOCAL.match(text) else (_LOGIN.match(text), _QUERY.search(text))
    spans = sorted(each.span("secret") for each in found if each)
    if len(spans) == 2 and spans[1][0] <= spans[0][1]:
        spans = [(spans[0][0], max(spans[0][1], spans[1][1]))]
    for start, end in reversed(spans):
        text = text[:start] + HIDDEN + text[end:]
    return text


@dataclass(frozen=True, repr=False)
class Address:
    """Printed, formatted or saved, it is `shown`."""

    _typed: str
    shown: str

    @classmethod
    def parse(cls, text: str) -> Self:
        return cls(text, _without_secrets(text))

    def __repr__(self) -> str:
        return self.shown

    def reveal(self) -> str:
        """For opening the source, and for the password store."""
        return self._typed

    @property
    def has_password(self) -> bool:
        return self._typed != self.shown

    @property
    def lacks_password(self) -> bool:
        """It has `***` where its password goes."""
        return not self.has_password and bool(re.search(r"[:=]\*\*\*([@&_]|\Z)", self.shown))

    def _login(self) -> re.Match[str] | None:
        """An "@" in a query's password is not the one before the host."""
        head = _BEFORE_QUERY.match(self._typed)
        return _LOGIN.match(self._typed, 0, head.end() if head else len(self._typed))

    @property
    def account(self) -> tuple[str, str]:
        """The user and the host, as far as they can be shown."""
        login = _LOGIN.match(self.shown)
        rest = self.shown[login.end() :] if login else self.shown.partition("://")[2]
        return unquote(login["user"]) if login else "", re.split(r"[/?]", rest)[0]

    def url(self) -> str:
        """With its login escaped, so that a "/" or "#" there is not taken for the end of the host name."""
        if (login := self._login()) is None:
            return re.sub(r"^\w+", lambda scheme: scheme[0].lower(), self._typed)
        user, password = (quote(unquote_to_bytes(login[part]), safe="") for part in ("user", "secret"))
        return f"{(login['scheme'] or '').lower()}{user}:{password}@{self._typed[login.end() :]}"

    def with_password(self, password: str) -> Self:
        """`password` is taken letter for letter."""
        escaped = quote(password, safe="")
        if HIDDEN in self.shown:
            return type(self)(self.shown.replace(HIDDEN, escaped), self.shown)
        return self.parse(re.sub(r"^(\w+://[^/]*)@", rf"\g<1>:{escaped}@", self.shown))

    @classmethod
    def __get_pydantic_core_schema__(cls, *_: Any) -> CoreSchema:
        def check(value: object) -> Address:
            if not isinstance(value, str | Address):
                raise ValueError("must be text")
            return cls.parse(value) if isinstance(value, str) else value

        return core_schema.no_info_plain_validator_function(
            check, serialization=core_schema.plain_serializer_function_ser_schema(str)
        )
