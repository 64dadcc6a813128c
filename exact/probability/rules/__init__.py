"""From general rules to the rows and the constraints that they give a model's own objects."""
