//! What can be seen from where.

pub(super) mod field_of_view;
pub(super) mod line;
