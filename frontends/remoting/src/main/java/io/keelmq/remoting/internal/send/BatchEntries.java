package io.keelmq.remoting.internal.send;

import io.keelmq.core.internal.send.MessageBatch;
import io.keelmq.message.internal.MessageDraft;
import io.keelmq.protocol.internal.ProtocolException;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.body.BatchBody;
import io.keelmq.protocol.internal.frame.FrameView;
import java.nio.ByteBuffer;
import java.util.function.Consumer;

/** Decodes the messages in the body of a batch send, one at a time, into a draft that holds the batch's common fields. */
final class BatchEntries implements MessageBatch {
    private final MessageDraft draft;
    private final int maxMessages;
    private final BatchBody body = new BatchBody();
    private FrameView frame = new FrameView();

    BatchEntries(MessageDraft draft, int maxMessages) {
        this.draft = draft;
        this.maxMessages = maxMessages;
    }

    BatchEntries wrap(FrameView send) {
        frame = send;
        return this;
    }

    /** The core stores empty bodies, but RocketMQ refuses them, and so does this protocol. */
    static void requireBody(int bytes) {
        if (bytes == 0) {
            throw ProtocolException.invalidFormat("the message has no body");
        }
    }

    @Override
    public int count() {
        int count = 0;
        for (body.wrap(frame.source(), frame.bodyAt(), frame.bodyBytes()); body.next(); ) {
            count++;
        }
        return count;
    }

    @Override
    public void forEach(Consumer<MessageDraft> action) {
        ByteBuffer source = frame.source();
        body.wrap(source, frame.bodyAt(), frame.bodyBytes());
        for (int count = 1; body.next(); count++) {
            if (count > maxMessages) {
                throw new ProtocolException(
                        ResponseCode.MESSAGE_ILLEGAL, "a batch may have at most " + maxMessages + " messages");
            }
            requireBody(body.bodyBytes());
            draft.properties().clear().addAll(source, body.propertiesAt(), body.propertiesBytes());
            action.accept(draft.flag(body.flag()).body(source, body.bodyAt(), body.bodyBytes()));
        }
    }
}
