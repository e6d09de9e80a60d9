//! `Math` and `MathF`. These end in the system's C library, as .NET's do, so the digits agree.

use super::table::natives;

// Rust computes these by formulas of its own.
unsafe extern "C" {
    safe fn asinh(x: f64) -> f64;
    safe fn acosh(x: f64) -> f64;
    safe fn atanh(x: f64) -> f64;
    safe fn asinhf(x: f32) -> f32;
    safe fn acoshf(x: f32) -> f32;
    safe fn atanhf(x: f32) -> f32;
    safe fn remainder(x: f64, y: f64) -> f64;
    safe fn scalbn(x: f64, power: i32) -> f64;
}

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
    Asinh(_: Leaf, x: f64) -> f64 = asinh(x);
    Acosh(_: Leaf, x: f64) -> f64 = acosh(x);
    Atanh(_: Leaf, x: f64) -> f64 = atanh(x);
    MultiplyAdd(_: Leaf, x: f64, y: f64, z: f64) -> f64 = x.mul_add(y, z);
    Remainder(_: Leaf, x: f64, y: f64) -> f64 = remainder(x, y);
    Scale(_: Leaf, x: f64, power: i32) -> f64 = scalbn(x, power);
    Hypotenuse(_: Leaf, x: f64, y: f64) -> f64 = x.hypot(y);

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
    AsinhF(_: Leaf, x: f32) -> f32 = asinhf(x);
    AcoshF(_: Leaf, x: f32) -> f32 = acoshf(x);
    AtanhF(_: Leaf, x: f32) -> f32 = atanhf(x);
    MultiplyAddF(_: Leaf, x: f32, y: f32, z: f32) -> f32 = x.mul_add(y, z);

    DoubleOfBits(_: Leaf, bits: u64) -> f64 = f64::from_bits(bits);
    SingleOfBits(_: Leaf, bits: u32) -> f32 = f32::from_bits(bits);
    CountOnes(_: Leaf, bits: u64) -> u32 = bits.count_ones();
    LeadingZeros(_: Leaf, bits: u64) -> u32 = bits.leading_zeros();
    TrailingZeros(_: Leaf, bits: u64) -> u32 = bits.trailing_zeros();
    MultiplyHigh(_: Leaf, a: u64, b: u64) -> u64 = ((u128::from(a) * u128::from(b)) >> 64) as u64;
}
