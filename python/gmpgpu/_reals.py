"""Python's real numbers from and to `mantissa * 2**exponent`.

Long division, gcd and decimal digits all take Python quadratic time, so binary numbers get by without them.
"""

import decimal
from fractions import Fraction
from numbers import Rational
from operator import index
from typing import Any, NamedTuple, Protocol, SupportsIndex, TypeAlias


class Ratio(Protocol):
    """A float, a `Fraction`, a `Decimal`, or their like from NumPy and gmpy2."""

    def as_integer_ratio(self) -> tuple[Any, Any]: ...


Real: TypeAlias = Ratio | SupportsIndex

# Just beyond the default context. The ratio of `Decimal("1e999999999")` would take hours.
_MOST_DECIMAL_EXPONENT = 2**20
_SHOWN, _WIDER = (
    decimal.Context(n, Emin=decimal.MIN_EMIN, Emax=decimal.MAX_EMAX, traps=[]) for n in (20, 40)
)
_WIDER_BITS = 4 * _WIDER.prec


@Rational.register
class _LowestTerms(NamedTuple):
    """`Fraction` copies any `Rational` without reducing it."""

    numerator: int
    denominator: int


def split(value: Any, bits: int) -> tuple[int, int]:
    """The mantissa and exponent of `value`, truncated to `bits` or one more."""
    if isinstance(value, decimal.Decimal) and abs(value.adjusted()) > _MOST_DECIMAL_EXPONENT:
        raise OverflowError(f"the exponent of a Decimal must be within {_MOST_DECIMAL_EXPONENT} of 0")
    ratio = value.as_integer_ratio() if hasattr(value, "as_integer_ratio") else (value, 1)
    numerator, denominator = map(index, ratio)
    divisor, twos = _odd(denominator, 0)
    excess = numerator.bit_length() - divisor.bit_length() - bits
    if divisor == 1:
        excess = max(excess, 0)
    magnitude = (abs(numerator) << max(-excess, 0) >> max(excess, 0)) // divisor
    # Short operands are cheaper, in transit and as divisors.
    return _odd(-magnitude if numerator < 0 else magnitude, excess - twos)


def fraction(mantissa: int, exponent: int) -> Fraction:
    mantissa, exponent = _odd(mantissa, exponent)
    terms: Any = _LowestTerms(mantissa << max(exponent, 0), 1 << max(-exponent, 0))
    return Fraction(terms)


def shown(mantissa: int, exponent: int) -> str:
    """A few digits. A fraction could be too long to make: an exponent has 64 bits."""
    excess = max(mantissa.bit_length() - _WIDER_BITS, 0)
    number = _SHOWN.normalize(_WIDER.multiply(mantissa >> excess, _WIDER.power(2, exponent + excess)))
    return format(number, "f" if -5 < number.adjusted() < _SHOWN.prec else "e")


def _odd(mantissa: int, exponent: int) -> tuple[int, int]:
    """The same number, with a mantissa that is odd or 0."""
    zeros = max((mantissa & -mantissa).bit_length() - 1, 0)
    return mantissa >> zeros, exponent + zeros
