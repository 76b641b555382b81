package io.keelmq.store.internal.simulation;

import io.keelmq.commitlog.internal.disk.DiskFile;
import io.keelmq.commitlog.internal.disk.FlushFailedException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;

/** Implements {@link DiskFile} for the simulated disk, with torn writes and failing flushes. */
final class SimulatedFile implements DiskFile {
    private final SimulatedDisk disk;
    private final SimulatedMachine machine;
    private final Path path;
    private final FileNode node;
    private final boolean writable;
    private boolean closed;

    SimulatedFile(SimulatedDisk disk, Path path, FileNode node, boolean writable) {
        this.disk = disk;
        this.machine = disk.machine;
        this.path = path;
        this.node = node;
        this.writable = writable;
        disk.hold(this, path);
    }

    @Override
    public void write(ByteBuffer source, long filePosition) throws IOException {
        begin(true);
        int at = Math.toIntExact(filePosition);
        int wanted = source.remaining();
        boolean dies = disk.faults.diesNow();
        int count = node.allocate(at, dies ? machine.random.between(0, wanted) : wanted, machine.space);
        node.write(source, at, count);
        node.modifiedMillis = machine.epochMillis();
        disk.faults.requireAlive();
        if (count < wanted) {
            throw disk.faults.noSpace();
        }
    }

    @Override
    public void read(ByteBuffer target, long filePosition) {
        begin(false);
        node.read(target, filePosition);
    }

    @Override
    public long size() {
        return node.length();
    }

    @Override
    public void extendTo(long sizeBytes) {
        if (sizeBytes > node.length()) {
            begin(true);
            disk.faults.beforeChange();
            node.extendTo(Math.toIntExact(sizeBytes));
        }
    }

    /** Writes made during a flush may miss it, so other work also runs afterwards. */
    @Override
    public void flush() throws IOException {
        begin(false);
        disk.faults.beforeChange();
        disk.flushes++;
        if (disk.faults.failsFlush(true)) {
            node.writeBackSome(machine.random);
            throw new FlushFailedException(path, new IOException("Input/output error"));
        }
        if (machine.sabotage != SimulatedMachine.Sabotage.FILE_FLUSH) {
            node.flush();
        }
        disk.await();
    }

    private void begin(boolean writes) {
        disk.await();
        Violation.unless(!closed, "%s was used after it was closed", path);
        Violation.unless(writable || !writes, "%s was opened to be read, and written", path);
    }

    @Override
    public Mapping map(int sizeBytes) {
        begin(false);
        byte[] mapped = node.map(sizeBytes);
        ByteBuffer bytes = ByteBuffer.wrap(mapped).asReadOnlyBuffer();
        disk.hold(mapped, path);
        return new Mapping() {
            @Override
            public ByteBuffer bytes() {
                return bytes;
            }

            @Override
            public void unmap() {
                disk.release(mapped);
                node.unmap(mapped);
            }
        };
    }

    @Override
    public void close() {
        closed = true;
        disk.release(this);
    }
}
