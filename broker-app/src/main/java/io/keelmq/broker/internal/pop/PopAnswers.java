package io.keelmq.broker.internal.pop;

import io.keelmq.message.internal.MessageDraft;
import io.keelmq.message.internal.MessageProperties;
import io.keelmq.message.internal.RecordView;
import io.keelmq.message.internal.RecordWriter;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.protocol.internal.request.PopHandle;
import io.keelmq.protocol.internal.request.PopSource;
import io.keelmq.store.internal.delivery.PopQuery;
import io.keelmq.store.internal.delivery.PopResult;
import java.io.ByteArrayOutputStream;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.Collectors;

/** Puts popped messages into the form from which clients build their handles. */
final class PopAnswers {
    private PopAnswers() {}

    static Frame nothing() {
        return Frame.response(ResponseCode.POP_TIMEOUT)
                .field("popTime", 0)
                .field("invisibleTime", 0)
                .field("reviveQid", 0)
                .field("restNum", 0);
    }

    static Frame outOfMemory() {
        return Frame.response(ResponseCode.SYSTEM_BUSY)
                .remark("the broker has no memory to spare for so large a response (maxUnsentBytes); try again");
    }

    static Frame of(PopQuery query, PopResult popped, String brokerName) {
        StringJoiner starts = new StringJoiner(";");
        StringJoiner offsets = new StringJoiner(";");
        StringJoiner counts = new StringJoiner(";");
        ByteArrayOutputStream body = new ByteArrayOutputStream();
        for (PopResult.Part part : popped.parts()) {
            PopSource source = part.retry() ? PopSource.RETRIES : PopSource.TOPIC;
            String marker = source.marker() + " ";
            List<PopResult.Message> messages = part.messages();
            long first = messages.get(0).record().queueOffset();
            starts.add(marker + part.queueId() + " " + first);
            offsets.add(marker + part.queueId() + " "
                    + messages.stream()
                            .map(message -> Long.toString(message.record().queueOffset()))
                            .collect(Collectors.joining(",")));
            for (PopResult.Message message : messages) {
                RecordView record = message.record();
                if (message.redeliveries() > 0) {
                    counts.add(
                            marker + "qo" + part.queueId() + "%" + record.queueOffset() + " " + message.redeliveries());
                }
                PopHandle handle = new PopHandle(
                        first,
                        popped.popTimeMillis(),
                        query.invisibleMillis(),
                        query.ordered(),
                        source,
                        brokerName,
                        part.queueId(),
                        record.queueOffset());
                body.writeBytes(part.retry() ? underOwnTopic(record, query.topic(), handle) : record.copy());
            }
            counts.add(marker + part.queueId() + " "
                    + messages.stream()
                            .mapToInt(PopResult.Message::redeliveries)
                            .min()
                            .orElse(0));
        }
        return Frame.success()
                .remark("FOUND")
                .field("popTime", popped.popTimeMillis())
                .field("invisibleTime", query.invisibleMillis())
                .field("reviveQid", PopHandle.reviveQueue(query.ordered()))
                .field("restNum", popped.remaining())
                .field("startOffsetInfo", starts.toString())
                .field("msgOffsetInfo", offsets.toString())
                .field("orderCountInfo", query.ordered() ? counts.toString() : null)
                .body(body.toByteArray());
    }

    /** Without room for its handle it keeps the retry topic's name, from which the client builds the same. */
    private static byte[] underOwnTopic(RecordView retry, String topic, PopHandle handle) {
        MessageDraft message = new MessageDraft().copyFrom(retry);
        String text = handle.encode();
        if (!MessageProperties.dropOptionalToFit(
                message.properties(), RecordWriter.MAX_PROPERTIES_BYTES - text.length() - "POP_CK".length() - 2)) {
            return retry.copy();
        }
        message.properties().appendPopHandle(text);
        return RecordWriter.rewriteForClient(retry, topic, retry.queueId(), message);
    }
}
