package io.keelmq.remoting.internal.consume;

import io.keelmq.core.internal.pop.PopSpec;
import io.keelmq.core.internal.pop.PoppedMessages;
import io.keelmq.core.internal.session.ResultListener;
import io.keelmq.message.internal.MessageDraft;
import io.keelmq.message.internal.MessageProperties;
import io.keelmq.message.internal.RecordView;
import io.keelmq.message.internal.RecordWriter;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.protocol.internal.request.PopHandle;
import io.keelmq.protocol.internal.request.PopSource;
import io.keelmq.remoting.internal.connection.Responder;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.Collectors;

/**
 * Writes the response to one pop, with the fields from which RocketMQ's clients build each message's receipt handle.
 */
record PopResponder(Responder responder, PopSpec spec, String brokerName) implements ResultListener<PoppedMessages> {
    @Override
    public void onResult(PoppedMessages popped) {
        List<ByteBuffer> records = new ArrayList<>();
        Frame response = popped.queues().isEmpty() ? nothingFound() : encode(popped, records);
        responder.connection().writeReserved(response.opaque(responder.opaque()), records);
    }

    @Override
    public void onFailure(Throwable failure) {
        responder.fail(failure);
    }

    private static Frame nothingFound() {
        return Frame.response(ResponseCode.POP_TIMEOUT)
                .field("popTime", 0)
                .field("invisibleTime", 0)
                .field("reviveQid", 0)
                .field("restNum", 0);
    }

    /** Returns the header, and adds the pieces of the body to {@code records}. */
    private Frame encode(PoppedMessages popped, List<ByteBuffer> records) {
        StringJoiner starts = new StringJoiner(";");
        StringJoiner offsets = new StringJoiner(";");
        StringJoiner counts = new StringJoiner(";");
        for (PoppedMessages.FromQueue queue : popped.queues()) {
            PopSource source = queue.retry() ? PopSource.RETRIES : PopSource.TOPIC;
            String prefix = source.marker() + " " + queue.queueId() + " ";
            List<PoppedMessages.Leased> messages = queue.messages();
            long first = messages.get(0).record().queueOffset();
            starts.add(prefix + first);
            offsets.add(messages.stream()
                    .map(message -> Long.toString(message.record().queueOffset()))
                    .collect(Collectors.joining(",", prefix, "")));
            for (PoppedMessages.Leased message : messages) {
                RecordView record = message.record();
                if (message.redeliveries() > 0) {
                    counts.add(source.marker() + " qo" + queue.queueId() + "%" + record.queueOffset() + " "
                            + message.redeliveries());
                }
                records.add(
                        queue.retry()
                                ? ByteBuffer.wrap(withOriginalTopic(
                                        record,
                                        new PopHandle(
                                                first,
                                                popped.popTimeMillis(),
                                                spec.invisibleMillis(),
                                                spec.ordered(),
                                                source,
                                                brokerName,
                                                queue.queueId(),
                                                record.queueOffset())))
                                : record.buffer().slice(record.start(), record.size()));
            }
            counts.add(prefix
                    + messages.stream()
                            .mapToInt(PoppedMessages.Leased::redeliveries)
                            .min()
                            .orElse(0));
        }
        return Frame.success()
                .remark("FOUND")
                .field("popTime", popped.popTimeMillis())
                .field("invisibleTime", spec.invisibleMillis())
                .field("reviveQid", PopHandle.reviveQueue(spec.ordered()))
                .field("restNum", popped.remaining())
                .field("startOffsetInfo", starts.toString())
                .field("msgOffsetInfo", offsets.toString())
                .field("orderCountInfo", spec.ordered() ? counts.toString() : null);
    }

    /** A retry that has no room for its handle keeps the retry topic's name, from which the client builds the same handle. */
    private byte[] withOriginalTopic(RecordView retry, PopHandle handle) {
        MessageDraft message = new MessageDraft().copyFrom(retry);
        String text = handle.encode();
        if (!MessageProperties.dropOptionalToFit(
                message.properties(), RecordWriter.MAX_PROPERTIES_BYTES - text.length() - "POP_CK".length() - 2)) {
            return retry.copy();
        }
        message.properties().appendPopHandle(text);
        return RecordWriter.rewriteForClient(retry, spec.subscription().topic(), retry.queueId(), message);
    }
}
