//! Events and multicast delegates. Each list of handlers is made and used on the spot, so that it cannot grow.

use super::Generator;
use super::scope::DELEGATE_CALL_COST;
use super::types::INT;

impl Generator {
    pub fn event(&mut self) -> Option<String> {
        self.spend(3 * DELEGATE_CALL_COST)?;
        let ty = self.favourite();
        let name = self.name(ty);
        let [signal, lambda, tap] = ["signal", "handler", "tap"].map(|prefix| self.fresh_name(prefix));
        let mut text = format!("var {signal} = new Signal<{name}>();\n");
        text += &format!("Func<{name}, {name}> {lambda} = {};\n", self.lambda(ty, ty, 1));
        text += &format!("var {tap} = new Tap({});\n", self.expression(INT, 0));

        let events = [
            format!("{signal}.Raised"),
            format!("{signal}.Relayed"),
            format!("((ISignal<{name}>){signal}).Raised"),
        ];
        let handlers = [
            format!("{lambda} + {tap}.Pass"),
            format!("{tap}.Pass + {lambda} - {lambda}"),
            format!("{tap}.Pass"),
            "Pass".to_owned(),
            lambda,
        ];
        for operator in ["+=", "+=", "+=", "-=", "-="] {
            if !self.one_in(4) {
                text += &format!("{} {operator} {};\n", self.pick(&events), self.pick(&handlers));
            }
        }
        let argument = self.expression(ty, 1);
        Some(text + &self.observe(&format!("{signal}.Raise({argument})"), ty))
    }
}
