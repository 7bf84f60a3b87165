"""The things that are done to the server under soak, in a class for each subject.

Each action returns a few words for the action log, or None if it had nothing to act on. Choices
depend on the seed alone, never on timing. A class's `tidy` takes away what its actions have left
open, so that every sample of memory and descriptors is of the same state.
"""
