//! `break`, `continue`, labels and `goto`.

use super::Binder;
use super::frame::CaseJump;
use super::locals::LocalName;
use crate::check::model::StatementKind as Kind;
use crate::syntax::{Span, tree as syntax};

impl<'a> Binder<'a, '_> {
    /// `jump` is a `Break` or a `Continue`.
    pub(super) fn loop_jump(&mut self, jump: Kind, span: Span) -> Kind {
        let around = self.around();
        match jump {
            Kind::Break if around.can_break => jump,
            Kind::Continue if around.can_continue => jump,
            _ if around.cleanups > 0 => self.leaves_finally(span),
            Kind::Break => Kind::Expression(self.error(span, "there is no loop or `switch` to leave")),
            _ => Kind::Expression(self.error(span, "there is no loop to continue")),
        }
    }

    pub(super) fn leaves_finally(&mut self, span: Span) -> Kind {
        Kind::Expression(self.error_with_hint(span, "control cannot leave a `finally`", "move this after it"))
    }

    /// A label is known in all of its block, so that a `goto` can lead forwards.
    pub(super) fn announce_label(&mut self, name: syntax::Name) {
        let id = self.body.labels.push(name.text.into());
        let label = LocalName::Label { id, function: self.frame().id, cleanups: self.around().cleanups };
        self.declare_name(syntax::Name { text: &format!("{}:", name.text), ..name }, label);
    }

    fn find_label(&self, name: syntax::Name) -> Option<&LocalName> {
        self.names.find(&format!("{}:", name.text))
    }

    pub(super) fn label_statement(&mut self, name: syntax::Name) -> Kind {
        let Some(&LocalName::Label { id, .. }) = self.find_label(name) else {
            unreachable!("its block has announced it")
        };
        Kind::Label(id)
    }

    pub(super) fn goto(&mut self, name: syntax::Name) -> Kind {
        match self.find_label(name) {
            Some(&LocalName::Label { id, function, cleanups }) if function == self.frame().id => {
                if cleanups < self.around().cleanups {
                    self.leaves_finally(name.span)
                } else {
                    Kind::Goto(id)
                }
            }
            _ => {
                let message = format!("there is no label `{}` to go to", name.text);
                let hint = "a `goto` stays in its function, and can leave a block but not enter one";
                Kind::Expression(self.error_with_hint(name.span, message, hint))
            }
        }
    }

    /// The section may lie further down, so the `switch` places the label when it ends.
    pub(super) fn goto_case(&mut self, constant: Option<&'a syntax::Expression<'a>>, span: Span) -> Kind {
        let Some(ty) = self.around().switch else {
            return Kind::Expression(self.error(span, "there is no `switch` to jump in"));
        };
        let constant = constant.map(|written| {
            let operand = self.operand(written);
            self.pattern_constant(ty, operand)
        });
        let label = self.body.labels.push("case".into());
        self.frame_mut().case_jumps.push(CaseJump { constant, label, span });
        Kind::Goto(label)
    }
}
