package io.keelmq.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.keelmq.message.internal.Host;
import io.keelmq.message.internal.MessageDraft;
import io.keelmq.message.internal.RecordChecksum;
import io.keelmq.message.internal.RecordView;
import io.keelmq.message.internal.RecordWriter;
import io.keelmq.store.internal.state.PendingRecord;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Fuzzes CommitLog records: every field of an accepted record must be readable, and a copy of it must be valid. */
final class RecordTarget implements FuzzTarget {
    private final RecordView record = new RecordView();
    private final RecordChecksum checksum = new RecordChecksum();

    @Override
    public List<byte[]> seeds() throws IOException {
        List<byte[]> seeds = new ArrayList<>();
        for (String address : List.of("127.0.0.1", "::1")) {
            Host host = Host.of(new InetSocketAddress(InetAddress.getByName(address), 10911));
            byte[] topic = "t".repeat(seeds.isEmpty() ? 3 : 130).getBytes(UTF_8);
            MessageDraft message = new MessageDraft().born(1, host).body(new byte[4]);
            message.properties().put("TAGS", "a").put("KEYS", "k l");
            PendingRecord.makePending(message, "orders", 1, 1000);
            RecordWriter writer = new RecordWriter(host);
            ByteBuffer bytes = ByteBuffer.allocate(writer.sizeOf(topic, message));
            writer.write(bytes, 0, topic, 0, message);
            writer.seal(bytes, 0, 1, 2, 3);
            seeds.add(bytes.array());
        }
        return seeds;
    }

    @Override
    public void test(byte[] input) {
        if (!record.wrap(ByteBuffer.wrap(input), 0, input.length)) {
            return;
        }
        assertThat(record.topic().length() + record.bodyBytes() + record.propertiesBytes())
                .isLessThan(record.size());
        var unused = List.of(
                checksum.bodyMatches(record),
                checksum.wholeMatches(record),
                RecordChecksum.resemblesTrailer(record),
                record.link(),
                PendingRecord.dueOf(record),
                PendingRecord.queueIdOf(record),
                PendingRecord.originalPositionOf(record));
        RecordView copy =
                RecordView.of(RecordWriter.rewriteForClient(record, "copy", 0, new MessageDraft().copyFrom(record)));
        assertThat(checksum.bodyMatches(copy) && checksum.wholeMatches(copy)).isTrue();
        assertThat(contentOf(copy)).isEqualTo(contentOf(record));
    }

    private static List<Object> contentOf(RecordView view) {
        return List.of(
                Arrays.hashCode(view.body()),
                view.properties().toMap(),
                view.flag(),
                view.sysFlag(),
                view.bornTimeMillis(),
                view.bornHost().toString(),
                view.storeHost().toString(),
                view.storeTimeMillis(),
                view.reconsumeTimes());
    }
}
