package io.keelmq.core.internal.send;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.keelmq.core.internal.session.NameRule;
import io.keelmq.core.internal.topics.SendTarget;
import io.keelmq.core.internal.topics.TopicRegistry;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Finds the topic of a send by the bytes of its name, without creating a String. Confined to one event loop. */
final class SendTargetCache {
    private static final int SLOTS = 4096;

    private final TopicRegistry topics;
    private final @Nullable Entry[] entries = new Entry[SLOTS];
    private @Nullable Entry last;

    SendTargetCache(TopicRegistry topics) {
        this.topics = topics;
    }

    /** Null if the topic is not cached, or has changed since. */
    @Nullable
    SendTarget find(byte[] name, int from, int to) {
        Entry entry = last;
        if (entry == null || !entry.matches(name, from, to)) {
            entry = entries[slotOf(name, from, to)];
            if (entry == null || !entry.matches(name, from, to)) {
                return null;
            }
            last = entry;
        }
        return entry.target;
    }

    /** Looks the topic up and caches it. Null if it must be created first. */
    @Nullable
    SendTarget load(String topic, NameRule rule) {
        SendTarget target = topics.sendTarget(topic, rule);
        if (target != null) {
            byte[] name = topic.getBytes(UTF_8);
            entries[slotOf(name, 0, name.length)] = new Entry(name, target);
        }
        return target;
    }

    private static int slotOf(byte[] name, int from, int to) {
        int hash = 0;
        for (int at = from; at < to; at++) {
            hash = 31 * hash + name[at];
        }
        return (hash ^ (hash >>> 16)) & (SLOTS - 1);
    }

    private static final class Entry {
        private final byte[] name;
        private final SendTarget target;

        Entry(byte[] name, SendTarget target) {
            this.name = name;
            this.target = target;
        }

        boolean matches(byte[] wanted, int from, int to) {
            return Arrays.equals(name, 0, name.length, wanted, from, to) && target.isCurrent();
        }
    }
}
