package io.keelmq.consumequeue.internal;

import io.keelmq.commitlog.internal.disk.Disk;
import io.keelmq.message.internal.Names;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigInteger;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Gives each topic a folder of its own. That is {@code <topic>}, as in RocketMQ, unless the file system ignores letter case
 * and another spelling of the name has that folder. Then it is {@code ~<mask>/<topic>}, where the mask has a bit for each
 * capital letter of the name. Any thread.
 */
final class TopicFolders {
    private static final String MASK_PREFIX = "~";

    private final Disk disk;
    private final Path root;

    /** These two are filled at the first use, and only if the file system ignores case. */
    private final Map<String, String> ownersByLowerCase = new HashMap<>();

    private final Set<String> masked = new HashSet<>();
    private volatile @Nullable Boolean ignoresCase;

    TopicFolders(Disk disk, Path root) {
        this.disk = disk;
        this.root = root;
    }

    /** Relative to the root. */
    String of(String topic) {
        return ignoresCase() && isMasked(topic) ? maskOf(topic) + "/" + topic : topic;
    }

    private synchronized boolean isMasked(String topic) {
        if (!masked.contains(topic)
                && !ownersByLowerCase
                        .computeIfAbsent(lowerCase(topic), name -> topic)
                        .equals(topic)) {
            masked.add(topic);
        }
        return masked.contains(topic);
    }

    /** After the topic's folder has been deleted. */
    synchronized void release(String topic) {
        masked.remove(topic);
        ownersByLowerCase.remove(lowerCase(topic), topic);
    }

    /** The topics that have a folder below this root, or below one with the same layout. */
    List<String> topicsIn(Path parent) throws IOException {
        List<String> topics = new ArrayList<>();
        for (String name : disk.list(parent)) {
            topics.addAll(
                    name.startsWith(MASK_PREFIX) && ignoresCase() ? disk.list(parent.resolve(name)) : List.of(name));
        }
        topics.removeIf(topic -> Names.topicProblem(topic).isPresent());
        return topics;
    }

    private boolean ignoresCase() {
        Boolean known = ignoresCase;
        return known != null ? known : load();
    }

    private synchronized boolean load() {
        boolean found = disk.exists(root.resolveSibling("LOCK")); // an open store has a file "lock" there
        try {
            for (String name : found && ignoresCase == null ? disk.list(root) : List.<String>of()) {
                if (name.startsWith(MASK_PREFIX)) {
                    masked.addAll(disk.list(root.resolve(name)));
                } else {
                    ownersByLowerCase.put(lowerCase(name), name);
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        ignoresCase = found;
        return found;
    }

    private static String maskOf(String topic) {
        BigInteger mask = BigInteger.ZERO;
        for (int i = 0; i < topic.length(); i++) {
            mask = Character.isUpperCase(topic.charAt(i)) ? mask.setBit(i) : mask;
        }
        return MASK_PREFIX + mask.toString(16);
    }

    private static String lowerCase(String name) {
        return name.toLowerCase(Locale.ROOT);
    }
}
