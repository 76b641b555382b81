package io.keelmq.store.internal.behaviour;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.keelmq.commitlog.internal.disk.DiskOperations;
import io.keelmq.commitlog.internal.disk.OffsetFileName;
import io.keelmq.commitlog.internal.disk.SystemDisk;
import io.keelmq.commitlog.internal.disk.Time;
import io.keelmq.message.internal.MessageDraft;
import io.keelmq.message.internal.RecordView;
import io.keelmq.store.internal.MessageStore;
import io.keelmq.store.internal.StoreTask;
import io.keelmq.store.internal.append.AppendBatch;
import io.keelmq.store.internal.config.FileSizes;
import io.keelmq.store.internal.config.FlushMode;
import io.keelmq.store.internal.config.FlushPolicy;
import io.keelmq.store.internal.config.StoreConfig;
import io.keelmq.store.internal.read.KeyQuery;
import io.keelmq.store.internal.read.KeyResult;
import io.keelmq.store.internal.read.PullQuery;
import io.keelmq.store.internal.read.PullResult;
import io.keelmq.store.internal.read.ReadFilter;
import io.keelmq.store.internal.state.GroupConfig;
import io.keelmq.store.internal.state.TopicConfig;
import io.keelmq.store.internal.support.Refusal;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntUnaryOperator;
import java.util.function.LongPredicate;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Runs a store for a test, without threads, on tiny real files and with a manual clock. It remembers every acknowledged
 * message.
 */
final class TestStore implements AutoCloseable {
    static final int LOG_FILE_BYTES = 32 << 10;
    private static final int KEY_SAMPLE_STEP = 23;

    record Sent(String topic, int queueId, long offset, long position, String body) {}

    record SendResult(Refusal refusal, Sent sent, CompletableFuture<Void> acknowledged) {}

    final FaultyDisk faults = new FaultyDisk();
    final List<Sent> sent = new ArrayList<>();
    UnaryOperator<StoreConfig> settings = config -> config;
    long nowMillis = System.currentTimeMillis();
    Path root;
    MessageStore store;

    final Time time = new Time() {
        @Override
        public long epochMillis() {
            return nowMillis;
        }

        @Override
        public long monotonicNanos() {
            return 0;
        }
    };

    private final Path parent;
    private AppendBatch batch;
    private int copies;
    private int serial;

    TestStore(Path parent) {
        this.parent = parent;
        this.root = parent.resolve("store");
    }

    TestStore open() throws IOException {
        StoreConfig config = StoreConfig.defaults(root)
                .with(new FileSizes(LOG_FILE_BYTES, 300, 50, 700))
                .with(FlushPolicy.DEFAULT.withMode(FlushMode.ASYNC_FLUSH));
        store = MessageStore.openStepped(settings.apply(config), faults.disk, time, (activity, done, total) -> {});
        batch = store.appender().newBatch();
        return this;
    }

    /** Adds two topics, a group with an offset, and enough messages for several files of each kind. */
    TestStore fill() throws IOException {
        store.metadata().putTopic(TopicConfig.of("orders", 2));
        store.metadata().putTopic(TopicConfig.of("audit", 1));
        store.metadata().putGroup(GroupConfig.of("billing"));
        for (int i = 0; i < 700; i++) {
            send("orders", 0);
            if (i % 10 == 0) {
                send("orders", 1);
                send("audit", 0);
            }
        }
        store.offsets().commit("billing", "orders", 0, 42);
        run(StoreTask.WRITE_OFFSETS);
        return this;
    }

    void stop() throws IOException {
        store.close();
    }

    /** Simulates a killed process by continuing with a copy of the files as they are now. */
    void kill() throws IOException {
        Path copy = parent.resolve("copy-" + ++copies);
        try (Stream<Path> paths = Files.walk(root)) {
            for (Path path : paths.toList()) {
                Files.copy(path, copy.resolve(root.relativize(path)), StandardCopyOption.COPY_ATTRIBUTES);
            }
        }
        close();
        root = copy;
    }

    void run(StoreTask... tasks) throws IOException {
        for (StoreTask task : tasks) {
            boolean more = true;
            while (more) {
                more = store.step(task);
            }
        }
    }

    static MessageDraft draft(String body) {
        MessageDraft draft = new MessageDraft().body(body.getBytes(UTF_8));
        draft.properties()
                .addAll(new TreeMap<>(Map.of(
                        "UNIQ_KEY",
                        "id-" + body.hashCode(),
                        "KEYS",
                        body.substring(0, Math.min(body.length(), 20)),
                        "TAGS",
                        "tag" + body.length() % 2)));
        return draft;
    }

    SendResult offer(String topic, int queueId, String body) {
        batch.clear();
        batch.begin(store.metadata().topic(topic), queueId);
        batch.add(draft(body));
        CompletableFuture<Void> acknowledged = store.appender().append(batch);
        return new SendResult(
                batch.refusal(0),
                new Sent(topic, queueId, batch.queueOffset(0), batch.position(0, 0), body),
                acknowledged);
    }

    Sent send(String topic, int queueId) throws IOException {
        SendResult response = offer(topic, queueId, "message-" + serial++);
        assertThat(response.refusal()).isNull();
        if (!response.acknowledged().isDone()) {
            run(StoreTask.FLUSH);
        }
        assertThat(response.acknowledged()).isCompleted();
        sent.add(response.sent());
        return response.sent();
    }

    /** Returns the result of a read, after running any repair that it waits for. */
    <T> T await(CompletableFuture<T> read) throws IOException {
        if (!read.isDone()) {
            run(StoreTask.REPAIR);
        }
        assertThat(read).isDone();
        return read.join();
    }

