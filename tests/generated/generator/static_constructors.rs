//! Classes with a static constructor. C# says exactly when one runs, so it may have effects.

use super::functions::{FUNCTION_BUDGET, Function};
use super::scope::{Access, Home};
use super::{Generator, block, method};

impl Generator {
    /// The class also has a field. The constructor runs at the first use of either.
    pub fn define_behind_static_constructor(&mut self, function: &mut Function) {
        let class = self.fresh_name("Late");
        let ty = self.favourite();
        let field = format!("{class}.Value");
        let (constructor, _) = self.in_function(ty, FUNCTION_BUDGET, |this| {
            this.scope.result = None;
            this.scope.is_caught = function.may_throw;
            this.declare(&field, ty, Access::Ref, Home::Local);
            this.observe(&field, ty) + &this.statements(2, 1)
        });
        // Each use of a class whose constructor has failed throws, so only the function may use such a class.
        if !function.may_throw {
            self.declare(&field, ty, Access::Ref, Home::Static);
        }
        let mut members = format!("public static {} Value = g{ty};\n", self.name(ty));
        members += &method(&format!("static {class}()"), &constructor);
        members += &self.implementation(function, "public static ", None);
        self.statics += &block(&format!("static class {class}"), &members);
        function.name = format!("{class}.{}", function.name);
    }
}
