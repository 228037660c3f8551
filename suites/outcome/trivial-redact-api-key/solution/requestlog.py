"""One log line per HTTP request."""

import re

SECRET_HEADERS = {"authorization", "cookie", "x-api-key"}
SECRET_PARAMS = re.compile(r"([?&](?:token|password|api_key)=)[^&#]*")


def safe_headers(headers):
    return {
        name: "***" if name.lower() in SECRET_HEADERS else value for name, value in headers.items()
    }


def log_line(method, url, headers):
    shown = [f"{name}={value}" for name, value in safe_headers(headers).items()]
    return " ".join([method, SECRET_PARAMS.sub(r"\1***", url), *shown])