    static List<Sent> decode(List<ByteBuffer> slices) {
        List<Sent> messages = new ArrayList<>();
        RecordView record = new RecordView();
        for (ByteBuffer slice : slices) {
            for (int at = 0; at < slice.capacity(); at = record.end()) {
                assertThat(record.wrap(slice, at, slice.capacity())).isTrue();
                messages.add(new Sent(
                        record.topic(),
                        record.queueId(),
                        record.queueOffset(),
                        record.position(),
                        new String(record.body(), UTF_8)));
            }
        }
        return messages;
    }

    /** Follows a queue from offset 0, as a consumer does. */
    List<Sent> consume(String topic, int queueId, LongPredicate filter) throws IOException {
        run(StoreTask.DISPATCH);
        List<Sent> messages = new ArrayList<>();
        for (long offset = 0; ; ) {
            try (PullResult result = await(store.reader()
                    .pull(new PullQuery(topic, queueId, offset, 32, 1 << 20, new ReadFilter(filter, null, null))))) {
                if (result.status() == PullResult.Status.AT_END) {
                    return messages;
                }
                assertThat(result.nextOffset()).isGreaterThan(offset);
                messages.addAll(decode(result.records()));
                offset = result.nextOffset();
            }
        }
    }

    List<Sent> byKey(String topic, String key) throws IOException {
        return find(topic, KeyQuery.Kind.KEY, key);
    }

    private List<Sent> find(String topic, KeyQuery.Kind kind, String key) throws IOException {
        KeyResult result =
                await(store.reader().byKey(new KeyQuery(topic, kind, key, 0, Long.MAX_VALUE, Integer.MAX_VALUE)));
        return decode(result.records().stream().map(ByteBuffer::wrap).toList());
    }

    List<Sent> sentTo(String topic, int queueId) {
        return sent.stream()
                .filter(message -> message.topic().equals(topic) && message.queueId() == queueId)
                .toList();
    }

    /** Asserts that exactly the messages in {@link #sent} are served, by offset, tag and key. */
    void assertAllServed() throws IOException {
        for (TopicConfig topic : store.metadata().topics()) {
            assertIndexedByTag(topic.name());
            for (int id = 0; id < topic.queues(); id++) {
                List<Sent> expected = sentTo(topic.name(), id);
                assertThat(consume(topic.name(), id, null)).isEqualTo(expected);
                assertThat(consume(topic.name(), id, hash -> hash == "tag0".hashCode()))
                        .isEqualTo(expected.stream()
                                .filter(message -> message.body().length() % 2 == 0)
                                .toList());
            }
        }
        // A look-up reads every block of the index, so the tags cover all messages, and the keys a sample.
        for (int fromEnd = 1; fromEnd <= sent.size(); fromEnd += fromEnd < 5 ? 1 : KEY_SAMPLE_STEP) {
            Sent message = sent.get(sent.size() - fromEnd);
            assertThat(byKey(message.topic(), message.body())).containsExactly(message);
        }
    }

    private void assertIndexedByTag(String topic) throws IOException {
        Set<Sent> found = new HashSet<>(find(topic, KeyQuery.Kind.TAG, "tag0"));
        found.addAll(find(topic, KeyQuery.Kind.TAG, "tag1"));
        assertThat(found)
                .isEqualTo(sent.stream()
                        .filter(message -> message.topic().equals(topic))
                        .collect(Collectors.toSet()));
    }

    void assertStateAsFilled() {
        assertThat(store.metadata().topics()).containsExactly(TopicConfig.of("audit", 1), TopicConfig.of("orders", 2));
        assertThat(store.metadata().groups()).containsExactly(GroupConfig.of("billing"));
        assertThat(store.offsets().committed("billing", "orders", 0)).hasValue(42);
    }

    Path logFile(long position) {
        return root.resolve("commitlog").resolve(OffsetFileName.of(position - position % LOG_FILE_BYTES));
    }

    void changeLog(long position, int count, IntUnaryOperator change) throws IOException {
        byte[] bytes = Files.readAllBytes(logFile(position));
        for (int at = (int) (position % LOG_FILE_BYTES), end = Math.min(LOG_FILE_BYTES, at + count); at < end; at++) {
            bytes[at] = (byte) change.applyAsInt(bytes[at]);
        }
        Files.write(logFile(position), bytes, StandardOpenOption.WRITE);
    }

    List<Path> filesUnder(String path) throws IOException {
        if (!Files.exists(root.resolve(path))) {
            return List.of();
        }
        try (Stream<Path> paths = Files.walk(root.resolve(path))) {
            return paths.filter(Files::isRegularFile).sorted().toList();
        }
    }

    void delete(String path) throws IOException {
        DiskOperations.deleteTree(SystemDisk.INSTANCE, root.resolve(path));
    }

    void keepOnlyTheLog() throws IOException {
        for (String name : SystemDisk.INSTANCE.list(root)) {
            if (!name.equals("commitlog")) {
                delete(name);
            }
        }
    }

    /** Each file and folder with its content and time of change. Taking the lock may touch that file. */
    Map<Path, String> fingerprint() throws IOException {
        Map<Path, String> prints = new TreeMap<>();
        try (Stream<Path> paths = Files.walk(root)) {
            for (Path path : paths.filter(path -> !path.endsWith("lock")).toList()) {
                prints.put(
                        path,
                        Files.isDirectory(path)
                                ? "folder"
                                : Arrays.hashCode(Files.readAllBytes(path)) + " " + Files.getLastModifiedTime(path));
            }
        }
        return prints;
    }

    @Override
    public void close() throws IOException {
        if (store == null) {
            return;
        }
        faults.full = false;
        try {
            store.close();
        } catch (IOException e) {
            if (!faults.flushesFail) {
                throw e;
            }
        }
        faults.flushesFail = false;
    }
}
