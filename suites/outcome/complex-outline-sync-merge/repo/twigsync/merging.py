def merge(base, ours, theirs):
    return (ours if theirs == base else theirs), []
