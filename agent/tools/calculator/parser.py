"""The grammar, one method a rule. Each rule returns a Term: its value and how it was read.

sum      = product {("+" | "-") product}
product  = signed {("*" | "/" | "//" | "mod" | "of" | nothing) signed}
signed   = ("+" | "-") signed | power
power    = suffixed [("^" | "choose") signed]
suffixed = atom {"!" | "%" | "°" | "million" | "squared"}
atom     = number | constant | date "-" date | "(" sum ")" | function arguments | LaTeX

Where people disagree about what a form means, as with 6/2(1+2), the rule refuses it.
"""

import re
from fractions import Fraction

from agent.tools.base import ToolError
from agent.tools.calculator import commas, dates, terms
from agent.tools.calculator.arithmetic import fraction
from agent.tools.calculator.functions import (
    CONSTANTS,
    FUNCTIONS,
    INVERSE_TRIGONOMETRY,
    TRIGONOMETRY,
)
from agent.tools.calculator.terms import Term, call, combine, whole
from agent.tools.calculator.tokens import SCALES, Token

MAX_DEPTH = 50
BRACKETS = {**commas.OPENING, "|": "|", "lfloor": "rfloor", "lceil": "rceil"}
BRACKET_FUNCTIONS = {"|": "abs", "lfloor": "floor", "lceil": "ceil"}
JUXTAPOSED = ("(", "[", "constant", "function", "frac", "binom")  # 2(3), 2pi, 2sqrt(3)
NUMBERS = ("number", "fraction")


def ambiguous(what: str, first: str, second: str) -> ToolError:
    return ToolError(f"{what} is ambiguous. Write it like {first} or like {second}.")


