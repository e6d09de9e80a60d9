//! `Math` and `MathF`. These end in the system's C library, as .NET's do, so the digits agree.

use super::table::natives;

natives! {
    Leaf Exp(_, x: f64) -> f64 = x.exp();
    Leaf Log(_, x: f64) -> f64 = x.ln();
    Leaf Log2(_, x: f64) -> f64 = x.log2();
    Leaf Log10(_, x: f64) -> f64 = x.log10();
    Leaf Cbrt(_, x: f64) -> f64 = x.cbrt();
    Leaf Sin(_, x: f64) -> f64 = x.sin();
    Leaf Cos(_, x: f64) -> f64 = x.cos();
    Leaf Tan(_, x: f64) -> f64 = x.tan();
    Leaf Asin(_, x: f64) -> f64 = x.asin();
    Leaf Acos(_, x: f64) -> f64 = x.acos();
    Leaf Atan(_, x: f64) -> f64 = x.atan();
    Leaf Sinh(_, x: f64) -> f64 = x.sinh();
    Leaf Cosh(_, x: f64) -> f64 = x.cosh();
    Leaf Tanh(_, x: f64) -> f64 = x.tanh();
    Leaf Pow(_, x: f64, y: f64) -> f64 = x.powf(y);
    Leaf Atan2(_, y: f64, x: f64) -> f64 = y.atan2(x);

    Leaf ExpF(_, x: f32) -> f32 = x.exp();
    Leaf LogF(_, x: f32) -> f32 = x.ln();
    Leaf Log2F(_, x: f32) -> f32 = x.log2();
    Leaf Log10F(_, x: f32) -> f32 = x.log10();
    Leaf CbrtF(_, x: f32) -> f32 = x.cbrt();
    Leaf SinF(_, x: f32) -> f32 = x.sin();
    Leaf CosF(_, x: f32) -> f32 = x.cos();
    Leaf TanF(_, x: f32) -> f32 = x.tan();
    Leaf AsinF(_, x: f32) -> f32 = x.asin();
    Leaf AcosF(_, x: f32) -> f32 = x.acos();
    Leaf AtanF(_, x: f32) -> f32 = x.atan();
    Leaf SinhF(_, x: f32) -> f32 = x.sinh();
    Leaf CoshF(_, x: f32) -> f32 = x.cosh();
    Leaf TanhF(_, x: f32) -> f32 = x.tanh();
    Leaf PowF(_, x: f32, y: f32) -> f32 = x.powf(y);
    Leaf Atan2F(_, y: f32, x: f32) -> f32 = y.atan2(x);
}
