"""This package knows the models' APIs: the shapes of each, who serves them, and what their errors mean."""
