"""The stages, one folder each: intake, sentences, lexer, parser or speech, semantics, frames, coref."""
