"""Errors, each with the HTTP status that reports it."""


class DeskError(Exception):
    status = 500


class Invalid(DeskError):
    status = 400


class Unauthorized(DeskError):
    status = 401


class Forbidden(DeskError):
    status = 403


class NotFound(DeskError):
    status = 404


class TooMany(DeskError):
    status = 429
