// Saves a level, opens it again, and rolls it back to a tag.

using System;
using System.IO;
using Bytegrid;
using static Bytegrid.NativeMethods;

const string Level = "château.bworld";
var hall = new bytegrid_area { x = -2, y = 0, width = 4, height = 1 };

using (var world = World.Open(Level, BYTEGRID_MODE_CREATE))
{
    using (var tx = world.Begin())
    {
        tx.AddLayer("floors", BYTEGRID_TYPE_U16);
        tx.Write(hall, "floors", [1, 2, 3, 400]);
        tx.Commit();
    }
    world.Tag("built");
    using (var tx = world.Begin())
    {
        tx.Write(hall, "floors", [9, 9, 9, 9]);
        tx.Commit();
    }
}

using (var world = World.Open(Level, BYTEGRID_MODE_OPEN))
{
    Show("reopened", world);
    try
    {
        using var tx = world.Begin();
        tx.Write(hall, "floors", [7, 7, 7, 7]);
        tx.Write(hall, "floors", [7]);
    }
    catch (BytegridException error) when (error.Status == bytegrid_status.BYTEGRID_ERROR_SHORT_BUFFER)
    {
        Show("after an error", world);
    }

    using (var now = world.Snapshot())
    using (var then = now.AsOf("built"))
    using (var tx = world.Begin())
    {
        tx.Restore(then);
        tx.Commit();
    }
    Show("rolled back", world);
}
File.Delete(Level);

void Show(string moment, World world)
{
    var floors = new ushort[4];
    using var now = world.Snapshot();
    now.Read(hall, "floors", floors);
    Console.WriteLine($"{moment}: {string.Join(' ', floors)}");
}
