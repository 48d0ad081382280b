"""Downloading a checkpoint. Nothing else in this package touches the network."""

import json
import logging
import os
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import httpx2
from huggingface_hub import constants, errors, get_session, hf_hub_download, model_info
from huggingface_hub.utils.tqdm import disable_progress_bars

from everlog.errors import ModelUnavailable

_SETTINGS = re.compile(
    r"(config|tokenizer|tokenizer_config|modules|sentence_bert_config|config_sentence_transformers"
    r"|\d+_\w+/config)\.json|vocab\.txt"
)
_WEIGHTS = re.compile(r"(\d+_\w+/)?model(-\d+-of-\d+)?\.safetensors")
_TIMEOUT = 10


class Repository:
    """A model on the hub, copied into `folder` and nowhere else.

    Settings come apart from weights, so that an unsupported model is refused for a few kilobytes.
    """

    def __init__(self, name: str, folder: Path) -> None:
        self._name = name
        self._folder = folder
        _check_proxy(name)
        # Unlike a download, this call is not retried: with no network it fails at once.
        with _talking_to_hub(name):
            info = model_info(name, timeout=_TIMEOUT)
        self._files = [file.rfilename for file in info.siblings or ()]

    def fetch_settings(self) -> None:
        self._fetch(_SETTINGS)

    def fetch_weights(self) -> None:
        self._fetch(_WEIGHTS)

    def _fetch(self, pattern: re.Pattern[str]) -> None:
        with _talking_to_hub(self._name):
            for file in filter(pattern.fullmatch, self._files):
                hf_hub_download(
                    self._name, file, local_dir=self._folder, cache_dir=self._folder / ".cache"
                )


def _check_proxy(name: str) -> None:
    """The hub's client reads the proxy variables when it is made."""
    try:
        get_session()
    except ImportError as error:
        raise ModelUnavailable(
            f"The model {name} cannot be fetched through a SOCKS proxy without the package "
            "`socksio`; install it beside Everlog, or unset ALL_PROXY."
        ) from error
    except (ValueError, httpx2.InvalidURL) as error:  # whose text may hold the proxy's password
        raise ModelUnavailable(
            f"The model {name} cannot be fetched, because ALL_PROXY, HTTPS_PROXY, HTTP_PROXY or "
            "NO_PROXY has an address that cannot be used."
        ) from error


@contextmanager
def _talking_to_hub(name: str) -> Iterator[None]:
    try:
        with _discreet():
            yield
    except errors.HFValidationError as error:
        raise ModelUnavailable(f"{name!r} is neither a folder nor a model's name.") from error
    except errors.HfHubHTTPError as error:
        status = error.response.status_code
        if status == 401 and "Authorization" in error.response.request.headers:
            token = "HF_TOKEN" if os.environ.get("HF_TOKEN") else "the token of `hf auth login`"
            message = f"The model hub refused {token} as expired or invalid; renew or remove it."
        elif status in (401, 403, 404):
            message = f"The model hub has no model {name} that you may download; check the name."
        else:
            message = f"The model hub could not be reached for {name} (HTTP {status}); try later."
        raise ModelUnavailable(message) from error
    except (
        httpx2.HTTPError,
        errors.OfflineModeIsEnabled,
        errors.LocalEntryNotFoundError,
        json.JSONDecodeError,  # a captive portal's page
    ) as error:
        raise ModelUnavailable(
            f"The model hub could not be reached for {name}; check the network and try again."
        ) from error


@contextmanager
def _discreet() -> Iterator[None]:
    """No telemetry and no output, for our calls only: the host program may use the library too."""
    # Xet would keep logs and chunks in the user's own cache.
    switches = ("HF_HUB_DISABLE_TELEMETRY", "HF_HUB_DISABLE_XET")
    before = {switch: getattr(constants, switch) for switch in switches}
    logger = logging.getLogger("huggingface_hub")
    level = logger.level
    logger.setLevel(logging.CRITICAL)
    vars(constants).update(dict.fromkeys(switches, True))
    try:
        with warnings.catch_warnings(action="ignore"), disable_progress_bars():
            yield
    finally:
        vars(constants).update(before)
        logger.setLevel(level)
