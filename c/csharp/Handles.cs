// Safe handles over the generated declarations. Add methods for the other functions in the same way.

using System;
using System.Runtime.InteropServices;
using System.Text;
using static Bytegrid.NativeMethods;

namespace Bytegrid;

/// <summary>A call failed. <see cref="Status"/> is one of the BYTEGRID_ERROR_ codes.</summary>
sealed class BytegridException(bytegrid_status status, string? message) : Exception(message)
{
    public bytegrid_status Status { get; } = status;
}

/// <summary>
/// Frees its handle exactly once, when it is disposed or collected, and never during a call. The library
/// allows that in any order and on any thread, so no handle needs to keep another alive.
/// </summary>
abstract unsafe class Handle<T> : SafeHandle where T : unmanaged
{
    protected Handle(T* pointer) : base(IntPtr.Zero, ownsHandle: true) => SetHandle((IntPtr)pointer);

    public override bool IsInvalid => handle == IntPtr.Zero;

    /// <summary>Keeps the handle from being freed until the lease is disposed.</summary>
    public Lease Use() => new(this);

    protected static void Check(bytegrid_status status)
    {
        if (status < 0)
            throw new BytegridException(status, Marshal.PtrToStringUTF8((IntPtr)bytegrid_last_error()));
    }

    protected static byte[] Utf8(string text) => text.Contains('\0')
        ? throw new ArgumentException("the text has a NUL in it", nameof(text))
        : Encoding.UTF8.GetBytes(text + '\0');

    public readonly ref struct Lease
    {
        readonly Handle<T> owner;

        public Lease(Handle<T> owner)
        {
            var added = false;
            owner.DangerousAddRef(ref added);
            this.owner = owner;
        }

        public T* Pointer => (T*)owner.handle;

        public void Dispose() => owner.DangerousRelease();
    }
}

sealed unsafe class World : Handle<bytegrid_world>
{
    World(bytegrid_world* world) : base(world) { }

    public static World Open(string path, uint mode)
    {
        bytegrid_world* world;
        fixed (byte* text = Utf8(path)) Check(bytegrid_world_open(text, mode, null, &world));
        return new World(world);
    }

    public Transaction Begin()
    {
        using var world = Use();
        bytegrid_transaction* transaction;
        Check(bytegrid_begin(world.Pointer, &transaction));
        return new Transaction(transaction);
    }

    public Snapshot Snapshot()
    {
        using var world = Use();
        bytegrid_view* snapshot;
        Check(bytegrid_snapshot(world.Pointer, &snapshot));
        return new Snapshot(snapshot);
    }

    public void Tag(string name)
    {
        using var world = Use();
        fixed (byte* text = Utf8(name)) Check(bytegrid_tag(world.Pointer, text, false));
    }

    protected override bool ReleaseHandle()
    {
        bytegrid_world_free((bytegrid_world*)handle);
        return true;
    }
}

/// <summary>Disposing it rolls it back, unless it was committed.</summary>
sealed unsafe class Transaction(bytegrid_transaction* transaction) : Handle<bytegrid_transaction>(transaction)
{
    public void AddLayer(string name, uint type)
    {
        using var tx = Use();
        fixed (byte* text = Utf8(name)) Check(bytegrid_add_layer(tx.Pointer, text, type, null, false));
    }

    public void Write(bytegrid_area area, string layer, ReadOnlySpan<ushort> values)
    {
        using var tx = Use();
        var size = (nuint)values.Length * sizeof(ushort);
        fixed (byte* name = Utf8(layer))
        fixed (ushort* start = values)
            Check(bytegrid_write(tx.Pointer, area, name, BYTEGRID_SIDE_NONE, BYTEGRID_TYPE_U16, start, size));
    }

    public void Restore(Snapshot earlier)
    {
        using var tx = Use();
        using var view = earlier.Use();
        Check(bytegrid_restore(tx.Pointer, null, view.Pointer));
    }

    public void Commit()
    {
        using var tx = Use();
        Check(bytegrid_commit(tx.Pointer, BYTEGRID_COMMIT_DURABLE, null));
    }

    protected override bool ReleaseHandle()
    {
        bytegrid_transaction_free((bytegrid_transaction*)handle);
        return true;
    }
}

sealed unsafe class Snapshot(bytegrid_view* snapshot) : Handle<bytegrid_view>(snapshot)
{
    public void Read(bytegrid_area area, string layer, Span<ushort> values)
    {
        using var view = Use();
        var size = (nuint)values.Length * sizeof(ushort);
        fixed (byte* name = Utf8(layer))
        fixed (ushort* start = values)
            Check(bytegrid_read(view.Pointer, area, name, BYTEGRID_SIDE_NONE, BYTEGRID_TYPE_U16, start, size));
    }

    public Snapshot AsOf(string tag)
    {
        using var view = Use();
        bytegrid_view* past;
        fixed (byte* name = Utf8(tag))
        {
            var revision = new bytegrid_revision { kind = BYTEGRID_REVISION_TAG, tag = name };
            Check(bytegrid_as_of(view.Pointer, &revision, &past));
        }
        return new Snapshot(past);
    }

    protected override bool ReleaseHandle()
    {
        bytegrid_view_free((bytegrid_view*)handle);
        return true;
    }
}
