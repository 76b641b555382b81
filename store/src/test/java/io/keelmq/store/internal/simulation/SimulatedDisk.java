package io.keelmq.store.internal.simulation;

import io.keelmq.commitlog.internal.disk.Disk;
import io.keelmq.commitlog.internal.disk.DiskFile;
import io.keelmq.commitlog.internal.disk.FlushFailedException;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;

/** Implements {@link Disk} on the simulated file system for one process, and injects that process's faults. */
final class SimulatedDisk implements Disk {
    /** A new name may need another block for its directory. */
    private static final int NAME_BYTES = 16;

    final SimulatedMachine machine;
    final FaultPlan faults = new FaultPlan();

    private final IdentityHashMap<Object, Path> held = new IdentityHashMap<>();
    private Runnable whileWaiting = () -> {};

    int flushes;
    int deletions;

    SimulatedDisk(SimulatedMachine machine) {
        this.machine = machine;
    }

    /** Sets the work that runs whenever a thread would block on the disk. */
    void whileWaiting(Runnable others) {
        whileWaiting = others;
    }

    void await() {
        faults.requireAlive();
        whileWaiting.run();
        faults.requireAlive();
    }

    void hold(Object resource, Path path) {
        held.put(resource, path);
    }

    void release(Object resource) {
        held.remove(resource);
    }

    void requireNothingHeld() {
        Violation.unless(held.isEmpty(), "these are still open, mapped or locked: %s", held.values());
    }

    @Override
    public DiskFile openOrCreate(Path file) throws IOException {
        await();
        if (machine.find(file) == null) {
            FileNode created = new FileNode(machine.pageBytes);
            created.modifiedMillis = machine.epochMillis();
            create(file, created);
        }
        return new SimulatedFile(this, file, fileAt(file), true);
    }

    private void create(Path path, FileSystemNode node) throws IOException {
        DirectoryNode parent = directoryAt(path.getParent());
        faults.beforeChange();
        if (!machine.space.take(NAME_BYTES)) {
            throw faults.noSpace();
        }
        parent.add(nameOf(path), node);
    }

    @Override
    public DiskFile openToRead(Path file) throws IOException {
        await();
        return new SimulatedFile(this, file, fileAt(file), false);
    }

    @Override
    public boolean exists(Path path) {
        return machine.find(path) != null;
    }

    @Override
    public boolean isDirectory(Path path) {
        return machine.find(path) instanceof DirectoryNode;
    }

    @Override
    public List<String> list(Path directory) {
        return machine.find(directory) instanceof DirectoryNode found ? found.names() : List.of();
    }

    @Override
    public long size(Path file) {
        return machine.find(file) instanceof FileNode found ? found.length() : -1;
    }

    @Override
    public long dataEnd(Path file) throws IOException {
        return fileAt(file).dataEnd();
    }

    @Override
    public long modifiedEpochMillis(Path file) throws IOException {
        return fileAt(file).modifiedMillis;
    }

    @Override
    public void createDirectories(Path directory) throws IOException {
        if (!isDirectory(directory)) {
            createDirectories(directory.getParent());
            create(directory, new DirectoryNode());
        }
    }

    @Override
    public void flushDirectory(Path directory) throws IOException {
        await();
        DirectoryNode node = directoryAt(directory);
        faults.beforeChange();
        flushes++;
        if (faults.failsFlush(false)) {
            throw new FlushFailedException(directory, new IOException("Input/output error"));
        }
        if (machine.sabotage != SimulatedMachine.Sabotage.DIRECTORY_FLUSH) {
            node.flush();
        }
    }

    @Override
    public boolean tryFlushFileSystem(Path directory, int files) {
        if (files < machine.filesWorthAFullFlush) {
            return false;
        }
        await();
        faults.beforeChange();
        flushes++;
        machine.flushBelow(directory);
        await();
        return true;
    }

    @Override
    public void move(Path from, Path to) throws IOException {
        await();
        fileAt(from);
        faults.beforeChange();
        free(machine.find(to));
        directoryAt(from.getParent()).rename(nameOf(from), nameOf(to));
    }

    @Override
    public void delete(Path path) throws IOException {
        await();
        FileSystemNode node = machine.find(path);
        if (node instanceof DirectoryNode directory && !directory.names().isEmpty()) {
            throw new DirectoryNotEmptyException(path.toString());
        }
        if (node != null) {
            faults.beforeChange();
            deletions++;
            free(node);
            directoryAt(path.getParent()).remove(nameOf(path));
        }
    }

    private void free(FileSystemNode node) {
        machine.space.giveBack(node instanceof FileNode file ? file.allocatedBytes() : 0);
    }

    @Override
    public Disk.Space space(Path directory) {
        return machine.space.report();
    }

    @Override
    public Optional<Closeable> tryLock(Path file) throws IOException {
        return held.containsValue(file) ? Optional.empty() : Optional.of(openOrCreate(file));
    }

    private FileNode fileAt(Path path) throws NoSuchFileException {
        if (machine.find(path) instanceof FileNode file) {
            return file;
        }
        throw new NoSuchFileException(path.toString());
    }

    private DirectoryNode directoryAt(Path path) throws NoSuchFileException {
        if (machine.find(path) instanceof DirectoryNode directory) {
            return directory;
        }
        throw new NoSuchFileException(path.toString());
    }

    private static String nameOf(Path path) {
        return path.getFileName().toString();
    }
}
