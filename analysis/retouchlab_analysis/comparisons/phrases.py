"""Statistics as the APA's manual writes them."""

import math
from typing import Any

from retouchlab_analysis.comparisons.cells import CELL
from retouchlab_analysis.comparisons.findings import Findings


def number(value: float, precision: float = 1) -> str:
    """Two decimals, or as many more as show the first digit of `precision`, such as a standard error."""
    digits = max(2, -math.floor(math.log10(precision))) if 0 < precision < math.inf else 2
    return f"{value:z.{digits}f}".replace("-", "−")


def p_value(p: float) -> str:
    """``.032`` or ``< .001``. One just under .05 is never rounded up to it."""
    if p < 0.001 or p > 0.999:
        return "< .001" if p < 0.001 else "> .999"
    return f"{0.049 if 0.049 < p < 0.05 else p:.3f}".removeprefix("0")


def p_is(p: float) -> str:
    """``p = .032``."""
    value = p_value(p)
    return f"p {value}" if value[0] in "<>" else f"p = {value}"


def degrees(df: float) -> str:
    """Degrees of freedom: ``23.7``, or ``144``."""
    return f"{df:.1f}".removesuffix(".0")


def f_test(test: Any) -> str:
    """A row of `tests`."""
    return f"F({test.df1}, {degrees(test.df2)}) = {test.F:.2f}, {p_is(test.p)}"


def interval(low: float, high: float, precision: float = 1, percent: int = 95) -> str:
    """``95% CI [0.41, 0.95]``."""
    return f"{percent}% CI [{number(low, precision)}, {number(high, precision)}]"


def higher_first(contrast: Any) -> Any:
    """A row of `contrasts`, turned if need be so that its difference is positive."""
    if contrast.estimate >= 0:
        return contrast
    limits = [
        pair for pair in (("low", "high"), ("d_low", "d_high"), ("low_90", "high_90")) if pair[0] in dir(contrast)
    ]
    turned = {new: -getattr(contrast, old) for pair in limits for new, old in (pair, pair[::-1])}
    return contrast._replace(
        a=contrast.b, b=contrast.a, estimate=-contrast.estimate, t=-contrast.t, d=-contrast.d, **turned
    )


def term_name(findings: Findings, term: str) -> str:
    """A term of `tests` in a sentence."""
    return f"the combination of {' and '.join(findings.by)}" if findings.empty_cells and term == CELL else term


def joined(parts: list[str]) -> str:
    """``a, b and c``."""
    return f"{', '.join(parts[:-1])} and {parts[-1]}" if len(parts) > 1 else parts[0]
