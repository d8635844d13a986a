"""A network, its encoded rows and a goal, with the one evaluator of what they mean."""