class Parser:
    def __init__(self, tokens: list[Token], log: str) -> None:
        self.tokens, self.position = list(tokens), 0
        self.log = log  # the function that a plain log(x) is taken for
        self.depth = 0
        self.in_angle = False
        self.assumed_log = False
        self.notes: set[str] = set()

    def peek(self, ahead: int = 0) -> Token:
        return self.tokens[min(self.position + ahead, len(self.tokens) - 1)]

    def take(self, *kinds: str) -> Token | None:
        """The next token, if it is one of these kinds."""
        if self.peek().kind not in kinds:
            return None
        self.position += 1
        return self.peek(-1)

    def expect(self, *kinds: str) -> Token:
        if token := self.take(*kinds):
            return token
        if self.peek().kind == ",":
            raise ToolError(commas.UNCLEAR)
        place = f"at {self.peek().written[:30]!r}" if self.peek().written else "at the end"
        raise ToolError(
            f"A number, operator or bracket is missing {place}. "
            "Give one whole expression, such as (3 + 4) * 2."
        )

    def expression(self) -> Term:
        term = self.sum()
        if self.take("in degrees"):
            if "radians" not in self.notes or "degrees" in self.notes:
                raise ambiguous("'in degrees'", "sin(30°)", "degrees(pi / 6)")
            term = call("degrees", term)
            self.notes.add("degrees")
        self.expect("end")
        return term

    def sum(self) -> Term:
        left = self.product()
        while token := self.take("+", "-"):
            left = terms.add_or_subtract(left, token.kind, self.product())
        return left

    def product(self) -> Term:
        left, divided = self.signed(), False
        while True:
            token = self.peek()
            if token.text == "mod" or token.kind in ("*", "/", "÷", "//", "%", "of"):
                self.position += 1
                symbol = {"÷": "/", "%": "mod", "of": "*"}.get(token.text, token.text)
                if token.written.lower() == "x" and not token.spaced and self.peek().kind in "+-":
                    raise ToolError("Variables are not supported. Put a number in place of x.")
            elif token.kind in JUXTAPOSED or (token.kind in NUMBERS and self.peek(-1).kind == ")"):
                if divided:
                    raise ambiguous("A product with no * after a division", "6/2*3", "6/(2*3)")
                symbol = "*"
            else:
                return left
            divided = symbol != "*"
            right = self.divisor(token, left) if symbol == "/" else self.signed()
            if symbol == "mod" and min(fraction(left.value), fraction(right.value)) < 0:
                self.notes.add("mod")
            left = combine(left, symbol, right)

    def divisor(self, sign: Token, dividend: Term) -> Term:
        """People write 1/2 ÷ 3/4 and 6 × 10^8 / 3 × 10^5, and mean the right side as one number."""
        right = self.signed()
        after, following = self.peek(), self.peek(1)
        if not re.fullmatch(r"-?[\d.]+", right.text):
            return right
        if after.kind == "/" and not after.spaced and not following.spaced:
            if sign.kind == "÷":
                self.position += 1
                return combine(right, "/", self.signed())
            if sign.spaced:
                raise ambiguous("A division by a fraction", "6 / (1/2)", "6 / 1 / 2")
        if after.kind == "*" and following.text == "10" and self.peek(2).kind == "^":
            scientific = re.search(r"\b10\^|\de", dividend.text)
            if scientific and after.written != "*":
                self.position += 1
                return combine(right, "*", self.signed())
            if scientific or self.peek(2).written != "**":
                raise ambiguous("A power of ten after a division", "6 / 3e8", "(6 / 3) * 10^8")
        return right

    def signed(self) -> Term:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise ToolError("The expression is nested too deeply. Split it into steps.")
        if sign := self.take("+", "-"):
            term = terms.negative(self.signed()) if sign.kind == "-" else self.signed()
        else:
            term = self.power()
        self.depth -= 1
        return term

    def power(self) -> Term:
        left = self.suffixed()
        if caret := self.take("^"):
            exponent = self.signed()
            touching = self.peek().kind == "constant" and not self.peek().spaced
            if touching and caret.written in ("^", "**") and self.peek(-1).kind == "number":
                raise ambiguous("A product in an exponent", "e^(2*pi)", "e^2 * pi")
            return combine(left, "^", exponent)
        if self.take("choose"):
            return call("comb", left, self.signed())
        if self.peek().text in ("comb", "perm") and self.peek(1).kind == "number":  # 10C4
            return call(self.expect("function").text, left, self.atom())
        if left.percentage and (word := self.take("of", "off")):
            share = left if word.kind == "of" else combine(whole(1), "-", left)
            return combine(share, "*", self.signed())
        return left

    def suffixed(self) -> Term:
        term = self.atom()
        while True:
            if self.take("!"):
                if self.peek().kind == "!":
                    raise ambiguous("!!", "(5!)!", "5 * 3 * 1")
                term = call("factorial", term)
            elif self.peek().kind == "%" and self.is_percent():
                self.position += 1
                term = terms.percent(term)
            elif self.take("°"):
                if not self.in_angle:
                    raise ToolError("Degrees belong inside sin, cos or tan. Leave out the unit.")
                term = terms.degrees(term)
            elif scale := self.take("scale"):
                term = terms.scaled(term, SCALES[scale.text])
            elif word := self.take("squared", "cubed"):
                term = combine(term, "^", whole(2 if word.kind == "squared" else 3))
            elif not (self.in_angle and self.take("rad")):
                return term

    def is_percent(self) -> bool:
        """15% of 80 and 15% - 3 are percentages; 17 % 5 and 17 % -5 are remainders."""
        sign, after = self.peek(), self.peek(1)
        unclear = ambiguous("That %", "15% * 200", "17 mod 5")
        if sign.written != "%":
            return True
        if after.kind == "-" and not self.peek(2).spaced and self.peek(3).kind != "%":
            if not sign.spaced:
                raise unclear
            return False
        if after.kind not in (*NUMBERS, *JUXTAPOSED):
            return True
        if (
            not sign.spaced
            and self.peek(-1).kind == "number"
            and (after.spaced or after.kind == "(")
        ):
            raise unclear
        return False

    def atom(self) -> Term:
        if token := self.take("number"):
            if self.peek().kind == "frac" and token.text.isdigit():
                raise ambiguous("A whole number before a fraction", "2 + 1/2", "2 * 1/2")
            return terms.number(token.text)
        if token := self.take("fraction"):
            return terms.mixed_number(token.text)
        if self.take("half"):
            return terms.mixed_number("½")
        if token := self.take("constant"):
            return Term(CONSTANTS[token.text](), token.text)
        if self.peek().kind in ("date", "between"):
            return self.days()
        if token := self.take("frac", "binom"):
            top, bottom = self.bracketed("{"), self.bracketed("{")
            return combine(top, "/", bottom) if token.kind == "frac" else call("comb", top, bottom)
        if token := self.take("function"):
            return self.function(token)
        if self.peek().written.lower().endswith(("degrees", "radians")):  # units, or functions
            name = self.expect("°", "rad").written.lower()[-7:]
            return self.function(Token("function", name))
        if self.peek().kind == "[" and "," in self.peek(1).text and self.peek(2).kind == "]":
            raise ToolError(commas.UNCLEAR)
        term = self.bracketed(*BRACKETS)
        if "days" in self.notes:
            self.take("days")
        return term

    def bracketed(self, *openings: str) -> Term:
        opening = self.expect(*openings).kind
        term = self.sum()
        self.expect(BRACKETS[opening])
        return call(BRACKET_FUNCTIONS[opening], term) if opening in BRACKET_FUNCTIONS else term

    def days(self) -> Term:
        between = self.take("between")
        first, link, second = self.take("date"), self.take("-", "and"), self.take("date")
        if not (first and link and second):
            raise ToolError(f"A date can only be subtracted from another. {dates.HOW}")
        end, start = dates.difference(first.text, second.text)
        if between or link.kind == "and":
            start, end = sorted((start, end))
        self.take("days")
        self.notes.add("days")
        return Term(Fraction((end - start).days), f"{end} - {start}", terms.SUM)

    def function(self, token: Token) -> Term:
        name, second, exponent = token.text, None, None
        if name == "log" and self.take("_"):  # log_2(8)
            second = self.atom()
        elif token.written == "\\sqrt" and self.peek().kind == "[":  # \sqrt[3]{27}
            name, second = "root", self.bracketed("[")
        elif name in TRIGONOMETRY and self.take("^"):  # sin^2(x), but sin^-1(x) is asin(x)
            exponent = terms.negative(self.atom()) if self.take("-") else self.atom()
            if exponent.value == -1 and f"a{name}" in FUNCTIONS:
                name, exponent = f"a{name}", None
        outer, self.in_angle = self.in_angle, name in TRIGONOMETRY
        arguments = [*self.arguments(name, several=not second), *([second] if second else [])]
        self.in_angle = outer
        term = self.apply(name, arguments, python="." in token.written)
        return combine(term, "^", exponent) if exponent else term

    def arguments(self, name: str, several: bool) -> list[Term]:
        several = several and FUNCTIONS[name].most > 1
        in_words = self.take("of")
        if self.peek().kind not in commas.OPENING:  # √2, sin 30°, mean of 1, 2 and 3
            if several and name not in ("log", "round"):
                return self.listed(name)
            term = self.signed()
            after = self.peek().kind
            angle_goes_on = name in TRIGONOMETRY and after in ("*", "/") and "°" not in term.text
            if after == "constant" or angle_goes_on or (in_words and after in terms.OPERATORS):
                raise ambiguous(f"{name} without brackets", f"{name}(4 * 9)", f"{name}(4) * 9")
            return [term]
        closers = [BRACKETS[self.expect(*commas.OPENING).kind]]
        if several and self.peek().kind in commas.OPENING:  # mean([1, 2, 3])
            end = commas.bracket_end(self.tokens, self.position + 1)
            if self.peek(end + 1 - self.position).kind == closers[0]:
                closers.insert(0, BRACKETS[self.expect(*commas.OPENING).kind])
        found = self.listed(name) if several else [self.sum()]
        for closer in closers:
            self.expect(closer)
        return found

    def listed(self, name: str) -> list[Term]:
        span = slice(self.position, commas.bracket_end(self.tokens, self.position) + 1)
        self.tokens[span] = commas.separate(self.tokens[span], name)
        found = [self.sum()]
        while self.take(",", "and"):
            self.take("and")
            found.append(self.sum())
        return found

    def apply(self, name: str, arguments: list[Term], python: bool) -> Term:
        """Call a function, and settle what its name alone leaves open."""
        function, first = FUNCTIONS[name], arguments[0]
        if not function.fewest <= len(arguments) <= function.most:
            example = ", ".join(["8", "2"][: function.most])
            raise ToolError(f"Wrong number of arguments. Write it like {name}({example}).")
        if name == "log" and len(arguments) == 1:
            natural = python or re.match(r"e\b|exp\(", first.text)
            self.assumed_log |= not natural
            name = "ln" if natural else self.log
        if name in TRIGONOMETRY and not re.search(r"°|pi|tau|radians", first.text):
            said = python or self.peek(-2).kind == "rad"
            if not said and abs(fraction(first.value)) > 7:  # over a full turn, so hardly radians
                raise ambiguous("The angle's unit", f"{name}(30°)", f"{name}(30 rad)")
            self.notes.add("radians")
        if name in INVERSE_TRIGONOMETRY:
            self.notes.add("radians")
        if name in ("degrees", "stdev", "variance"):
            self.notes.add(name)
        return call(name, *arguments)
