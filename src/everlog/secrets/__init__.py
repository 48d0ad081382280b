"""Find likely credentials, and mask them in all that is sent to a model."""

from everlog.secrets.masking import MASK, mask, mask_excerpt, mask_slice, secret_lines
from everlog.secrets.scan import find, spans

__all__ = ["MASK", "find", "mask", "mask_excerpt", "mask_slice", "secret_lines", "spans"]
