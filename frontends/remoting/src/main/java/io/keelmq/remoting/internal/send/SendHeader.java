package io.keelmq.remoting.internal.send;

import io.keelmq.core.internal.send.SendSpec;
import io.keelmq.protocol.internal.frame.FrameView;
import io.keelmq.protocol.internal.request.SendField;

/** Shows the header of a send request to the core, without copying it. Reusable; valid until the next {@link #wrap}. */
final class SendHeader implements SendSpec {
    private static final int DEFAULT_MAX_RETRIES = 16;

    /** In a token, this bit marks a one-way send. The low 32 bits are the request's opaque. */
    private static final long ONE_WAY = 1L << Integer.SIZE;

    private FrameView frame = new FrameView();
    private int topicField;
    private int queueId;
    private boolean repeated;

    void wrap(FrameView send, boolean isRepeated) {
        frame = send;
        repeated = isRepeated;
        topicField = SendField.TOPIC.requiredIndexIn(send);
        queueId = SendField.QUEUE_ID.int32(send);
    }

    static boolean isOneWay(long token) {
        return (token & ONE_WAY) != 0;
    }

    static int opaqueOf(long token) {
        return (int) token;
    }

    @Override
    public long token() {
        return Integer.toUnsignedLong(frame.opaque()) | (frame.isOneWay() ? ONE_WAY : 0);
    }

    @Override
    public byte[] topicBytes() {
        return frame.bytes();
    }

    @Override
    public int topicFrom() {
        return frame.valueFrom(topicField);
    }

    @Override
    public int topicTo() {
        return frame.valueTo(topicField);
    }

    @Override
    public int queueId() {
        return queueId;
    }

    @Override
    public boolean isRepeated() {
        return repeated;
    }

    @Override
    public String templateTopic() {
        int field = SendField.TEMPLATE_TOPIC.indexIn(frame);
        return field == FrameView.ABSENT ? "" : frame.value(field);
    }

    @Override
    public int newTopicQueues() {
        return SendField.NEW_TOPIC_QUEUES.int32(frame, 0);
    }

    @Override
    public int maxRetries() {
        return SendField.MAX_RECONSUME_TIMES.int32(frame, DEFAULT_MAX_RETRIES);
    }
}
