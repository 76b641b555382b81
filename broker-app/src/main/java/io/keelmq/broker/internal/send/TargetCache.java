package io.keelmq.broker.internal.send;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.keelmq.broker.internal.topics.SendTarget;
import io.keelmq.broker.internal.topics.Topics;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Finds a send's topic by the bytes of its name, without making a String of them. One thread. */
final class TargetCache {
    private static final int SLOTS = 4096;

    private final Topics topics;
    private final @Nullable Entry[] entries = new Entry[SLOTS];
    private @Nullable Entry last;

    TargetCache(Topics topics) {
        this.topics = topics;
    }

    /** Null if the topic must be created first. */
    @Nullable
    SendTarget find(byte[] name, int from, int to) {
        Entry entry = last;
        if (entry != null && entry.serves(name, from, to)) {
            return entry.target;
        }
        int hash = 0;
        for (int at = from; at < to; at++) {
            hash = 31 * hash + name[at];
        }
        int slot = (hash ^ (hash >>> 16)) & (SLOTS - 1);
        entry = entries[slot];
        if (entry == null || !entry.serves(name, from, to)) {
            SendTarget target = topics.sendTarget(new String(name, from, to - from, UTF_8));
            if (target == null) {
                return null;
            }
            entry = new Entry(Arrays.copyOfRange(name, from, to), target);
            entries[slot] = entry;
        }
        last = entry;
        return entry.target;
    }

    private static final class Entry {
        private final byte[] name;
        private final SendTarget target;

        Entry(byte[] name, SendTarget target) {
            this.name = name;
            this.target = target;
        }

        boolean serves(byte[] wanted, int from, int to) {
            return Arrays.equals(name, 0, name.length, wanted, from, to) && target.isCurrent();
        }
    }
}
