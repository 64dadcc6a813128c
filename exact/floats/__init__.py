"""Floats, for plotting and fitting: the one place where they are wanted."""

from exact.floats.evaluation import vectorise
from exact.floats.fitting import Fit, fit

__all__ = ["Fit", "fit", "vectorise"]
