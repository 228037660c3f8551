schema: 1
category: medium
labelled_by: model
prompt: |
  Our variant reports give wrong coding positions for genes on the minus strand, and fail for anything
  outside the coding sequence. Make `to_coding` handle all of the notation in README.md, and add its
  inverse `to_genomic(transcript, text)` in the same module. Transcripts come from `bed.parse`;
  the lab says some plus-strand positions look one off as well.
test_command: python -m unittest discover -s tests -v
