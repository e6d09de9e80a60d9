// A stand-in may be in Unity's namespace for it, or in none.
using UnityEngine;

public class Text : Behaviour { public string text; }

namespace UnityEngine
{
    public enum KeyCode { Space }

    public static class Input
    {
        public static bool GetKeyDown(KeyCode key) => Time.frameCount % 3 == 0;
    }

    public class Rigidbody : Component { public Vector3 velocity; }
}
