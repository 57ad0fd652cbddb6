"""Serving the scripts of the display and the responses that a study uses."""

from flask import Blueprint, Response, abort

from retouchlab_server.settings.protocol import Protocol
from retouchlab_server.trials import plugins


def plugin_scripts(protocol: Protocol) -> Blueprint:
    """`plugins/index.js` imports them all, so they load with the page and no trial waits for one."""
    kinds = sorted({question.response for question in protocol.asked})
    scripts = {f"responses/{kind}.js": plugins.find("responses", kind).script.read_bytes() for kind in kinds}
    scripts[f"displays/{protocol.display}.js"] = plugins.find("displays", protocol.display).script.read_bytes()
    index = [
        f'export {{ default as Display }} from "./displays/{protocol.display}.js";',
        *(f'import response_{kind} from "./responses/{kind}.js";' for kind in kinds),
        f"export const responses = {{ {', '.join(f'{kind}: response_{kind}' for kind in kinds)} }};",
    ]
    scripts["index.js"] = "\n".join(index).encode()
    blueprint = Blueprint("plugins", __name__)

    @blueprint.get("/plugins/<path:name>")
    def script(name: str) -> Response:
        return Response(scripts.get(name) or abort(404), mimetype="text/javascript")

    return blueprint
