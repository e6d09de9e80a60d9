//! `Math` and `MathF`. These end in the system's C library, as .NET's do, so the digits agree.

use super::table::natives;

natives! {
    Exp(_: Leaf, x: f64) -> f64 = x.exp();
    Log(_: Leaf, x: f64) -> f64 = x.ln();
    Log2(_: Leaf, x: f64) -> f64 = x.log2();
    Log10(_: Leaf, x: f64) -> f64 = x.log10();
    Cbrt(_: Leaf, x: f64) -> f64 = x.cbrt();
    Sin(_: Leaf, x: f64) -> f64 = x.sin();
    Cos(_: Leaf, x: f64) -> f64 = x.cos();
    Tan(_: Leaf, x: f64) -> f64 = x.tan();
    Asin(_: Leaf, x: f64) -> f64 = x.asin();
    Acos(_: Leaf, x: f64) -> f64 = x.acos();
    Atan(_: Leaf, x: f64) -> f64 = x.atan();
    Sinh(_: Leaf, x: f64) -> f64 = x.sinh();
    Cosh(_: Leaf, x: f64) -> f64 = x.cosh();
    Tanh(_: Leaf, x: f64) -> f64 = x.tanh();
    Pow(_: Leaf, x: f64, y: f64) -> f64 = x.powf(y);
    Atan2(_: Leaf, y: f64, x: f64) -> f64 = y.atan2(x);

    ExpF(_: Leaf, x: f32) -> f32 = x.exp();
    LogF(_: Leaf, x: f32) -> f32 = x.ln();
    Log2F(_: Leaf, x: f32) -> f32 = x.log2();
    Log10F(_: Leaf, x: f32) -> f32 = x.log10();
    CbrtF(_: Leaf, x: f32) -> f32 = x.cbrt();
    SinF(_: Leaf, x: f32) -> f32 = x.sin();
    CosF(_: Leaf, x: f32) -> f32 = x.cos();
    TanF(_: Leaf, x: f32) -> f32 = x.tan();
    AsinF(_: Leaf, x: f32) -> f32 = x.asin();
    AcosF(_: Leaf, x: f32) -> f32 = x.acos();
    AtanF(_: Leaf, x: f32) -> f32 = x.atan();
    SinhF(_: Leaf, x: f32) -> f32 = x.sinh();
    CoshF(_: Leaf, x: f32) -> f32 = x.cosh();
    TanhF(_: Leaf, x: f32) -> f32 = x.tanh();
    PowF(_: Leaf, x: f32, y: f32) -> f32 = x.powf(y);
    Atan2F(_: Leaf, y: f32, x: f32) -> f32 = y.atan2(x);
}
