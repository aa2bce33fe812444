"""The work tree at each change of hands: taking it, comparing it and putting it back."""
