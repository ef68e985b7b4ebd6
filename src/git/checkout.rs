//! Which checkout a folder belongs to.

/// A checkout.
pub struct Checkout;
