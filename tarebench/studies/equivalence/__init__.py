"""Decision equivalence: from a compressed context, does a model choose the step that it would have?"""
