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
 * Lists the kinds of control record, which the store writes to the CommitLog for its own use. They have the topic
 * {@link Names#STATE_TOPIC} and their kind in the flag field, and are marked as rolled back so that RocketMQ gives them
 * no ConsumeQueue entry.
 */
public enum ControlRecord {
    /** Marks the start of a run: the time from opening the store to closing it. Its body is the format version. */
    RUN_START(1),
    /** Is the first record of each log file that KeelMQ starts. Its body is the format version. */
    FILE_START(2),
    /** Marks a clean stop. */
    RUN_STOP(3),
    /** Replaces damaged bytes. */
    FILLER(4),
    /** Holds state changes, such as those of topics, consumer groups and offsets. */
    CHANGES(5);

    public static final int FORMAT_VERSION = 2;

    private final int flag;

    ControlRecord(int flag) {
        this.flag = flag;
    }

    public static byte[] topic() {
        return Names.STATE_TOPIC.getBytes(US_ASCII);
    }

    /** Returns the record's kind, or null if it is not a control record. */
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

    /** Throws if a newer release wrote this format version. */
    public static void requireKnownFormat(int version, Object where) throws IOException {
        if (version > FORMAT_VERSION) {
            throw new IOException(
                    "%s is in store format %d, and this release reads up to %d. Open the store with a newer KeelMQ."
                            .formatted(where, version, FORMAT_VERSION));
        }
    }
}
