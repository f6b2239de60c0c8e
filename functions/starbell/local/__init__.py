"""The stack on a laptop: the real handlers, wired as template.yaml says, with moto in place of AWS."""
