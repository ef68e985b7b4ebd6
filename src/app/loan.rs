//! Lending: a session on another branch sees a handover, which keeps waiting for its own.

use super::load::Receipt;
use super::{App, Caller, optional};
use crate::session::{Loan, Session};
use crate::system::git::Checkout;

impl App {
    /// Makes a lent handover the session's own if that has moved to its branch. Returns the session as it is then.
    pub fn settle_loan(&self, id: &str, session: &Session) -> Option<Session> {
        let Loan { id: lent, .. } = session.loan.as_ref()?;
        let card = optional(self.store.read(lent))??.card;
        if !card.is_waiting() || card.branch != Checkout::find(&session.folder).ok()?.branch() {
            return None;
        }
        optional(self.confirm(self.begin(), Receipt::of(lent, Some(id), None)));
        Some(Session { loan: None, loaded: Some(card.id), ..session.clone() })
    }

    /// `caller` after [`App::settle_loan`].
    pub(super) fn with_loan_settled(&self, caller: &Caller) -> Caller {
        let settled = caller.session_id.as_ref().and_then(|id| self.settle_loan(id, &caller.session));
        Caller { session: settled.unwrap_or_else(|| caller.session.clone()), ..caller.clone() }
    }
}
