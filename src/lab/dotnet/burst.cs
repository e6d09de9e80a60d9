// Mini knows this attribute, and .NET does not. It is built in unless the program declares its own.
namespace Unity.Burst
{
    class BurstCompileAttribute : global::System.Attribute { }
}
