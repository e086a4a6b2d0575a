"""The two ways in which work stops for a reason that a user can act on."""


class UserError(Exception):
    """The input, a setting or the machine needs the user's attention. The message says what to do."""


class TooLittleData(Exception):
    """An analysis lacks its input, or has too little of it. The message is the reason in model_runs."""
