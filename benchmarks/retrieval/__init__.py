"""What `recall.py` and `fit.py` share: the question sets, their homes, baselines and scores."""
