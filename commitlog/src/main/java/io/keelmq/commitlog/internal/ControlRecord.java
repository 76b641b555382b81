package io.keelmq.commitlog.internal;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.keelmq.message.internal.MessageDraft;
import io.keelmq.message.internal.Names;
import io.keelmq.message.internal.RecordView;
import io.keelmq.message.internal.SysFlag;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The kinds of record that the store writes for itself, on {@link Names#STATE_TOPIC}, with the kind in the flag field.
 * They are marked as rolled back, so that RocketMQ gives them no queue entry.
 */
public enum ControlRecord {
    /** Opens a run. Its body is the format version. */
    RUN_START(1),
    /** Opens each log file that a run starts, with the same body. */
    FILE_START(2),
    /** Closes a run that stopped cleanly. */
    RUN_STOP(3),
    /** Stands where damage was. */
    FILLER(4),
    /** Changes of topics, groups, offsets and queue bounds. */
    CHANGES(5);

    public static final int FORMAT_VERSION = 2;

    private final int flag;

    ControlRecord(int flag) {
        this.flag = flag;
    }

    public static byte[] topic() {
        return Names.STATE_TOPIC.getBytes(US_ASCII);
    }

    /** Null for any other record. */
    public static @Nullable ControlRecord kindOf(RecordView record) {
        if (!SysFlag.isQueued(record.sysFlag()) && record.topic().equals(Names.STATE_TOPIC)) {
            for (ControlRecord kind : values()) {
                if (kind.flag == record.flag()) {
                    return kind;
                }
            }
        }
        return null;
    }

    public MessageDraft draft(byte[] body) {
        return new MessageDraft()
                .flag(flag)
                .sysFlag(SysFlag.TRANSACTION_ROLLED_BACK)
                .body(body);
    }

    public MessageDraft versionDraft() {
        return draft(ByteBuffer.allocate(Integer.BYTES).putInt(FORMAT_VERSION).array());
    }

    /** Throws if the record that opens this log file was written in a newer format. */
    public static void requireKnownFormat(LogFiles files, long fileStart) throws IOException {
        try (LogReader reader = new LogReader(files, new WriterRanges(List.of()))) {
            if (reader.read(fileStart, files.endOf(fileStart)) && kindOf(reader.record()) == FILE_START) {
                requireKnownFormat(ByteBuffer.wrap(reader.record().body()).getInt(), files.pathOf(fileStart));
            }
        }
    }

    /** Refuses what a newer release wrote. */
    public static void requireKnownFormat(int version, Object where) throws IOException {
        if (version > FORMAT_VERSION) {
            throw new IOException(
                    "%s is in store format %d, and this release reads up to %d. Open the store with a newer KeelMQ."
                            .formatted(where, version, FORMAT_VERSION));
        }
    }
}
