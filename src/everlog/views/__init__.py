"""The prepared views: disposable files that a hook can read without opening the index."""
