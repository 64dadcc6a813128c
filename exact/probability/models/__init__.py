"""What a model says: its statements, file format, vocabulary and conditional tables."""
