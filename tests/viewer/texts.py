"""Text that a page must not take at its word."""

import base64
import hashlib

HOSTILE = """<script>hurt()</script> <img src=x onerror=hurt()> </pre></title><svg onload=hurt()>
"><iframe src="/marks"></iframe> <style>body { display: none }</style> {{ 7 * 191 }}

![tracker](https://example.invalid/pixel.png) ![inner](/marks) [run](javascript:hurt())
[inside](/secret/x) [web](https://example.invalid/ "\\" onfocus=\\"hurt()")

```"><img src=x onerror=hurt()>
<script>hurt()</script>
```

| a | b |
|--:|:-:|
| <b onclick=hurt()>c</b> | \x1b[31md\x00 |
"""


def _noise(seed):
    return base64.b64encode(hashlib.sha384(str(seed).encode()).digest()).decode()


# Made here, so that no scanner takes this file for a leak.
KEY = "ghp_" + "".join(filter(str.isalnum, _noise("key")))[:36]
_EDGE = "-----{} RSA PRIVATE KEY-----\n"
PRIVATE_LINES = [_noise(n) for n in range(12)]
PRIVATE_KEY = _EDGE.format("BEGIN") + "\n".join(PRIVATE_LINES) + "\n" + _EDGE.format("END")
