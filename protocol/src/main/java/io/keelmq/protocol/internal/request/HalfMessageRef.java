package io.keelmq.protocol.internal.request;

import io.keelmq.protocol.internal.frame.Fields;
import io.keelmq.protocol.internal.frame.Frame;
import org.jspecify.annotations.Nullable;

/**
 * Identifies a half message in a transaction check-back, commit or rollback.
 *
 * @param position the CommitLog offset at which the message was first stored
 * @param offset its offset in the queue of half messages
 */
public record HalfMessageRef(@Nullable String topic, String id, long position, long offset) {
    public static HalfMessageRef decode(Fields fields) {
        String transactionId = fields.text("transactionId", ""); // the C++ and Go clients may send it empty
        return new HalfMessageRef(
                fields.find("topic"),
                transactionId.isEmpty() ? fields.text("msgId", "") : transactionId,
                fields.int64("commitLogOffset"),
                fields.int64("tranStateTableOffset"));
    }

    public Frame encode(int code) {
        return Frame.request(code)
                .field("topic", topic)
                .field("msgId", id)
                .field("transactionId", id)
                .field("commitLogOffset", position)
                .field("tranStateTableOffset", offset);
    }
}
