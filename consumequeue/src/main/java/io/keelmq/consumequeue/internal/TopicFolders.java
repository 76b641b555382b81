package io.keelmq.consumequeue.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.keelmq.commitlog.internal.disk.Disk;
import io.keelmq.commitlog.internal.disk.DiskFile;
import io.keelmq.commitlog.internal.disk.DiskOperations;
import io.keelmq.message.internal.Names;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the ConsumeQueue folder of each topic. Normally that is {@code <topic>}, as in RocketMQ. Thread-safe.
 *
 * <p>If the file system ignores case and another spelling of the name has that folder, it is {@code ~<mask>/<topic>},
 * where the mask has a bit for each capital letter.
 *
 * <p>A name that RocketMQ does not allow may be unsafe or too long for a folder, so it gets {@code =<first
 * characters>-<SHA-256 of the name>}.
 */
final class TopicFolders {
    private static final String MASK_PREFIX = "~";
    private static final String HASH_PREFIX = "=";
    private static final int READABLE_CHARS = 40;
    private static final Pattern UNSAFE_CHARACTER = Pattern.compile("[^A-Za-z0-9._-]");

    /** The file in a hashed folder that holds the topic's name, for when no checkpoint lists the topic. */
    private static final String NAME_FILE = "topic";

    private final Disk disk;
    private final Path root;

    /** These two are loaded on first use, and only if the file system ignores case. */
    private final Map<String, String> ownersByLowerCase = new HashMap<>();

    private final Set<String> masked = new HashSet<>();
    private volatile @Nullable Boolean ignoresCase;

    /** The topics whose name file this run has written. */
    private final Set<String> named = ConcurrentHashMap.newKeySet();

    TopicFolders(Disk disk, Path root) {
        this.disk = disk;
        this.root = root;
    }

    /** Returns the topic's folder, relative to the root. */
    String of(String topic) {
        if (isHashed(topic)) {
            return hashedFolderOf(topic);
        }
        return hasCaseConflict(topic) ? maskOf(topic) + "/" + topic : topic;
    }

    boolean hasCaseConflict(String topic) {
        return ignoresCase() && !isHashed(topic) && isMasked(topic);
    }

    private static boolean isHashed(String topic) {
        return Names.topicProblem(topic).isPresent();
    }

    private static String hashedFolderOf(String topic) {
        String readable = UNSAFE_CHARACTER
                .matcher(topic.substring(0, Math.min(READABLE_CHARS, topic.length())))
                .replaceAll("_");
        try {
            byte[] hash = MessageDigest.getInstance("SHA-256").digest(topic.getBytes(UTF_8));
            return HASH_PREFIX + readable + "-" + HexFormat.of().formatHex(hash);
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("every JVM has SHA-256", e);
        }
    }

    /** Returns the topic's name file, or empty if its folder is named after it. */
    Optional<Path> nameFileOf(String topic) {
        return isHashed(topic) ? Optional.of(root.resolve(of(topic)).resolve(NAME_FILE)) : Optional.empty();
    }

    /** Writes the topic's name file, if it needs one, once per run. It does not flush the file. */
    void writeNameFile(String topic) throws IOException {
        Path path = named.contains(topic) ? null : nameFileOf(topic).orElse(null);
        if (path != null) {
            byte[] name = topic.getBytes(UTF_8);
            if (disk.size(path) > name.length) {
                disk.delete(path);
            }
            try (DiskFile file = DiskOperations.openSized(disk, path, 0)) {
                file.write(ByteBuffer.wrap(name), 0);
            }
            named.add(topic);
        }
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

    /** Forgets a topic whose folder has been deleted. */
    synchronized void release(String topic) {
        named.remove(topic);
        masked.remove(topic);
        ownersByLowerCase.remove(lowerCase(topic), topic);
    }

    /** Returns the folders of topics below the root, or below one with the same layout, relative to it. */
    List<String> foldersIn(Path parent) throws IOException {
        List<String> found = new ArrayList<>();
        for (String name : disk.list(parent)) {
            if (name.startsWith(MASK_PREFIX) && ignoresCase()) {
                disk.list(parent.resolve(name)).stream()
                        .filter(topic -> !isHashed(topic))
                        .forEach(topic -> found.add(name + "/" + topic));
            } else if (name.startsWith(HASH_PREFIX) || !isHashed(name)) {
                found.add(name);
            }
        }
        return found;
    }

    /** Returns the topic that a folder belongs to, or empty if it is hashed and its name file is missing or damaged. */
    Optional<String> topicOf(String folder) throws IOException {
        if (!folder.startsWith(HASH_PREFIX)) {
            return Optional.of(folder.substring(folder.indexOf('/') + 1));
        }
        Path file = root.resolve(folder).resolve(NAME_FILE);
        if (!disk.exists(file) || disk.size(file) > Names.MAX_STORED_GROUP_TOPIC_BYTES) {
            return Optional.empty();
        }
        return DiskOperations.readAll(disk, file)
                .map(name -> new String(name, UTF_8))
                .filter(topic -> hashedFolderOf(topic).equals(folder));
    }

    private boolean ignoresCase() {
        Boolean known = ignoresCase;
        return known != null ? known : load();
    }

    private synchronized boolean load() {
        // An open store has a file named "lock", in lower case.
        boolean found = disk.exists(root.resolveSibling("LOCK"));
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
