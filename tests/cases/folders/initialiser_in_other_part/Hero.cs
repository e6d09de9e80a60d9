partial class Hero
{
    public Hero() => Console.WriteLine(share);

    static void Main()
    {
        Console.WriteLine("before");
        new Hero();
    }
}
