"""Floats, for plotting and for fitting models to data: the one place where they are uncertified."""

from exact.floats.bayes import Posterior, compare, posterior
from exact.floats.fitting import Fit, fit
from exact.floats.functions import vectorise
from exact.floats.tasks import choices, ratings

__all__ = ["Fit", "Posterior", "choices", "compare", "fit", "posterior", "ratings", "vectorise"]
