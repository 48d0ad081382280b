"""What the output of git and `gh` shows about branches, pull requests and rebased commits."""
