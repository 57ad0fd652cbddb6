"""The Flask application: participants' pages and interface, and the researcher's dashboard."""
