//! What users made with a release must keep working. Add to `clients/` and `files/`, but never
//! edit what is there: a change that needs such an edit breaks someone.

mod clients;
mod stored;
