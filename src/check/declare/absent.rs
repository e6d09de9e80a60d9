//! The names from .NET and Unity that people bring with them and Mini lacks, each with the way round it.
//!
//! These tables are read only after a lookup has failed, so they never hide a name that exists. Names are
//! separated by spaces.

/// The way round a part of Unity that the engine leaves out.
macro_rules! stand_in {
    ($part:literal) => {
        concat!(
            "the engine has no ",
            $part,
            ": write a stand-in class with the members that you use, and add its file with `--include`"
        )
    };
}

const NO_REFLECTION: &str = "there is no reflection: a `Type` has only its identity and its names; test with `is`, or call a virtual method";
pub(super) const SEE_THE_LIST: &str = "Mini's library is a part of .NET's; docs/library.md lists it";
const A_LOOP: &str = "write a loop";

/// Types, namespaces and contextual keywords.
#[rustfmt::skip]
const NAMES: &[(&str, &str)] = &[
    // C#
    ("dynamic", "use `object` and casts, or an interface"),
    ("nint nuint IntPtr UIntPtr Int128 UInt128", "use `long` or `ulong`"),
    ("Decimal Half", "use `double`"),
    ("Span ReadOnlySpan Memory ReadOnlyMemory ArraySegment", "pass an array, a start and a length"),
    ("unmanaged", "remove the constraint, or use `class` or `struct`"),
    ("TypeCode MethodInfo FieldInfo PropertyInfo MemberInfo ConstructorInfo Expression Activator Reflection Assembly BindingFlags AppDomain MarshalByRefObject", NO_REFLECTION),
    ("__arglist", "use `params object[]`"),
    ("MethodImplOptions", "name the option only inside `[MethodImpl(..)]`"),
    ("InteropServices Marshal GCHandle Unsafe MemoryMarshal NativeMemory", "a program cannot touch native code or memory; use arrays"),

    // Unity
    ("SceneManagement SceneManager Scene LoadSceneMode AsyncOperation Resources TextAsset AssetBundle Addressables PlayerPrefs JsonUtility",
     stand_in!("scenes, assets or saved data")),
    ("Physics Physics2D Rigidbody Rigidbody2D Collider Collider2D BoxCollider SphereCollider CapsuleCollider MeshCollider \
      BoxCollider2D CircleCollider2D CapsuleCollider2D PolygonCollider2D EdgeCollider2D Collision Collision2D ContactPoint \
      ContactPoint2D RaycastHit RaycastHit2D ForceMode ForceMode2D QueryTriggerInteraction CharacterController Joint \
      HingeJoint FixedJoint SpringJoint WheelCollider PhysicMaterial AI NavMesh NavMeshAgent NavMeshPath NavMeshHit",
     stand_in!("physics or navigation")),
    ("Camera Renderer MeshRenderer SkinnedMeshRenderer SpriteRenderer LineRenderer TrailRenderer MeshFilter Mesh Material \
      MaterialPropertyBlock Shader ComputeShader ComputeBuffer Texture Texture2D RenderTexture Sprite Light ParticleSystem \
      Gradient Graphics GL Gizmos Screen RenderSettings QualitySettings ShadowCastingMode PrimitiveType Terrain Tilemap Tile \
      Rendering Tilemaps TileBase Animator Animation AnimationClip AnimatorStateInfo StateMachineBehaviour",
     stand_in!("rendering or animation")),
    ("InputSystem Input KeyCode Touch TouchPhase Cursor CursorLockMode InputAction InputValue PlayerInput Keyboard Mouse Gamepad", stand_in!("input")),
    ("Audio AudioSource AudioClip AudioListener AudioMixer AudioMixerGroup", stand_in!("audio")),
    ("Canvas CanvasGroup RectTransform Image RawImage Text Button Slider Toggle Dropdown InputField ScrollRect TextMesh TMP_Text \
      TextMeshPro TextMeshProUGUI TMP_InputField EventSystem PointerEventData GUI GUILayout GUIStyle UIDocument VisualElement \
      UI UIElements EventSystems TMPro",
     stand_in!("user interface")),
    ("UnityEditor", "there is no Editor: put this inside `#if UNITY_EDITOR`, as a player's build needs too"),
    ("Trace", "print with `Console.WriteLine`; to assert, write `if (!condition) throw ..`"),
    ("Mathematics float2 float3 float4 int2 int3", "use `Vector3` and `Mathf` from `UnityEngine`, or `--include` a stand-in"),
    ("Matrix4x4", "declare a struct with the fields and operators that you need"),
    ("NativeList NativeSlice NativeQueue NativeHashMap NativeParallelHashMap NativeReference", "use a `NativeArray`, with a count beside it"),
    ("IJobParallelForTransform TransformAccess TransformAccessArray", "let an `IJobParallelFor` fill a `NativeArray`, and set the transforms after `Complete`"),
    ("LinkedPool UnsafeGenericPool", "use `ObjectPool<T>`"),

    // Input and output
    ("File Directory Path DirectoryInfo FileMode FileAccess FileInfo FileStream Stream MemoryStream StreamReader StreamWriter StringReader StringWriter BinaryReader BinaryWriter", "there are no files: read with `Console.ReadLine`, write with `Console.Write`, and redirect in the shell"),
    ("Net Socket TcpClient HttpClient Process", "a program talks only to its standard input and output"),
    ("RegularExpressions Regex", "use `IndexOf`, `Split` and `Substring`"),
    ("Json JsonSerializer Xml Buffer", "convert by hand, with casts, shifts and `StringBuilder`"),
    ("DateTimeOffset DateOnly TimeOnly", "use `DateTime` or `TimeSpan`"),
    ("Guid", "number things with a counter"),
    ("Version Uri", "declare an enum or a class of your own"),
    ("IConvertible FormattableString", "use `ToString`, `Convert` or a cast"),

    // Collections
    ("Collection Immutable ImmutableArray ImmutableList", "use `List<T>`"),
    ("Hashtable Specialized", "use `Dictionary<K, V>`"),
    ("MulticastDelegate AsyncCallback IAsyncResult", "use `Action` or `Func`"),

    // Threads and the collector
    ("Channels", "use `BlockingCollection<T>`"),
    ("ReaderWriterLock", "use `ReaderWriterLockSlim`"),
    ("AsyncLocal", "use a `[ThreadStatic]` field"),
    ("ValueTask", "use `Task.Run` or `Parallel.For`"),
    ("Timers", "use `System.Threading.Timer`"),
    ("GCLargeObjectHeapCompactionMode", "call `GC.Collect` or `GC.TryStartNoGCRegion`, and set the rest with `--gc`"),
    ("ThreadAbortException", "throw `InvalidOperationException`, or a subclass of `Exception` of your own"),

    // The other types that programs often take from `System` and the namespaces next to it
    ("AppContext OperatingSystem TimeZoneInfo TimeProvider UriBuilder IServiceProvider IAsyncDisposable \
      IObservable IObserver IProgress Progress ICustomFormatter IParsable INumber IStructuralEquatable Rune \
      ConsoleModifiers ConsoleCancelEventArgs GCMemoryInfo GCKind ConditionalWeakTable RuntimeHelpers \
      IAsyncEnumerable IAsyncEnumerator OrderedDictionary DictionaryEntry FrozenDictionary FrozenSet \
      IQueryable Queryable ParallelQuery ParallelEnumerable Partitioner \
      ThreadState PeriodicTimer SynchronizationContext ExecutionContext LazyInitializer TaskScheduler \
      StackTrace StackFrame Debugger ProcessStartInfo UTF8Encoding ASCIIEncoding UnicodeEncoding", SEE_THE_LIST),
];

