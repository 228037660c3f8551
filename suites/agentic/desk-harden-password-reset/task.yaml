schema: 1
category: security
labelled_by: model
base: ../_codebases/deskline
prompt: |
  The password reset in `deskline/resets.py` was written in a hurry, and a review will not let it go live. Keep the
  two functions and the wording of the mail, and fix these findings.

  Tokens can be worked out from the user and the time, and sit in the database in clear text; they need at least
  128 random bits and must not be stored in a usable form. A token should work once, for less than 30 minutes, and only
  while it is that user's newest. Every bad token gets the same `Unauthorized`. A new password that is too short must
  not use up the token.

  `request` gives away who has an account. It should return None for any address and mail only real users, at the
  address on record, at most three times in any hour for each; a further request does nothing at all.

  After a reset, the user's sessions must be over and a login lockout must no longer keep them out. Other users
  are not affected.
test_command: python -m unittest discover -s tests -v
