"""Programs: assignments, a `return`, and functions.

block     (*statements)
assign    (*targets, value), text: the sign
return    (value,)
"""

from functools import lru_cache

from derive.formula.errors import NotationError
from derive.notation.code.expressions import ExpressionParser, Syntax
from derive.notation.code.tokens import Token, unwrapped

_MAX_FUNCTIONS = 20


@lru_cache(maxsize=64)
def parse_program(text: str, language: str) -> Syntax:
    """A block, whose text is the label before it, if that is not code."""
    code, label = unwrapped(text)
    parser = _Parser(code, language)
    block = parser.block()
    if parser.token.kind:
        raise parser.unexpected()
    return block._replace(text=label)


class _Parser(ExpressionParser):
    functions = 0

    def block(self, until_return: bool = False) -> Syntax:
        outer, self.inside = self.inside, ""
        statements: list[Syntax] = []
        while True:
            while self.take("\n", ";", ","):
                pass
            if self.token.text in ("", "}", "end", "endfunction"):
                break
            statements.append(self._statement())
            if until_return and statements[-1].kind == "return":
                break
            if self.token.text not in ("", "\n", ";", ",", "}", "end") and self.last.kind != "\n":
                raise self.unexpected()
        self.inside = outer
        if not statements:
            raise NotationError("there is no formula here", self.token.span)
        return self.made("block", statements[0], *statements)

    def _statement(self) -> Syntax:
        token = self.token
        if token.text == "def" and self.language == "numpy":
            return self._python_function()
        if token.text == "function" and self.grammar.matrix_syntax:
            return self._keyword_function()
        if self.take("return"):
            return self.made("return", token, self._values())
        forms, sign = [self._values()], ""
        while self.token.kind in self.grammar.assigning and sign in ("", "=", "<-"):
            sign = self.advance().kind
            forms.append(self._values())
        return self.made("assign", token, *forms, text=sign) if sign else forms[0]

    def _values(self) -> Syntax:
        """One expression, or several with commas between them."""
        start, items = self.token, [self.expression()]
        is_target = self.last.kind == "name" and items[0].kind == "name"
        while self.language in ("numpy", "julia") and self.token.kind == ",":
            if not is_target and self.peek(2).kind == "=":
                break  # a = 1, b = 2 is two statements
            self.advance()
            self.take("*")  # w, *_ = …
            items.append(self.expression())
        return self.made("tuple", start, *items) if items[1:] else items[0]

    def function(self) -> Syntax | None:
        start = self.token
        if start.text == "lambda" and self.language == "numpy":
            # Students name a value `lambda`, though Python would not let them.
            if self.peek().kind != "name" or self.peek(2).kind not in (":", ","):
                return None
            self.advance()
            parameters = [self._name()]
            while self.take(","):
                parameters.append(self._name())
            self.expect(":")
        elif (start.text, self.language) in (("function", "r"), ("@", "matlab")):
            self.advance()
            parameters = self._parameters()
        else:
            return None
        while self.take("\n"):
            pass
        if not self.take("{"):
            return self.made("function", start, self.expression(), *parameters)
        body = self.block()
        self.expect("}")
        return self.made("function", start, body, *parameters)

    def _python_function(self) -> Syntax:
        start, name, parameters = self.advance(), self._name(), self._parameters()
        if self.take("->"):
            self.expression()
        self.expect(":")
        return self._definition(start, name, self.block(until_return=True), parameters)

    def _keyword_function(self) -> Syntax:
        """`function f(x) … end`, and MATLAB's `function y = f(x) … end`."""
        start, output = self.advance(), None
        if self.token.kind == "[" or self.peek().kind == "=":
            output = self.expression()
            self.expect("=")
        name, parameters = self._name(), self._parameters()
        body = self.block()
        self.take("end", "endfunction")
        if output is not None:
            if output.kind == "matrix":
                output = output.parts[0]._replace(kind="tuple")
            body = body._replace(parts=(*body.parts, output))
        return self._definition(start, name, body, parameters)

    def _definition(
        self, start: Token, name: Syntax, body: Syntax, parameters: list[Syntax]
    ) -> Syntax:
        function = self.made("function", start, body, *parameters)
        return self.made("assign", start, name, function, text="=")

    def _name(self) -> Syntax:
        token = self.expect("name")
        return self.made("name", token, text=token.text)

    def _parameters(self) -> list[Syntax]:
        self.functions += 1
        if self.functions > _MAX_FUNCTIONS:
            raise NotationError(f"at most {_MAX_FUNCTIONS} functions can be read", self.last.span)
        if self.token.kind != "(":
            raise self.unexpected()
        return self.bracketed(")", self._parameter)

    def _parameter(self) -> Syntax:
        name = self._name()
        if self.take(":"):
            self.expression()
        if self.take("="):
            return self.made("keyword", name, self.expression(), text=name.text)
        return name
