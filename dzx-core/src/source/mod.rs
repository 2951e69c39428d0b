//! Any path to its layouts, named by stage and room, and all-or-nothing write-back.
