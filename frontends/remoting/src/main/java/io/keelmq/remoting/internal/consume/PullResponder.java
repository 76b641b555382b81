package io.keelmq.remoting.internal.consume;

import io.keelmq.core.internal.pull.PulledMessages;
import io.keelmq.core.internal.session.ResultListener;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.frame.ByteSink;
import io.keelmq.protocol.internal.request.PullResponse;
import io.keelmq.remoting.internal.connection.RemotingConnection;
import io.keelmq.remoting.internal.connection.Responder;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;

/** Writes the response to one pull. Small records are copied behind the header, and large ones are sent from the mapped log. */
record PullResponder(Responder responder) implements ResultListener<PulledMessages> {
    /** A smaller response is always copied. */
    private static final int ZERO_COPY_RESPONSE_BYTES = 8 << 10;

    /** So is one whose slices are smaller than this on average, because each slice costs a few objects. */
    private static final int ZERO_COPY_SLICE_BYTES = 2 << 10;

    @Override
    public void onResult(PulledMessages result) {
        PullResponse fields = new PullResponse(result.nextOffset(), result.minOffset(), result.maxOffset());
        switch (result.outcome()) {
            case FOUND -> write(ResponseCode.SUCCESS, fields, result);
            case NO_MATCH -> write(ResponseCode.PULL_NO_MATCH, fields, result);
            case AT_END -> write(ResponseCode.PULL_AT_END, fields, result);
            case OUT_OF_RANGE -> write(ResponseCode.PULL_OFFSET_MOVED, fields, result);
            case OFFSET_RESET -> responder.send(fields.encodeReset());
        }
    }

    @Override
    public void onFailure(Throwable failure) {
        responder.fail(failure);
    }

    private void write(int code, PullResponse fields, PulledMessages result) {
        boolean socketReadsLog = false;
        try {
            RemotingConnection connection = responder.connection();
            int bytes = result.bytes();
            ByteSink header = connection.scratch();
            fields.writeHeader(header, code, responder.opaque(), bytes);
            List<ByteBuffer> slices = result.records();
            if (bytes < ZERO_COPY_RESPONSE_BYTES || bytes / slices.size() < ZERO_COPY_SLICE_BYTES) {
                ByteBuf response =
                        connection.allocate(header.length() + bytes).writeBytes(header.bytes(), 0, header.length());
                slices.forEach(response::writeBytes);
                connection.write(response);
                return;
            }
            ByteBuf[] wrapped = new ByteBuf[slices.size()];
            Arrays.setAll(wrapped, slice -> Unpooled.wrappedBuffer(slices.get(slice)));
            connection.write(header.bytes(), header.length());
            socketReadsLog = true;
            for (int slice = 0; slice < wrapped.length - 1; slice++) {
                connection.write(wrapped[slice]);
            }
            connection.write(wrapped[wrapped.length - 1], result.release());
        } finally {
            if (!socketReadsLog) {
                result.release().run();
            }
        }
    }
}
