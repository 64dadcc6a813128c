"""Floats, for plotting and fitting: the one place where they are wanted."""

from exact.floats.fitting import Fit, fit
from exact.floats.functions import vectorise

__all__ = ["Fit", "fit", "vectorise"]
