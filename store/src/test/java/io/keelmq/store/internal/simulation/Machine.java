package io.keelmq.store.internal.simulation;

import io.keelmq.commitlog.internal.disk.Time;
import java.io.File;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;

/** What outlives a process: the file system with its page cache, and the clock. */
final class Machine implements Time {
    /** A force that only pretends, to show that the simulation notices. */
    enum Sabotage {
        NONE,
        FILE_FLUSH,
        DIRECTORY_FLUSH
    }

    final Dice dice;
    final Sabotage sabotage;
    final int pageBytes;
    final Space space = new Space();

    private final DirectoryNode top = new DirectoryNode();
    private long nowMillis = 1_800_000_000_000L;
    private long nowNanos;

    Machine(Dice dice, Sabotage sabotage) {
        this.dice = dice;
        this.sabotage = sabotage;
        this.pageBytes = dice.oneOf(64, 512, 512, 4096);
    }

    /** Null if there is none. */
    Node find(Path path) {
        String text = path.toString();
        Node node = top;
        for (int from = path.getRoot().toString().length(), to; from < text.length(); from = to + 1) {
            to = text.indexOf(File.separatorChar, from);
            to = to < 0 ? text.length() : to;
            node = node instanceof DirectoryNode directory ? directory.get(text.substring(from, to)) : null;
        }
        return node;
    }

    void losePower() {
        top.losePower(dice);
    }

    /** Moves the wall clock, either way. */
    void pass(long millis) {
        nowMillis += millis;
    }

    @Override
    public long epochMillis() {
        return nowMillis;
    }

    /** Seconds go by between two looks, so that a replay of more than one round saves checkpoints. */
    @Override
    public long monotonicNanos() {
        nowNanos += TimeUnit.SECONDS.toNanos(61);
        return nowNanos;
    }
}
