package io.keelmq.tools.internal.benchmark;

import io.keelmq.message.internal.SysFlag;
import io.keelmq.protocol.internal.frame.FrameView;
import io.keelmq.protocol.internal.request.EndTransactionRequest;
import io.keelmq.protocol.internal.request.HalfMessageRef;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/** Commits each half message that one connection has stored, with a one-way request, as RocketMQ's clients do. */
final class CommitWriter implements SendLoad.FollowUp {
    /** An offset id ends with the message's CommitLog offset, in this many hex digits. */
    private static final int POSITION_DIGITS = 16;

    /** Holds a commit whose values can be replaced with others of the same length. */
    private record Template(PreparedRequest frame, int idLength, int positionDigits, int offsetDigits) {}

    private final SelectorLoop selectorLoop;
    private final String topic;
    private final HeaderStyle style;
    private final int order;
    private final Deque<HalfMessageRef> uncommitted = new ArrayDeque<>();
    private @Nullable Template template;

    CommitWriter(SelectorLoop selectorLoop, String topic, HeaderStyle style, int connection) {
        this.selectorLoop = selectorLoop;
        this.topic = topic;
        this.style = style;
        order = connection % style.orders();
    }

    @Override
    public void onAcknowledged(FrameView response) throws IOException {
        String offsetId = response.text("msgId");
        long position;
        try {
            position = HexFormat.fromHexDigitsToLong(offsetId, offsetId.length() - POSITION_DIGITS, offsetId.length());
        } catch (IllegalArgumentException | IndexOutOfBoundsException e) {
            throw new IOException("the broker acknowledged a half message with a malformed offset id", e);
        }
        uncommitted.add(
                new HalfMessageRef(topic, response.text("transactionId"), position, response.int64("queueOffset")));
    }

    @Override
    public void writeTo(BenchmarkConnection connection) throws IOException {
        while (!uncommitted.isEmpty() && connection.isWritable()) {
            ByteBuffer out = selectorLoop.out();
            while (!uncommitted.isEmpty() && out.position() < SelectorLoop.WRITE_BYTES) {
                out.put(commitOf(uncommitted.remove()));
            }
            connection.write(out);
        }
    }

    private byte[] commitOf(HalfMessageRef half) {
        int positionDigits = PreparedRequest.digitsOf(half.position());
        int offsetDigits = PreparedRequest.digitsOf(half.offset());
        if (template == null
                || template.idLength() != half.id().length()
                || template.positionDigits() != positionDigits
                || template.offsetDigits() != offsetDigits) {
            var commit =
                    new EndTransactionRequest(SendFrames.PRODUCER_GROUP, half, SysFlag.TRANSACTION_COMMITTED, false);
            template = new Template(
                    new PreparedRequest(commit.encode().oneWay(), 0, style, order),
                    half.id().length(),
                    positionDigits,
                    offsetDigits);
        }
        PreparedRequest frame = template.frame();
        frame.setText(frame.valueAt("msgId"), half.id());
        frame.setText(frame.valueAt("transactionId"), half.id());
        frame.setDigits(frame.valueAt("commitLogOffset"), positionDigits, half.position());
        frame.setDigits(frame.valueAt("tranStateTableOffset"), offsetDigits, half.offset());
        return frame.bytes();
    }
}
