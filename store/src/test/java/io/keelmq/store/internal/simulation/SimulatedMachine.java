package io.keelmq.store.internal.simulation;

import io.keelmq.commitlog.internal.disk.Time;
import java.io.File;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;

/** Simulates what outlives a process: the file system with its page cache, and the clock. */
final class SimulatedMachine implements Time {
    /** Turns a kind of flush into a no-op, to show that the simulation notices. */
    enum Sabotage {
        NONE,
        FILE_FLUSH,
        DIRECTORY_FLUSH
    }

    final SeededRandom random;
    final Sabotage sabotage;
    final int pageBytes;
    final FreeSpace space = new FreeSpace();

    /** From how many files on the file system offers to flush them all at once. */
    int filesWorthAFullFlush = Integer.MAX_VALUE;

    private final DirectoryNode top = new DirectoryNode();
    private long nowMillis = 1_800_000_000_000L;
    private long nowNanos;

    SimulatedMachine(SeededRandom random, Sabotage sabotage) {
        this.random = random;
        this.sabotage = sabotage;
        this.pageBytes = random.oneOf(64, 512, 512, 4096);
    }

    /** Null if there is none. */
    FileSystemNode find(Path path) {
        String text = path.toString();
        FileSystemNode node = top;
        for (int from = path.getRoot().toString().length(), to; from < text.length(); from = to + 1) {
            to = text.indexOf(File.separatorChar, from);
            to = to < 0 ? text.length() : to;
            node = node instanceof DirectoryNode directory ? directory.get(text.substring(from, to)) : null;
        }
        return node;
    }

    /** Flushes a tree and the path to it. A real file system flushes more, but the log may be on another one. */
    void flushBelow(Path directory) {
        flushTree(find(directory));
        for (Path above = directory.getParent(); above != null; above = above.getParent()) {
            flushNames((DirectoryNode) find(above));
        }
    }

    private void flushTree(FileSystemNode node) {
        if (node instanceof DirectoryNode directory) {
            flushNames(directory);
            directory.names().forEach(name -> flushTree(directory.get(name)));
        } else if (node instanceof FileNode file && sabotage != Sabotage.FILE_FLUSH) {
            file.flush();
        }
    }

    private void flushNames(DirectoryNode directory) {
        if (sabotage != Sabotage.DIRECTORY_FLUSH) {
            directory.flush();
        }
    }

    void losePower() {
        top.losePower(random);
    }

    /** Moves the wall clock, either way. */
    void pass(long millis) {
        nowMillis += millis;
    }

    @Override
    public long epochMillis() {
        return nowMillis;
    }

    /** A minute passes between two calls, so that a replay of more than one round saves checkpoints. */
    @Override
    public long monotonicNanos() {
        nowNanos += TimeUnit.SECONDS.toNanos(61);
        return nowNanos;
    }
}
