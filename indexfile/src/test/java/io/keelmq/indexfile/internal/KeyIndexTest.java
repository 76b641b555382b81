package io.keelmq.indexfile.internal;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keelmq.commitlog.internal.disk.SystemDisk;
import io.keelmq.commitlog.internal.disk.Time;
import io.keelmq.message.internal.Host;
import io.keelmq.message.internal.MessageDraft;
import io.keelmq.message.internal.RecordView;
import io.keelmq.message.internal.RecordWriter;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests the key index's look-ups, file header, truncation to a checkpoint and repair. */
class KeyIndexTest {
    private static final IndexLayout LAYOUT = new IndexLayout(7, 600);
    private static final long START_MILLIS = 1_700_000_000_000L;

    @TempDir
    Path directory;

    private KeyIndex open(List<IndexState> states) throws IOException {
        KeyIndex index = new KeyIndex(
                new IndexStorage(SystemDisk.INSTANCE, directory.resolve("index"), directory.resolve("sums"), LAYOUT),
                Time.SYSTEM,
                states);
        assertThat(index.truncate()).isEmpty();
        return index;
    }

    /** Message n is at position 1000 n, and was stored n seconds after the start. */
    private static RecordView message(int n) {
        MessageDraft draft = new MessageDraft();
        draft.properties().addAll(Map.of("UNIQ_KEY", "id" + n, "KEYS", "订单" + n + "  all"));
        RecordWriter writer = new RecordWriter(Host.NONE);
        ByteBuffer bytes = ByteBuffer.allocate(300);
        writer.write(bytes, 0, "t".getBytes(US_ASCII), 0, draft);
        writer.seal(bytes, 0, n, 1000L * n, START_MILLIS + 1000L * n);
        RecordView view = new RecordView();
        assertThat(view.wrap(bytes, 0, 300)).isTrue();
        return view;
    }

    private static void add(KeyIndex index, int from, int to) {
        KeyBatch keys = new KeyBatch();
        IntStream.range(from, to).forEach(n -> keys.add(message(n)));
        index.add(keys);
    }

    private static List<Long> find(KeyIndex index, String key, long fromMillis, long toMillis) throws IOException {
        List<Long> found = new ArrayList<>();
        index.find(KeyBatch.hashOfKey("t", key), fromMillis, toMillis, position -> found.add(position / 1000));
        return found;
    }

    private static void assertAllFound(KeyIndex index, int count) throws IOException {
        for (int n = 0; n < count; n++) {
            assertThat(find(index, "id" + n, 0, Long.MAX_VALUE)).containsExactly((long) n);
            assertThat(find(index, "订单" + n, 0, Long.MAX_VALUE)).containsExactly((long) n);
        }
        assertThat(find(index, "all", 0, Long.MAX_VALUE)).hasSize(count).isSortedAccordingTo(Comparator.reverseOrder());
    }

    @Test
    void findsKeysAcrossFilesAndWithinATime() throws IOException {
        KeyIndex index = open(List.of());
        add(index, 0, 500);

        assertThat(index.files()).hasSize(3);
        assertAllFound(index, 500);
        assertThat(find(index, "all", START_MILLIS + 198_000, START_MILLIS + 201_000))
                .containsExactly(201L, 200L, 199L, 198L);
    }

    @Test
    void aCursorContinuesWhereItStoppedWhileKeysAreAdded() throws IOException {
        KeyIndex index = open(List.of());
        add(index, 0, 500);
        KeyCursor cursor = new KeyCursor(index, KeyBatch.hashOfKey("t", "all"), 0, Long.MAX_VALUE);
        List<Long> found = new ArrayList<>();

        int steps = 0;
        for (; cursor.step(10, position -> found.add(position / 1000)); steps++) {
            add(index, 500 + steps, 501 + steps);
        }

        assertThat(steps).isGreaterThanOrEqualTo(47);
        assertThat(found).hasSize(500).doesNotHaveDuplicates().startsWith(499L).endsWith(0L);
    }

    @Test
    void aCursorMissesNothingIfItsFileIsRebuiltBetweenTwoSteps() throws IOException {
        KeyIndex index = open(List.of());
        add(index, 0, 500);
        KeyCursor cursor = new KeyCursor(index, KeyBatch.hashOfKey("t", "all"), 0, Long.MAX_VALUE);
        List<Long> found = new ArrayList<>();
        IndexFile.Candidates collect = position -> found.add(position / 1000);
        while (!found.contains(300L)) {
            assertThat(cursor.step(10, collect)).isTrue();
        }

        rebuild(index, index.files().get(1));

        assertThat(cursor.step(Integer.MAX_VALUE, collect)).isFalse();
        assertThat(found.stream().distinct()).hasSize(500);
    }

    private static void rebuild(KeyIndex index, IndexFile file) throws IOException {
        IndexRepair repair = index.planRepair(file).orElseThrow();
        for (long position = repair.scanFrom(); position < repair.scanTo(); position += 1000) {
            repair.offer(message((int) (position / 1000)));
        }
        repair.finish();
    }

    @Test
    void theHeaderCountsEntriesPlusOne() throws IOException {
        KeyIndex index = open(List.of());
        add(index, 1, 11);
        index.persist(true);

        ByteBuffer file =
                ByteBuffer.wrap(Files.readAllBytes(index.files().get(0).path()));
        assertThat(file.capacity()).isEqualTo(40 + 4 * 7 + 20 * 600);
        assertThat(List.of(file.getLong(0), file.getLong(8), file.getLong(16), file.getLong(24)))
                .containsExactly(START_MILLIS + 1000, START_MILLIS + 10_000, 1000L, 10_000L);
        assertThat(List.of(file.getInt(32), file.getInt(36))).containsExactly(7, 31);
        assertThat(file.getInt(40 + 4 * 7 + 20)).isEqualTo("t#id1".hashCode());
    }

    @Test
    void truncatesToACheckpointAndResumes() throws IOException {
        KeyIndex index = open(List.of());
        add(index, 0, 290);
        List<IndexState> checkpoint = index.states();
        add(index, 290, 700);
        index.persist(true);

        KeyIndex reopened = open(checkpoint);

        assertThat(find(reopened, "id290", 0, Long.MAX_VALUE)).isEmpty();
        add(reopened, 290, 320);
        assertAllFound(reopened, 320);
    }

    @ParameterizedTest(name = "byte {0}")
    @ValueSource(ints = {41, 67, 100, 6000, 12_060})
    void aFlippedBitIsNoticedAndTheFileIsRebuiltAsItWas(int at) throws IOException {
        KeyIndex index = open(List.of());
        add(index, 0, 500);
        IndexFile middle = index.files().get(1);
        byte[] valid = Files.readAllBytes(middle.path());
        byte[] flipped = valid.clone();
        flipped[at] ^= 1;
        Files.write(middle.path(), flipped);
        assertThatThrownBy(() -> find(index, "all", 0, Long.MAX_VALUE)).isInstanceOf(DamagedIndexException.class);

        rebuild(index, middle);
        assertThat(middle.path()).hasBinaryContent(valid);
        assertAllFound(index, 500);
    }
}
