package io.keelmq.client.internal.consume;

import io.keelmq.client.internal.connection.ClientException;
import io.keelmq.client.internal.route.QueueKey;
import io.keelmq.client.internal.route.TopicQueue;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a broadcasting consumer's offsets in memory and, optionally, in a file. The file has lines of {@code topic
 * queue offset broker} and then the line {@code end}. Without that line it counts as truncated.
 */
public final class LocalOffsetStore implements OffsetStore {
    private static final Logger LOG = LoggerFactory.getLogger(LocalOffsetStore.class);
    private static final String END = "end";
    private static final Pattern LINE = Pattern.compile("(\\S+)\\s+([0-9]{1,9})\\s+([0-9]{1,18})\\s+(.+)");

    private final @Nullable Path file;
    private final Map<QueueKey, Long> offsets = new LinkedHashMap<>();

    private final Set<String> topics;
    private final boolean truncated;

    public LocalOffsetStore(@Nullable Path file, Set<String> topics) throws IOException {
        this.file = file;
        this.topics = topics;
        truncated = file != null && Files.exists(file) && !parse(file);
        if (truncated) {
            LOG.warn("{} is truncated; queues that it has no offset for are read from their beginning", file);
        }
    }

    /** Returns whether the file is complete. */
    private boolean parse(Path file) throws ClientException {
        // A power cut can leave zeros in place of the last bytes.
        String text = read(file).replace("\uFEFF", "").replace("\0", "");
        List<String> lines = text.lines().map(String::strip).toList();
        for (int i = 0; i < lines.size(); i++) {
            String line = lines.get(i);
            Matcher words = LINE.matcher(line);
            boolean unterminated = i == lines.size() - 1 && !text.endsWith("\n") && !text.endsWith("\r");
            if (unterminated && (!offsets.isEmpty() || beginsLikeAnOffset(line))) {
                break; // a truncated broker name could be that of another broker
            } else if (words.matches()) {
                offsets.put(
                        new QueueKey(words.group(1), words.group(4), Integer.parseInt(words.group(2))),
                        Long.valueOf(words.group(3)));
            } else if (!line.isEmpty() && !line.equalsIgnoreCase(END)) {
                throw new ClientException(file + " does not hold offsets; name another file, or delete it to begin"
                        + " at the start position");
            }
        }
        return lines.stream().anyMatch(END::equalsIgnoreCase);
    }

    private boolean beginsLikeAnOffset(String line) {
        return topics.stream().anyMatch(topic -> topic.startsWith(line) || line.startsWith(topic + " "));
    }

    private static String read(Path file) throws ClientException {
        try {
            return Files.readString(file);
        } catch (IOException e) {
            throw new ClientException("could not read the offsets in " + file + ": " + e, e);
        }
    }

    @Override
    public boolean mayHaveLostOffsets() {
        return truncated;
    }

    @Override
    public synchronized List<OptionalLong> load(List<TopicQueue> queues) {
        return queues.stream()
                .map(queue -> offsets.get(queue.key()))
                .map(offset -> offset == null ? OptionalLong.empty() : OptionalLong.of(offset))
                .toList();
    }

    @Override
    public synchronized void store(Map<TopicQueue, Long> changed) throws IOException {
        changed.forEach((queue, offset) -> offsets.put(queue.key(), offset));
        if (file == null || changed.isEmpty()) {
            return;
        }
        StringBuilder text = new StringBuilder();
        offsets.forEach(
                (id, offset) -> text.append(id.topic() + " " + id.index() + " " + offset + " " + id.broker() + "\n"));
        // A truncated file stays marked as such until every topic has offsets, or the next start would take a topic
        // without offsets for a new one.
        if (!truncated || topics.stream().allMatch(this::hasFirstQueueOf)) {
            text.append(END + "\n");
        }
        Path temporary = file.resolveSibling(file.getFileName() + ".new");
        try {
            Files.createDirectories(Objects.requireNonNull(file.getParent()));
            Files.writeString(
                    temporary,
                    text,
                    StandardOpenOption.CREATE,
                    StandardOpenOption.TRUNCATE_EXISTING,
                    StandardOpenOption.WRITE,
                    StandardOpenOption.DSYNC);
            Files.move(temporary, file, StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException e) {
            throw new ClientException("could not write the offsets to " + file + ": " + e, e);
        }
    }

    private boolean hasFirstQueueOf(String topic) {
        return offsets.keySet().stream().anyMatch(queue -> queue.topic().equals(topic) && queue.index() == 0);
    }
}
