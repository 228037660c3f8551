schema: 1
category: medium
labelled_by: model
prompt: |
  Our caching client served the German catalogue to an English user, and it downloads large bodies
  again when they have not changed. Please add:

  - `Vary`: keep one stored response per combination of the named request headers (an absent header
    differs from an empty one). A response with `Vary: *` is never stored.
  - Revalidation: when a stored response with an `ETag` is not fresh, send `If-None-Match`. On a 304,
    the 304's headers overwrite the stored ones of the same name, the age restarts, and the caller gets
    the stored 200 with the merged headers. `no-cache` responses are stored but are never fresh; neither
    are those without a usable `max-age`.
  - A 200 that cannot be stored (`no-store`, `Vary: *`) drops the stored response that it replaces. Other
    statuses are passed on and leave the store alone.
  - A POST, PUT, PATCH or DELETE answered with a status under 400 drops everything stored for its URL.

  Header names and Cache-Control directives are case-insensitive. Callers edit the responses they
  get and reuse their header dicts, so neither may be shared with the cache or changed by it.
test_command: python -m unittest discover -s tests -v
