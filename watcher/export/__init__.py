"""Edits as OTLP logs. Nothing is sent unless Segue's own flag or setting names an endpoint."""

TOKEN_VARIABLE = "SEGUE_OTLP_TOKEN"