/// The namespaces under `System` that files often import without using them.
const NAMESPACES: &str = "CodeDom Collections.Immutable \
    Collections.Specialized ComponentModel Data Diagnostics.CodeAnalysis Drawing Linq.Expressions \
    Net Net.Sockets Reflection.Emit Runtime.InteropServices Runtime.Serialization Security \
    Text.Json Text.RegularExpressions Timers Xml Xml.Linq";

/// Those of Unity that have none of their types here. A script that imports one is told of each type that it uses,
/// and stand-ins for those need not be in any namespace.
const ENGINE_NAMESPACES: &str = "TMPro UnityEngine.AI UnityEngine.Animations UnityEngine.Audio UnityEngine.EventSystems \
    UnityEngine.InputSystem UnityEngine.Jobs UnityEngine.Rendering UnityEngine.SceneManagement UnityEngine.Tilemaps \
    UnityEngine.UI UnityEngine.UIElements";

/// Members, each list after the library types that have it in .NET.
#[rustfmt::skip]
const MEMBERS: &[(&str, &str, &str)] = &[
    ("Type", "GetMethod GetMethods GetField GetFields GetProperty GetProperties GetMembers GetConstructor GetConstructors GetInterfaces GetCustomAttributes GetGenericArguments GetElementType MakeGenericType Assembly BaseType IsAssignableFrom IsSubclassOf IsGenericType IsAbstract", NO_REFLECTION),
    ("Console", "CursorLeft CursorTop Title WindowWidth WindowHeight SetOut OpenStandardOutput OpenStandardInput", "the console has `Write`, `Read`, `ReadKey`, colours and `SetCursorPosition`"),
    ("Debug", "Log LogWarning LogError", "print with `Console.WriteLine`"),
    ("Array", "CreateInstance", "use `new T[n]`"),
    ("Array String", "AsSpan AsMemory", "pass a start and a length"),
    ("IEnumerable", "AsParallel", "use `Parallel.For`"),
    ("IEnumerable Enumerable", "Shuffle LeftJoin RightJoin Sequence InfiniteSequence", A_LOOP),
    ("String", "Normalize Intern Copy Clone Create", "use the string as it is, or a `StringBuilder`"),
    ("Math MathF", "ILogB BigMul ScaleB BitIncrement BitDecrement", "compute it from the operators and the other functions"),
    ("UInt32 UInt64 Single Double", "Abs Min Max Clamp Sign Lerp", "use `Math` or `MathF`"),
    ("Convert", "ToDecimal ChangeType", "use a cast, or the type's `Parse`"),
    ("DateTime TimeSpan", "Parse TryParse ParseExact TryParseExact", "`Split` the text, and pass its numbers to the constructor"),
    ("Random", "Range value", "write `using UnityEngine;`, or make a `new Random()` and call its `Next` or `NextDouble`"),
    ("Environment", "GetCommandLineArgs CommandLine", "take what you need from `args`"),
    ("Environment", "ExitCode", "call `Environment.Exit`, or return the status from `Main`"),
    ("GameObject", "CreatePrimitive", "the engine has no rendering or physics: use `new GameObject()`, and add stand-in components"),
    ("GameObject", "scene", "the engine has no scenes: all objects are in one"),
    ("NativeArray", "GetSubArray Slice Reinterpret AsReadOnly AsSpan", "pass the array, a start and a length"),
    ("Environment", "WorkingSet", "use `GC.GetTotalMemory`"),
    ("Exception", "Data Source", "add a property to a subclass of `Exception`"),
    ("GCSettings", "LargeObjectHeapCompactionMode", "leave it out: large objects never move"),
    ("GC", "AllocateArray AllocateUninitializedArray", "use `new T[n]`"),
    ("GC", "GetGCMemoryInfo", "use `GetTotalMemory`, `CollectionCount` and `GetTotalPauseDuration`"),
    ("Delegate", "Combine Remove", "use `+` and `-`"),
    ("Delegate", "Method Target DynamicInvoke BeginInvoke", "a delegate can only be called and compared"),
    ("Thread", "Abort Interrupt Suspend Resume", "let the thread test a `volatile bool`"),
    ("Thread", "ThreadState", "use `IsAlive`"),
    ("Thread", "VolatileRead VolatileWrite", "use `Volatile`"),
    ("Task", "Yield ConfigureAwait", "there is no `await`: use `Wait`, `Result` or `ContinueWith`"),
];

