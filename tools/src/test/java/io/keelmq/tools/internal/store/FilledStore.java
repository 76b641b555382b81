package io.keelmq.tools.internal.store;

import io.keelmq.commitlog.internal.disk.OffsetFileName;
import io.keelmq.message.internal.MessageDraft;
import io.keelmq.store.internal.MessageStore;
import io.keelmq.store.internal.append.AppendBatch;
import io.keelmq.store.internal.config.FileSizes;
import io.keelmq.store.internal.config.StoreConfig;
import io.keelmq.store.internal.state.GroupConfig;
import io.keelmq.store.internal.state.Topic;
import io.keelmq.store.internal.state.TopicConfig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Writes a small store for the tests of the store tool, and damages it on request. */
public final class FilledStore {
    public static final FileSizes SIZES = new FileSizes(8192, 20, 16, 100);

    private FilledStore() {}

    /**
     * Stores the bodies in orders/0, each with the key {@code k<offset>}, and the group billing at offset 1.
     *
     * @return their positions
     */
    public static List<Long> write(Path root, List<byte[]> bodies) throws IOException {
        List<Long> positions = new ArrayList<>();
        try (MessageStore store = MessageStore.open(StoreConfig.defaults(root).with(SIZES))) {
            Topic topic = store.metadata().createTopicIfAbsent(TopicConfig.of("orders", 1));
            store.metadata().putGroup(GroupConfig.of("billing"));
            AppendBatch batch = store.appender().newBatch();
            for (byte[] body : bodies) {
                MessageDraft draft = new MessageDraft().body(body);
                draft.properties().addAll(Map.of("KEYS", "k" + positions.size()));
                batch.clear();
                batch.begin(topic, 0);
                batch.add(draft);
                store.appender().append(batch).join();
                positions.add(batch.position(0, 0));
            }
            store.offsets().commit("billing", "orders", 0, 1);
        }
        return positions;
    }

    /** Flips a bit in the body of the record at this position, and returns its file. */
    public static Path damage(Path root, long position) throws IOException {
        int at = (int) (position % SIZES.logFileBytes());
        Path file = root.resolve("commitlog").resolve(OffsetFileName.of(position - at));
        byte[] bytes = Files.readAllBytes(file);
        bytes[at + 88] ^= 1;
        return Files.write(file, bytes);
    }
}
