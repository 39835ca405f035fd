"""Rules, traits and semantics that several dialects share."""
