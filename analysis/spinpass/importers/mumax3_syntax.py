"""The statements of a mumax3 script. Its expressions are spelt as Python's, for Python's parser; none is ever run."""

import ast
import re
from dataclasses import dataclass, field
from pathlib import Path

from .source import Line, read_text

TOKEN = re.compile(
    r"""(?P<skip>//[^\n]*|/\*.*?\*/|[^\S\n]+)|(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)"""
    r"""|(?P<name>[^\W\d]\w*)|(?P<text>"(?:[^"\\\n]|\\.)*"|`[^`]*`)"""
    r"""|(?P<sign>\+\+|--|&&|\|\||[-+*/:=!<>]=|[-+*/=!<>()\[\]{},.;\n])""",
    re.DOTALL,
)
PYTHON = {"&&": "and", "||": "or", "!": "~"}
ASSIGNMENTS = ":=", "=", "+=", "-=", "*=", "/="


@dataclass(frozen=True)
class Token:
    kind: str
    text: str
    line: Line


@dataclass
class Simple:
    """`name operator value`, or without a name only the value, which is a call."""

    line: Line
    value: ast.expr
    name: str = ""
    operator: str = ""


@dataclass
class Branch:
    """An `if`, a block or, with `repeats`, a `for`."""

    line: Line
    start: list[Simple]
    condition: ast.expr | None
    body: list["Simple | Branch"]
    otherwise: list["Simple | Branch"] = field(default_factory=list)
    step: list[Simple] = field(default_factory=list)
    repeats: bool = False


Statement = Simple | Branch


def name_of(node: ast.Name | ast.Attribute) -> str:
    """Names are in lower case, and begin with _ so that none is a keyword of Python's."""
    return (node.id if isinstance(node, ast.Name) else node.attr)[1:]


def _tokens(file: Path) -> list[Token]:
    """As in Go, a line's end is a semicolon if a statement can end there."""
    text = read_text(file) + "\n"
    lines = [Line(file, number, line.split("//")[0]) for number, line in enumerate(text.split("\n"), 1)]
    tokens: list[Token] = []
    position, row = 0, 0
    while position < len(text):
        if not (match := TOKEN.match(text, position)):
            raise lines[row].error(f"{text[position]!r} has no meaning in a mumax3 script")
        kind, word = str(match.lastgroup), match[0]
        if kind != "text" and "\n" in word:
            if tokens and (tokens[-1].kind != "sign" or tokens[-1].text in (")", "]", "}", "++", "--")):
                tokens.append(Token("sign", ";", lines[row]))
        elif kind != "skip":
            tokens.append(Token(kind, word, lines[row]))
        position, row = match.end(), row + word.count("\n")
    return [*tokens, Token("end", "", lines[max(row - 2, 0)])]


def _expression(tokens: list[Token], line: Line) -> ast.expr:
    def spelt(token: Token) -> str:
        if token.kind == "name":
            return "_" + token.text.lower()
        if token.kind == "number":
            return token.text if re.search("[.eE]", token.text) else token.text + ".0"
        if token.kind == "text":
            return repr(token.text[1:-1].replace("\\\\", "\\"))
        return PYTHON.get(token.text, token.text)

    try:
        return ast.parse(" ".join(map(spelt, tokens)), mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise line.error("this is not a statement of mumax3") from None


def _simple(tokens: list[Token]) -> list[Simple]:
    if not tokens:
        return []
    line, name, operator = tokens[0].line, tokens[0].text.lower(), tokens[1].text if len(tokens) > 1 else ""
    if tokens[0].kind == "name" and operator in ("++", "--") and len(tokens) == 2:
        return [Simple(line, ast.Constant(1.0), name, operator[0] + "=")]
    if tokens[0].kind == "name" and operator in ASSIGNMENTS:
        return [Simple(line, _expression(tokens[2:], line), name, operator)]
    return [Simple(line, _expression(tokens, line))]


class _Parser:
    def __init__(self, tokens: list[Token]) -> None:
        self.tokens = tokens[::-1]

    def take(self, text: str) -> bool:
        if found := self.tokens[-1].text == text:
            self.tokens.pop()
        return found

    def until(self, *ends: str) -> list[Token]:
        taken = []
        while self.tokens[-1].text not in ("", *ends):
            taken.append(self.tokens.pop())
        return taken

    def statements(self) -> list[Statement]:
        found: list[Statement] = []
        while self.tokens[-1].text not in ("", "}"):
            if self.tokens[-1].text in ("if", "for", "{"):
                found.append(self.branch())
            elif not self.take(";"):
                found += _simple(self.until(";", "}"))
        return found

    def branch(self) -> Branch:
        line, repeats = self.tokens[-1].line, self.take("for")
        self.take("if")
        parts = [self.until(";", "{")]
        while self.take(";"):
            parts.append(self.until(";", "{"))
        if len(parts) not in (1, 3 if repeats else 2) or not self.take("{"):
            raise line.error("this is not a statement of mumax3")
        start, condition, step = [[], *parts, []] if len(parts) == 1 else [*parts, []][:3]
        branch = Branch(line, _simple(start), _expression(condition, line) if condition else None, self.statements())
        branch.step, branch.repeats = _simple(step), repeats
        if not self.take("}"):
            raise line.error("the brace that opens here is never closed")
        if not repeats and self.take("else"):
            branch.otherwise = [self.branch()]
        return branch


def parse(file: Path) -> list[Statement]:
    parser = _Parser(_tokens(file))
    statements = parser.statements()
    if parser.tokens[-1].text:
        raise parser.tokens[-1].line.error("this brace closes nothing")
    return statements
