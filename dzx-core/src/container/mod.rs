//! Archives and compression: find a member, and replace it without touching the rest.
