"""The page of each kind of object. One is imported when its object is first shown."""
