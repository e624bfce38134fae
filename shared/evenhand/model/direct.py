"""One call to the simulator or the local model, without litellm.

Both take a request in OpenAI's form as it is, so litellm would add only its import: 4 seconds and
220 MB. The arguments and the response have litellm's shape, and `provider` makes and reads both.
"""

import json
import ssl
from types import SimpleNamespace
from typing import Any

import httpx

# Plain HTTP on this machine needs none, and httpx would load them again for each call.
_NO_CERTIFICATES = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


class StatusError(Exception):
    def __init__(self, response: httpx.Response) -> None:
        super().__init__(response.text)
        self.status_code, self.headers = response.status_code, response.headers


async def completion(arguments: dict[str, Any], seconds: float) -> Any:
    body = {name: value for name, value in arguments.items() if value is not None}
    url = f"{body.pop('api_base').rstrip('/')}/chat/completions"
    headers = {"Authorization": f"Bearer {body.pop('api_key')}", "Content-Type": "application/json"}
    headers |= body.pop("extra_headers", {})
    body |= body.pop("extra_body", {})
    body["model"] = body["model"].partition("/")[2]
    async with httpx.AsyncClient(trust_env=False, verify=_NO_CERTIFICATES, timeout=seconds) as http:
        response = await http.post(url, content=json.dumps(body), headers=headers)
    if not response.is_success:
        raise StatusError(response)
    return response.json(object_hook=lambda fields: SimpleNamespace(**fields))
