package io.keelmq.broker.internal.pull;

import io.keelmq.broker.internal.network.Connection;
import io.keelmq.broker.internal.network.Reply;
import io.keelmq.protocol.internal.frame.ByteSink;
import io.keelmq.protocol.internal.request.PullResponse;
import io.keelmq.store.internal.read.PullResult;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;

/** Writes the answer to a pull: small records copied behind the header, large ones straight from the mapping. */
final class PullAnswers {
    /** A smaller answer is always copied. */
    private static final int ZERO_COPY_ANSWER_BYTES = 8 << 10;
    /** So is one whose slices are smaller than this on average: each costs a few objects and a place in the write. */
    private static final int ZERO_COPY_SLICE_BYTES = 2 << 10;

    private PullAnswers() {}

    /** Closes the result, now or when the socket is done with it. */
    static void write(Reply reply, int code, PullResult result, ByteSink head) {
        boolean handedOver = false;
        try {
            int bytes = result.bytes();
            new PullResponse(result.nextOffset(), result.minOffset(), result.maxOffset())
                    .writeHeader(head, code, reply.opaque(), bytes);
            Connection connection = reply.connection();
            List<ByteBuffer> slices = result.records();
            if (bytes < ZERO_COPY_ANSWER_BYTES || bytes / slices.size() < ZERO_COPY_SLICE_BYTES) {
                ByteBuf answer = connection.allocate(head.length() + bytes).writeBytes(head.bytes(), 0, head.length());
                slices.forEach(answer::writeBytes);
                connection.write(answer);
                return;
            }
            ByteBuf[] wrapped = new ByteBuf[slices.size()];
            Arrays.setAll(wrapped, slice -> Unpooled.wrappedBuffer(slices.get(slice)));
            connection.write(head.bytes(), head.length());
            handedOver = true; // from here on the socket may read the mapping
            for (int slice = 0; slice < wrapped.length - 1; slice++) {
                connection.write(wrapped[slice]);
            }
            connection.write(wrapped[wrapped.length - 1], result::close);
        } finally {
            if (!handedOver) {
                result.close();
            }
        }
    }
}
