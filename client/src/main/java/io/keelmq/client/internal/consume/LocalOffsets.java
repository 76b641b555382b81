package io.keelmq.client.internal.consume;

import io.keelmq.client.QueueId;
import io.keelmq.client.internal.connection.ClientException;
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
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A broadcasting consumer's offsets: in memory, and in a file of lines {@code topic queue offset broker} if it has one. */
public final class LocalOffsets implements OffsetBook {
    private static final Pattern LINE = Pattern.compile("\\uFEFF?(\\S+)\\s+([0-9]{1,9})\\s+([0-9]{1,18})\\s+(.+)");

    private final @Nullable Path file;
    private final Map<QueueId, Long> offsets = new LinkedHashMap<>();

    public LocalOffsets(@Nullable Path file) throws IOException {
        this.file = file;
        if (file != null && Files.exists(file)) {
            for (String line : read(file)) {
                Matcher words = LINE.matcher(line.strip());
                if (words.matches()) {
                    offsets.put(
                            new QueueId(words.group(1), words.group(4), Integer.parseInt(words.group(2))),
                            Long.valueOf(words.group(3)));
                } else if (!line.isBlank()) {
                    throw new ClientException(file + " does not hold offsets; name another file, or delete it to begin"
                            + " at the start position");
                }
            }
        }
    }

    private static List<String> read(Path file) throws ClientException {
        try {
            return Files.readAllLines(file);
        } catch (IOException e) {
            throw new ClientException("could not read the offsets in " + file + ": " + e, e);
        }
    }

    @Override
    public synchronized List<OptionalLong> load(List<TopicQueue> queues) {
        return queues.stream()
                .map(queue -> offsets.get(queue.queueId()))
                .map(offset -> offset == null ? OptionalLong.empty() : OptionalLong.of(offset))
                .toList();
    }

    @Override
    public synchronized void store(Map<TopicQueue, Long> changed) throws IOException {
        changed.forEach((queue, offset) -> offsets.put(queue.queueId(), offset));
        if (file == null || changed.isEmpty()) {
            return;
        }
        StringBuilder text = new StringBuilder();
        offsets.forEach(
                (id, offset) -> text.append(id.topic() + " " + id.index() + " " + offset + " " + id.broker() + "\n"));
        Path aside = file.resolveSibling(file.getFileName() + ".new");
        try {
            Files.createDirectories(Objects.requireNonNull(file.getParent()));
            Files.writeString(
                    aside,
                    text,
                    StandardOpenOption.CREATE,
                    StandardOpenOption.TRUNCATE_EXISTING,
                    StandardOpenOption.WRITE,
                    StandardOpenOption.DSYNC);
            Files.move(aside, file, StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException e) {
            throw new ClientException("could not write the offsets to " + file + ": " + e, e);
        }
    }
}
