// The constructor in the other file runs this initialiser, and the fault is on this file's line.
partial class Hero
{
    static int friends;
    int share = 100 / friends; // fault: System.DivideByZeroException
}
