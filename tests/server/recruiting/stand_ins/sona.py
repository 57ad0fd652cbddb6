"""A stand-in for Sona's server-side credit granting."""

from flask import request

from tests.server.recruiting.stand_ins.server import StandIn

CREDIT_TOKEN = "dummy-credit-token"
REPLY = (
    '<WebstudyCreditResponse xmlns="http://schemas.datacontract.org/2004/07/">'
    '<WebstudyCreditResult xmlns:a="http://schemas.datacontract.org/2004/07/emsdotnet.sonasystems">'
    "<a:Errors>{errors}</a:Errors><a:Result>{result}</a:Result></WebstudyCreditResult></WebstudyCreditResponse>"
)


class SonaStandIn(StandIn):
    def __init__(self):
        super().__init__()
        self.signed_up, self.credited = set(), []
        self.app.add_url_rule(
            "/services/SonaAPI.svc/WebstudyCredit", "credit", lambda: self.perform("credit", self.credit)
        )

    def credit(self):
        code = request.args["survey_code"]
        if request.args["credit_token"] != CREDIT_TOKEN or code not in self.signed_up:
            return REPLY.format(errors=f"<a:Error>No sign-up for {request.args['credit_token']}</a:Error>", result="")
        self.credited.append(code)
        return REPLY.format(errors="", result="<a:credit_status>G</a:credit_status>")
