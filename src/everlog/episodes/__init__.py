"""Problems, with their attempts and fixes. See docs/forensics.md."""