/// What other languages, or other collections, call a member; then what it may be called here.
#[rustfmt::skip]
const SYNONYMS: &[(&str, &str)] = &[
    ("length count size len", "Length Count"),
    ("add push append enqueue push_back put", "Add Push Enqueue Append"),
    ("pop dequeue poll", "Pop Dequeue RemoveAt"),
    ("contains has haskey includes", "Contains ContainsKey"),
    ("print println printf log printline", "WriteLine"),
    ("tolowercase lower", "ToLower"),
    ("touppercase upper", "ToUpper"),
    ("substr slice", "Substring"),
    ("nextint", "Next"),
    ("map", "Select"),
    ("filter", "Where"),
    ("boolean", "bool"),
    ("integer", "int"),
    ("str", "string"),
    ("hashmap map dict", "Dictionary"),
];

fn lists(names: &str, name: &str) -> bool {
    names.split(' ').any(|listed| listed == name)
}

pub(super) fn is_namespace(dotted: &str) -> bool {
    dotted.strip_prefix("System.").is_some_and(|rest| lists(NAMESPACES, rest))
        || lists(ENGINE_NAMESPACES, dotted)
}

/// The way round a type or namespace that Mini lacks.
pub(super) fn name(name: &str) -> Option<&'static str> {
    NAMES.iter().find(|(names, _)| lists(names, name)).map(|&(_, way_round)| way_round)
}

/// The same for `namespace.name`. `System.Resources` has nothing to do with Unity's `Resources`.
pub(super) fn name_in(namespace: &str, name: &str) -> Option<&'static str> {
    let is_of_dotnet = namespace.split('.').next() == Some("System");
    self::name(name).filter(|way_round| !(is_of_dotnet && way_round.contains("stand-in")))
}

/// For a name that .NET has with more numbers of type arguments than Mini does: the feature, and the way
/// round it.
pub(super) fn other_arity(name: &str) -> Option<(&'static str, &'static str)> {
    Some(match name {
        "Action" | "Func" => (
            "an `Action` or `Func` with this number of type arguments",
            "they take up to eight parameters; for more, declare a `delegate`",
        ),
        "ICollection" | "IList" | "IDictionary" | "IEqualityComparer" | "Comparer" | "Queue" | "Stack"
        | "SortedList" => ("a collection type from before generics", "give it type arguments"),
        _ => return None,
    })
}

/// The way round a member that the library type `owner` has only in .NET.
pub(super) fn member(owner: &str, name: &str) -> Option<&'static str> {
    let found = MEMBERS.iter().find(|(owners, names, _)| lists(owners, owner) && lists(names, name));
    found.map(|&(.., way_round)| way_round)
}

/// What someone who writes `name` may be looking for.
pub(super) fn synonyms(name: &str) -> impl Iterator<Item = &'static str> {
    let name = name.to_lowercase();
    SYNONYMS.iter().filter(move |(names, _)| lists(names, &name)).flat_map(|(_, ours)| ours.split(' '))
}
