"""Plots, the figures of QGL, and drawings of trees."""
