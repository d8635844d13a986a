"""The Pygments lexer. An entry point registers it as `qnn`."""

from typing import Any, ClassVar

from pygments.lexer import RegexLexer
from pygments.token import Text, string_to_tokentype

from qnnc.editor.highlighting import RULES


class QnnLexer(RegexLexer):  # type: ignore[misc]
    name = "qnn"
    aliases: ClassVar[list[str]] = ["qnn"]
    filenames: ClassVar[list[str]] = ["*.qnn"]
    tokens: ClassVar[dict[str, Any]] = {
        "root": [*((rule.pattern, string_to_tokentype(rule.token)) for rule in RULES), (r"[\s\S]", Text)]
    }
